// The sections of a report on labels: the confusions, each label's figures, and the reliability of
// probabilities.
#pragma once

#include <bary/confidence/label_scores.hpp>
#include <bary/confidence/spans.hpp>

namespace bary::page {

std::string label_sections(const LabelScores& scores);
// The figures of each type of span.
std::string type_section(std::vector<SpanScore> scores);

}  // namespace bary::page
