#include <map>

#include <bary/algebra/machine.hpp>
#include <bary/io/pictures/album.hpp>

namespace bary::io {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

std::map<fs::path, fs::path> by_stem(const Paths& files) {
  std::map<fs::path, fs::path> stems;
  for (const fs::path& file : files) {
    const auto [entry, fresh] = stems.emplace(file.stem(), file);
    if (!fresh)
      throw InputError(
          concat(entry->second.string(), " and ", file.string(), " have the same stem; keep one"));
  }
  return stems;
}

void require_partners(const Paths& files, const Paths& others, const fs::path& where) {
  constexpr std::size_t kNamed = 5;
  const auto stems = by_stem(others);
  std::vector<std::string> alone;
  for (const fs::path& file : files) {
    if (!stems.contains(file.stem())) alone.push_back(file);
  }
  if (alone.empty()) return;
  const std::string more = alone.size() > kNamed ? concat(" and ", alone.size() - kNamed, " more") : "";
  alone.resize(std::min(alone.size(), kNamed));
  throw InputError(concat(where.string(), " has no picture with the stem of ", join(alone, ", "), more));
}

// Two single files are a pair whatever their names.
Paths partners_of(const fs::path& path, const Paths& inputs, const fs::path& outputs) {
  Paths found = list_pictures(outputs);
  if (!fs::is_directory(path) && !fs::is_directory(outputs)) return found;
  require_partners(inputs, found, outputs);
  if (fs::is_directory(path)) require_partners(found, inputs, path);
  const auto stems = by_stem(found);
  found.clear();
  for (const fs::path& input : inputs) found.push_back(stems.at(input.stem()));
  return found;
}

}  // namespace

Paths list_pictures(const fs::path& path) {
  std::error_code absent;
  if (!fs::is_directory(path, absent)) return {path};
  Paths files;
  for (const auto& entry : fs::directory_iterator(path)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && is_picture_extension(entry.path()) && !entry.is_directory()) files.push_back(entry.path());
  }
  if (files.empty())
    throw InputError(concat(path.string(), " holds no PNG, JPEG, TIFF, BMP, Netpbm or .npy picture"));
  std::sort(files.begin(), files.end());
  by_stem(files);
  return files;
}

Examples read_album(const fs::path& path, const fs::path& outputs, Form form) {
  const Paths inputs = list_pictures(path);
  const Paths targets = outputs.empty() ? Paths() : partners_of(path, inputs, outputs);
  Examples examples{
      {.targets = std::vector<Cells>(targets.size()), .inputs = std::vector<Cells>(inputs.size())},
      {.form = form}};
  std::vector<PictureFormat> formats(targets.size());
  parallel_for(inputs.size(), [&](std::size_t i) {
    examples.data.inputs[i] = Cells(read_picture(inputs[i]).pixels);
    if (targets.empty()) return;
    const Picture target = read_picture(targets[i], meaning_of(form), true);
    examples.data.targets[i] = Cells(target.pixels);
    formats[i] = target.format;
  });
  for (const PictureFormat& format : formats) {
    if (&format == formats.data() || format.bytes_each > examples.schema.picture.bytes_each)
      examples.schema.picture = format;
  }
  for (const fs::path& input : inputs) examples.stems.push_back(input.stem());
  examples.data.locate = [inputs, targets](std::size_t i) {
    return inputs[i].string() + (targets.empty() ? "" : " and " + targets[i].string());
  };
  return examples;
}

}  // namespace bary::io
