// A file of sentences in any format, a run of whole sentences at a time.
#pragma once

#include <bary/io/formats/sentences.hpp>

namespace bary::io {

// visit(piece), never without sentences. A folder is read file by file, in the order of their paths. Throws
// if there are no sentences at all.
void read_sentences(const std::filesystem::path& path, const ReadOptions& options,
                    const Expectation& expected, std::size_t piece_bytes, const Monitor& monitor,
                    const std::function<void(std::shared_ptr<const Sentences>)>& visit);

}  // namespace bary::io
