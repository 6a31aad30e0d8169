// The fields of an answer, beside those that its form writes.
#pragma once

#include <bary/answer/answerer.hpp>
#include <bary/io/records/record_form.hpp>

namespace bary {

Record confidence_fields(const Details& details, const Questions& questions,
                         std::span<const std::string> labels, const io::RecordForm& form);

// A picture that stands alone, as a file or in an <img>.
std::string svg_document(const Drawing& drawing);

// The three, in that order. No name comes twice, and none is `error`: one that would gets `predicted_` or
// `input_` in front.
Record joined_fields(Record prediction, Record others, Record kept);

}  // namespace bary
