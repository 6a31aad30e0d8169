// The sections of a report on labels: the confusions, each label's figures, and the reliability of
// probabilities.
#pragma once

#include <bary/confidence/label_scores.hpp>

namespace bary::page {

std::string label_sections(const LabelScores& scores);

}  // namespace bary::page
