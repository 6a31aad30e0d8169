#include "destination.hpp"

#include <bary/algebra/machine.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/formats/formats.hpp>
#include <bary/io/pictures/canvas.hpp>

#include "console.hpp"
#include "inputs.hpp"
#include "printable.hpp"

namespace bary::cli {
namespace {

namespace fs = std::filesystem;

void require_no_input(const InputFiles& inputs, const std::string& option, const fs::path& path) {
  const std::string input = inputs.name_of(path);
  if (input.empty()) return;
  throw UsageError(concat("--", option, " ", path.string(), " would overwrite the input ", input));
}

// Such a name promises a packing that the file would not have.
void require_known_packing(const std::string& option, const fs::path& path) {
  constexpr std::array<std::string_view, 6> kOthers{".bz2", ".xz", ".zst", ".lz4", ".zip", ".7z"};
  if (std::ranges::count(kOthers, lower_case(path.extension().string())) == 0) return;
  throw UsageError(
      concat("--", option, " ", path.string(), ": bary packs only as gzip; end the name in .gz"));
}

void require_file(const InputFiles& inputs, const std::string& option, const fs::path& path) {
  require_no_input(inputs, option, path);
  require_known_packing(option, path);
  require_writable(path);
  std::error_code absent;
  if (fs::is_character_file(path, absent) && Replacement(path).is_terminal())
    throw UsageError(concat("--", option, " ", path.string(), " is a terminal; name a file"));
}

// A folder of results is never one that holds the pictures that were read.
void make_folder(const Context& context, const std::string& option, const fs::path& folder) {
  std::error_code fault;
  for (const fs::path input : {context.arguments.operands().front(), context.arguments.text("outputs")}) {
    const fs::path home = io::is_picture_extension(input) ? fs::absolute(input).parent_path() : input;
    if (!fs::equivalent(home, folder, fault)) continue;
    throw UsageError(concat("--", option, " ", folder.string(), " holds the input ", input.string(),
                            "; name another folder"));
  }
  fs::create_directories(folder, fault);
  if (fault) throw Error(concat("cannot make the folder ", folder.string(), ": ", fault.message()));
}

}  // namespace

void require_output(const Context& context, const std::string& option, const fs::path& path) {
  require_file(InputFiles(context, option), option, path);
}

void require_pictures_apart(const Context& context, const io::Examples& examples) {
  for (const char* option : {"output", "report", "draw"}) {
    const fs::path output = context.arguments.text(option);
    std::error_code absent;
    if (!fs::exists(output, absent)) continue;
    const bool is_folder = fs::is_directory(output, absent);
    for (const fs::path& picture : examples.pictures) {
      if (!fs::equivalent(is_folder ? fs::canonical(picture, absent).parent_path() : picture, output, absent))
        continue;
      throw UsageError(
          concat("--", option, " ", output.string(), " would overwrite the input ", picture.string()));
    }
  }
}

// After `>` the file is empty, and there is nothing left to protect.
void require_inputs_apart_from_stdout(const Context& context) {
  std::error_code no_file;
  if (fs::file_size("/dev/stdout", no_file) == 0 || no_file) return;
  const std::string input = InputFiles(context, "").name_of("/dev/stdout");
  if (!input.empty()) throw UsageError("standard output would alter the input " + input);
}

TextOutput::TextOutput(const Context& context) {
  const fs::path path = context.arguments.text("output");
  if (path.empty() || path == "-") return;
  require_no_input(InputFiles(context, "output"), "output", path);
  require_known_packing("output", path);
  for (const io::FormatEntry* format : {&io::kParquet, &io::kArrow}) {
    if (io::is_among(io::extension_of(path), format->extensions))
      throw UsageError(concat("--output ", path.string(), ": bary does not write ", format->name,
                              "; name a .csv or a .jsonl"));
  }
  file_.emplace(path);
}

void TextOutput::append(std::string_view text) {
  if (!file_) return print(text);
  if (file_->is_terminal()) return file_->append(printable(text));
  file_->append(text);
}

void TextOutput::finish() {
  if (file_) file_->finish();
}

std::vector<fs::path> picture_destinations(const Context& context, std::span<const fs::path> inputs,
                                           const std::string& extension) {
  const fs::path place = context.arguments.text("output");
  if (place.empty() || place == "-") throw UsageError("pictures need a folder to go to; name it with -o");
  const bool packed = lower_case(place.extension().string()) == ".gz";
  if (packed && !fs::is_directory(place))
    throw UsageError(
        concat("--output ", place.string(), ": pictures are not packed; name a folder or a picture"));
  if (io::is_picture_extension(place) && !fs::is_directory(place)) {
    if (inputs.size() > 1)
      throw UsageError(concat(inputs.size(), " pictures need a folder, and -o names a file"));
    require_output(context, "output", place);
    return {place};
  }
  make_folder(context, "output", place);
  std::error_code absent;
  if (fs::equivalent(place, context.arguments.text("draw"), absent))
    throw UsageError("--draw and -o need different folders");
  std::vector<fs::path> paths;
  for (const fs::path& input : inputs) paths.push_back(place / input.stem() += extension);
  const InputFiles read(context, "output");
  for (const fs::path& path : paths) require_file(read, "output", path);
  return paths;
}

Drawings::Drawings(const Context& context, const Space& space)
    : folder_(context.arguments.text("draw")), space_(space) {
  if (folder_.empty()) return;
  if (!space.draws()) throw UsageError(concat("the space '", space.name(), "' does not draw its outputs"));
  make_folder(context, "draw", folder_);
  // Which names will be drawn is not known until the data has been read.
  const InputFiles inputs(context, "draw");
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == ".png") require_no_input(inputs, "draw", entry.path());
  }
}

void Drawings::add(const io::Examples& examples, std::span<const Array> outputs) {
  const std::size_t before = std::exchange(drawn_, drawn_ + outputs.size());
  const auto& inputs = examples.data.inputs;
  parallel_for(folder_.empty() ? 0 : outputs.size(), [&](std::size_t i) {
    if (outputs[i].size() == 0) return;
    const Array picture = io::render(space_.draw(inputs.empty() ? CellsView() : inputs[i], outputs[i]));
    replace_file(folder_ / ((examples.stems.empty() ? concat(before + i + 1) : examples.stems[i]) + ".png"),
                 io::encode_picture(picture, {}));
  });
}

void Drawings::add(const io::Examples& examples, std::span<const Answer> answers) {
  if (folder_.empty()) return;
  std::vector<Array> outputs(answers.size());
  std::ranges::transform(answers, outputs.begin(), &Answer::output);
  add(examples, outputs);
}

}  // namespace bary::cli
