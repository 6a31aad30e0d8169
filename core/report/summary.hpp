// A model in words, as `bary info` and the report give it.
#pragma once

#include <bary/model/record.hpp>

namespace bary {

// A name and a text on each line.
std::vector<std::vector<std::string>> summary_of(const ModelRecord& record);

// For each column that has any, as "body: text, network minilm".
std::vector<std::string> encoders_of(const ModelRecord& record);

}  // namespace bary
