// Examples that are pictures: one file or a folder, with their outputs matched by file stem.
#pragma once

#include <bary/io/examples.hpp>

namespace bary::io {

// Sorted. Hidden files, and those that are not pictures, are passed over.
std::vector<std::filesystem::path> list_pictures(const std::filesystem::path& path);

// Without `options.outputs`, the inputs alone. The schema takes the format of the deepest output.
Examples read_picture_folder(const std::filesystem::path& path, const ReadOptions& options);

// How the targets of that form are read and written.
inline Meaning meaning_of(Form form) { return form == Form::maps ? Meaning::numbers : Meaning::light; }

}  // namespace bary::io
