#include <cctype>
#include <map>

#include <bary/algebra/machine.hpp>
#include <bary/io/pictures/folders.hpp>

namespace bary::io {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;
using Stems = std::map<std::string, fs::path>;

Stems by_stem(const Paths& files) {
  Stems stems;
  for (const fs::path& file : files) {
    const auto [entry, fresh] = stems.emplace(file.stem(), file);
    if (fresh) continue;
    throw InputError(entry->second.string() + " and " + file.string() + " have the same stem; keep one");
  }
  return stems;
}

// How the stems of a pair differ: "x2" and "" for 0001x2.png and 0001.png.
struct Endings {
  std::string input;
  std::string output;

  // Empty if the input has another ending, or if either would cut a run of those characters: 1 is not 10.
  std::string partner(const std::string& stem, int (*in_run)(int) = isdigit) const {
    if (stem.size() <= input.size() || !stem.ends_with(input)) return "";
    const std::string name = stem.substr(0, stem.size() - input.size());
    const auto runs = [in_run](unsigned char c) { return in_run(c) != 0; };
    return runs(name.back()) && (runs(input[0]) || runs(output[0])) ? "" : name + output;
  }
};

// Those that pair the first input, and the most of the next ones. Equal stems come before any.
Endings endings_of(const Paths& inputs, const Stems& outputs) {
  const std::span sample(inputs.data(), std::min<std::size_t>(inputs.size(), 64));
  const std::string first = inputs[0].stem();
  if (outputs.contains(first)) return {};
  std::multimap<std::ptrdiff_t, Endings, std::greater<>> ranked;
  for (const auto& [stem, file] : outputs) {
    const auto [own, other] = std::ranges::mismatch(first, stem);
    const Endings endings{{own, first.end()}, {other, stem.end()}};
    if (endings.partner(first).empty()) continue;
    const auto pairs = std::ranges::count_if(
        sample, [&](const fs::path& input) { return outputs.contains(endings.partner(input.stem())); });
    // One pair shows no rule, so there one stem must be the other and a further word.
    const bool extends =
        (own == first.end() || other == stem.end()) && !endings.partner(first, isalpha).empty();
    if (pairs > 1 || (extends && inputs.size() == 1)) ranked.emplace(pairs, endings);
  }
  if (ranked.empty()) return {};
  if (ranked.count(ranked.begin()->first) == 1) return ranked.begin()->second;
  const auto choice = [&](int k) {
    return outputs.at(std::next(ranked.begin(), k)->second.partner(first)).string();
  };
  throw InputError(concat(inputs[0].string(), " could go with ", choice(0), " or ", choice(1), "; keep one"));
}

void require_none_alone(std::vector<std::string> alone, const fs::path& where) {
  constexpr std::size_t kNamed = 5;
  if (alone.empty()) return;
  const std::string more = alone.size() > kNamed ? concat(" and ", alone.size() - kNamed, " more") : "";
  alone.resize(std::min(alone.size(), kNamed));
  throw InputError(concat(where.string(), " has no picture with the stem of ", join(alone, ", "), more));
}

// Two single files are a pair whatever their names.
Paths partners_of(const fs::path& path, const Paths& inputs, const fs::path& outputs) {
  if (!fs::is_directory(path) && !fs::is_directory(outputs)) return {outputs};
  Stems free = by_stem(list_pictures(outputs));
  const Endings endings = endings_of(inputs, free);
  Paths partners;
  std::vector<std::string> alone;
  for (const fs::path& input : inputs) {
    const auto partner = free.extract(endings.partner(input.stem()));
    partner ? void(partners.push_back(partner.mapped())) : alone.push_back(input);
  }
  require_none_alone(alone, outputs);
  for (const auto& [stem, file] : free) alone.push_back(file);
  if (fs::is_directory(path)) require_none_alone(alone, path);
  return partners;
}

// As 255, or 224:224:192.
std::vector<Colour> missing_colours(const ReadOptions& options) {
  std::vector<Colour> colours;
  for (const std::string& code : options.missing.value_or(std::vector<std::string>())) {
    Colour& colour = colours.emplace_back();
    for (const std::string_view level : split(code, ":")) colour.push_back(to_number(level));
    if (colour.empty() || std::ranges::any_of(colour, [](double level) { return std::isnan(level); }))
      throw UsageError(
          "a pixel is a number or a colour such as 255:0:0, and so is each value of --missing for pictures");
  }
  return colours;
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

Examples read_picture_folder(const fs::path& path, const ReadOptions& options) {
  const std::vector<Colour> missing = missing_colours(options);
  const Paths inputs = list_pictures(path);
  const Paths targets = options.outputs.empty() ? Paths() : partners_of(path, inputs, options.outputs);
  Examples examples{
      {.targets = std::vector<Cells>(targets.size()), .inputs = std::vector<Cells>(inputs.size())},
      {.form = options.form, .missing = options.missing}};
  std::vector<PictureFormat> formats(targets.size());
  parallel_for(inputs.size(), [&](std::size_t i) {
    examples.data.inputs[i] = Cells(read_picture(inputs[i]).pixels);
    if (targets.empty()) return;
    const Picture target = read_picture(targets[i], meaning_of(options.form), true, missing);
    if (target.lossy && options.exact_targets)
      throw InputError(targets[i].string() +
                       ": JPEG alters the numbers of a mask or map; save the original as PNG");
    examples.data.targets[i] = Cells(target.pixels);
    formats[i] = target.format;
  });
  const auto depth = [](const PictureFormat& one) { return std::pair(one.bytes_each, one.palette.size()); };
  if (!formats.empty()) examples.schema.picture = std::ranges::max(formats, {}, depth);
  // Programs that shrink files give each a palette of its own, and then an index is not a class.
  const std::string& palette = examples.schema.picture.palette;
  for (std::size_t i = 0; i < targets.size() && !palette.empty(); ++i) {
    if (palette.starts_with(formats[i].palette) && examples.data.targets[i].shape().channels == 1) continue;
    throw InputError(targets[i].string() +
                     " lacks the palette of the other outputs; save all with one, or as RGB");
  }
  for (const fs::path& input : inputs) examples.stems.push_back(input.stem());
  examples.data.locate = [inputs, targets](std::size_t i) {
    return inputs[i].string() + (targets.empty() ? "" : " and " + targets[i].string());
  };
  return examples;
}

}  // namespace bary::io
