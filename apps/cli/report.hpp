// Results, worded for a person or as JSON.
#pragma once

#include <bary/select/scorecard.hpp>
#include <bary/select/train.hpp>
#include <bary/tuning/locality.hpp>

namespace bary::cli {

// Each row's cells in aligned columns, with control codes shown as text.
std::string aligned(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");

std::string report(const Scores& scores, bool json);
std::string report(const CrossValidation& result, bool json);
std::string report(const ModelRecord& record, bool json);
// After an empty line; nothing if they were not measured.
std::string report_importances(const ModelRecord& record);
// An object for each row, by block: a list of a dense one's numbers, and a sparse one's by their index.
std::string json_lines_of(const Rows& rows, const FeatureBlocks& blocks);
std::string json_of(const Locality& locality);

}  // namespace bary::cli
