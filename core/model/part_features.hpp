// The rows of features of parts: those that the space gives, and after them, for each of a part's slots, what
// encoders made of the token or the document in it. See BARY_PART_ROWS.
#pragma once

#include <bary/data/dataset.hpp>
#include <bary/loader/space.hpp>
#include <bary/sdk/structure.hpp>

namespace bary {

Features features_of_parts(const Space& space, const Dataset& data, std::size_t example,
                           std::span<const std::size_t> parts);
// Of such rows, going by any one part.
FeatureBlocks blocks_of_parts(const Space& space, const Dataset& data, std::size_t example, std::size_t part);

// For each row, the first that has the same features.
std::vector<std::size_t> first_twins(const Features& rows);

// The pieces, one below the other.
Rows stack_features(const Space& space, std::span<const Features> pieces);

}  // namespace bary
