// Examples from files that are read a piece at a time, in constant memory.
#pragma once

#include <bary/data/stream.hpp>
#include <bary/io/examples.hpp>

namespace bary::io {

struct Shards {
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> outputs{};  // none, or the file with the targets of each
};

// The files that a pattern such as shards/*.csv matches, sorted; or the one that has this very name.
std::vector<std::filesystem::path> expand(const std::string& pattern);

// About what read_training would take; 0 for what can be read only once, such as a pipe.
double bytes_in_memory(const std::filesystem::path& path);
// Whether it would take less than that, with what encoders make of it. It may read the start of the file.
bool fits_in_memory(const std::filesystem::path& path, const ReadOptions& options, double bytes);

struct TrainingStream {
  Stream stream;
  Schema schema;
};

// Every process of the team calls this, and takes every team.size-th file. It reads them once to agree on
// what the columns mean, and twice if that leaves a doubt. Nothing if the examples are not the rows of a
// table.
std::optional<TrainingStream> open_training(const Shards& shards, const ReadOptions& options,
                                            const Team& team, std::size_t piece_bytes,
                                            const Monitor& monitor = {});

// As read_examples, in order. From a pipe, a piece is what has arrived. Where rows far apart may belong to
// one example, the file is one piece.
void read_in_pieces(const InputPath& file, const Schema& schema, bool with_targets,
                    const ReadOptions& options, const std::function<void(const Examples&)>& visit,
                    const Monitor& monitor = {});

// Pieces and passes would repeat a message with other counts, so only the first of its kind gets through.
// It reports no progress.
Monitor without_repeats(const Monitor& monitor);

}  // namespace bary::io
