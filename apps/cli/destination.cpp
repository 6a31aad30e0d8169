#include "destination.hpp"

#include <bary/algebra/machine.hpp>
#include <bary/data/files.hpp>
#include <bary/io/pictures/canvas.hpp>

namespace bary::cli {
namespace {

namespace fs = std::filesystem;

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

std::vector<fs::path> picture_destinations(const Context& context, std::span<const fs::path> inputs,
                                           const std::string& extension) {
  const fs::path place = context.arguments.text("output");
  if (place.empty() || place == "-") throw UsageError("pictures need a folder to go to; name it with -o");
  if (io::is_picture_extension(place) && !fs::is_directory(place)) {
    if (inputs.size() > 1)
      throw UsageError(concat(inputs.size(), " pictures need a folder, and -o names a file"));
    context.require_output("output", place);
    return {place};
  }
  make_folder(context, "output", place);
  std::error_code absent;
  if (fs::equivalent(place, context.arguments.text("draw"), absent))
    throw UsageError("--draw and -o need different folders");
  std::vector<fs::path> paths;
  for (const fs::path& input : inputs)
    context.require_output("output", paths.emplace_back(place / input.stem() += extension));
  return paths;
}

Drawings::Drawings(const Context& context, const Space& space)
    : folder_(context.arguments.text("draw")), space_(space) {
  if (folder_.empty()) return;
  if (!space.draws()) throw UsageError(concat("the space '", space.name(), "' does not draw its outputs"));
  make_folder(context, "draw", folder_);
}

void Drawings::add(const io::Examples& examples, std::span<const Array> outputs) {
  const std::size_t before = std::exchange(drawn_, drawn_ + outputs.size());
  const auto& inputs = examples.data.inputs;
  parallel_for(folder_.empty() ? 0 : outputs.size(), [&](std::size_t i) {
    const Array picture = io::render(space_.draw(inputs.empty() ? CellsView() : inputs[i], outputs[i]));
    replace_file(folder_ / ((examples.stems.empty() ? concat(before + i + 1) : examples.stems[i]) + ".png"),
                 io::encode_picture(picture, {}));
  });
}

}  // namespace bary::cli
