// The command that measures how local a set of pictures is.
#include <fmt/core.h>

#include <bary/data/files.hpp>
#include <bary/io/pictures/canvas.hpp>
#include <bary/io/pictures/folders.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "destination.hpp"
#include "report.hpp"

namespace bary::cli {
namespace {

// Red for 1, white for 0, blue below it, and grey where the pictures are too small.
Array heat_map(const Array& map) {
  constexpr double kCell = 24;
  const Shape shape = map.shape();
  Array colours = Array::filled({shape.rows, shape.columns, 3}, 220);
  for (std::size_t k = 0; k < colours.size(); ++k) {
    const double value = map[k / 3];
    if (!std::isnan(value))
      colours[k] = 255 * (1 - std::abs(value) * (k % 3 == (value > 0 ? 0U : 2U) ? 0.3 : 1));
  }
  const double side = kCell * shape.rows;
  return io::render({side, side, {{Mark::Kind::raster, 0, 0, side, side, 0, 0, colours}}});
}

std::string shaded(const Array& map) {
  constexpr std::string_view kShades = " .:-=+*#%@";
  std::string text;
  for (std::size_t k = 0; k < map.size(); ++k) {
    text.append(2, kShades[std::lround(std::fmin(std::fmax(map[k], 0), 1) * (kShades.size() - 1))]);
    if ((k + 1) % map.shape().columns == 0) text += '\n';
  }
  return text;
}

std::string verdict(const Locality& locality) {
  const auto worth = fmt::format("A picture's {:.0f} patches are worth about {:.1f} independent ones",
                                 locality.parts, locality.independent);
  if (locality.independent < 2)
    return worth + ", so learning on parts will gain little over learning on whole pictures.\n";
  return fmt::format("{}, so learning on parts should gain as much as {:.0f} times the pictures would.\n",
                     worth, locality.independent);
}

}  // namespace

void run_locality(const Context& context) {
  const Arguments& arguments = context.arguments;
  const std::size_t side = arguments.count("size", 1).value_or(8);
  const std::filesystem::path drawing = arguments.text("output");
  if (!drawing.empty()) require_output(context, "output", drawing);
  const auto pictures =
      io::read_picture_folder(arguments.operands().front(), {.form = Form::pictures}).data.inputs;
  const Locality locality = measure_locality(pictures, side, arguments.count("seed").value_or(0));
  if (!drawing.empty()) replace_file(drawing, io::encode_picture(heat_map(locality.map), {}));
  if (arguments.has("json")) return print(json_of(locality));

  std::vector<std::vector<std::string>> rows{{"distance"}, {"C / C(0)"}};
  for (std::size_t d = 0; d < locality.profile.size(); ++d) {
    rows[0].push_back(concat(d));
    rows[1].push_back(fmt::format("{:.2f}", locality.profile[d]));
  }
  print(fmt::format("{}\n{}\ngamma {:.3g} for each patch of {} pixels\n{}", shaded(locality.map),
                    aligned(rows), locality.gamma, side, verdict(locality)));
}

}  // namespace bary::cli
