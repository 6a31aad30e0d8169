// A table of candidates: the target columns of a model, perhaps a key, and any others, such as a name.
#pragma once

#include <bary/data/candidates.hpp>
#include <bary/io/examples.hpp>

namespace bary::io {

struct CandidateTable {
  Candidates candidates;
  // The columns that are no targets, for an answer to copy. The key is the first, if there is one.
  std::vector<std::string> other_names{};
  std::vector<Cells> others{};
};

// The targets are found by their names in training, or else are the last columns. ReadOptions::match names
// the key's column. Of the other options it takes those that hold for any file, such as the encoding.
CandidateTable read_candidates(const std::filesystem::path& path, const Schema& schema,
                               const ReadOptions& options = {}, const Monitor& monitor = {});

// Of each row, in that column. Keys that look alike are equal, and so are 6 and 6.0.
std::vector<std::string> keys_in(const Table& table, std::string_view column);

}  // namespace bary::io
