// A folder of pictures as a table, in the order of their paths. Hidden files, and those that are no pictures,
// are passed over.
#pragma once

#include <bary/io/table.hpp>

namespace bary::io {

// The column `file`: every picture below the folder, or the one picture that the path names.
Table list_files(const std::filesystem::path& path);
// Also `class`: the folder that each lies in, as `cat` or `animal/cat`. Throws at a picture that has none.
Table list_classes(const std::filesystem::path& folder);

}  // namespace bary::io
