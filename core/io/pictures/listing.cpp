#include <bary/io/pictures/listing.hpp>
#include <bary/io/pictures/picture.hpp>

namespace bary::io {
namespace {

namespace fs = std::filesystem;

// Links are followed, as data sets are often put together from them.
std::vector<fs::path> pictures_below(const fs::path& path) {
  constexpr int kDeepest = 16;
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::follow_directory_symlink), end;
       entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "__MACOSX") {
      entry.disable_recursion_pending();
    } else if (entry.depth() > kDeepest) {
      throw InputError(concat(entry->path().string(), " lies too deep; does a link lead in a circle?"));
    } else if (is_picture_extension(entry->path()) && !entry->is_directory()) {
      files.push_back(entry->path());
    } else if (std::ranges::count(split(".gif .webp .heic .avif .jp2 .jxl", " "),
                                  lower_case(entry->path().extension().string())) > 0) {
      throw InputError(
          concat(entry->path().string(), ": bary does not read this format; save it as PNG or JPEG"));
    }
  }
  if (files.empty())
    throw InputError(concat(path.string(), " holds no PNG, JPEG, TIFF, BMP, Netpbm or .npy picture"));
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

Table list_files(const fs::path& path) {
  const auto files = pictures_below(path);
  Table table = Table::of(path, {Declared::text}, {files.begin(), files.end()});
  table.names = {"file"};
  return table;
}

Table list_classes(const fs::path& folder) {
  std::vector<std::string> cells;
  for (const fs::path& file : pictures_below(folder)) {
    const std::string label = file.lexically_relative(folder).parent_path();
    if (label.empty()) {
      throw InputError(concat(file.string(), " lies in no folder of a class; give each class a folder, ",
                              "or list the files with their targets in a table, for --pictures"));
    }
    cells.insert(cells.end(), {file, label});
  }
  Table table = Table::of(folder, {Declared::text, Declared::nominal}, std::move(cells));
  table.names = {"file", "class"};
  return table;
}

}  // namespace bary::io
