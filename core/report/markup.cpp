#include <fmt/core.h>

#include <bary/io/pictures/picture.hpp>
#include <bary/io/text/base64.hpp>
#include <bary/report/markup.hpp>

namespace bary::page {
namespace {

Array thinned(const Array& raster) {
  constexpr std::size_t kLongestSide = 640;
  const Shape shape = raster.shape();
  const std::size_t step = (std::max(shape.rows, shape.columns) + kLongestSide - 1) / kLongestSide;
  const Shape small{(shape.rows + step - 1) / step, (shape.columns + step - 1) / step,
                    shape.channels == 3 ? 3U : 1U};
  Array result = Array::filled(small);
  for (std::size_t k = 0; k < result.size(); ++k) {
    const std::size_t pixel = k / small.channels;
    const double value =
        raster[shape.index(pixel / small.columns * step, pixel % small.columns * step, k % small.channels)];
    result[k] = std::isnan(value) ? 255 : value;
  }
  return result;
}

std::string shape_of(const Mark& mark) {
  const std::string colour = fmt::format("#{:06x}", mark.colour & 0xffffff);
  const double height = std::abs(mark.y1 - mark.y0);
  const std::string box =
      fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}")", std::min(mark.x0, mark.x1),
                  std::min(mark.y0, mark.y1), std::abs(mark.x1 - mark.x0), height);
  switch (mark.kind) {
    case Mark::Kind::line:
      return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{:.2g}"/>)",
                         mark.x0, mark.y0, mark.x1, mark.y1, colour, mark.thickness);
    case Mark::Kind::box:
      return fmt::format(R"(<rect {} fill="{}"/>)", box, colour);
    case Mark::Kind::text:
      return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{:.1f}" fill="{}">{}</text>)",
                         (mark.x0 + mark.x1) / 2, (mark.y0 + mark.y1) / 2, 0.83 * height, colour,
                         escape(mark.text));
    default:
      if (mark.raster.size() == 0) return "";
      return fmt::format(R"(<image {} preserveAspectRatio="none" href="data:image/png;base64,{}"/>)", box,
                         io::to_base64(io::encode_picture(thinned(mark.raster), {})));
  }
}

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const std::size_t special = std::string_view("&<>\"'").find(c);
    escaped += special == std::string_view::npos
                   ? std::string(1, c)
                   : std::array{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"}.at(special);
  }
  return escaped;
}

std::string element(std::string_view name, std::string_view inner, std::string_view style_class) {
  return concat("<", name, style_class.empty() ? "" : concat(" class=\"", style_class, "\""), ">", inner,
                "</", name, ">\n");
}

std::string table_of(const Lines& lines, bool has_header) {
  std::string rows;
  for (const auto& line : lines) {
    const bool is_header = has_header && rows.empty();
    std::string cells;
    for (std::size_t j = 0; j < line.size(); ++j)
      cells += element(j == 0 || is_header ? "th" : "td", escape(line[j]));
    rows += element("tr", cells);
  }
  return element("table", rows, has_header ? "figures" : "");
}

std::string section(std::string_view title, std::string_view body, std::string_view caption) {
  return element("section", concat(element("h2", escape(title)), body,
                                   caption.empty() ? "" : element("p", escape(caption))));
}

std::string chart(std::string_view title, const Drawing& drawing, std::string_view caption) {
  return section(title, svg_of(drawing, title), caption);
}

std::string rounded(double value) {
  if (!(std::abs(value) >= 999.5 && std::abs(value) < 1e15)) return spell(value, 3);
  std::string digits = spell(std::round(std::abs(value)));
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return (value < 0 ? "-" : "") + digits;
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string shortened(std::string_view text, std::size_t most) {
  for (std::size_t end = 0, characters = 0; end < text.size(); ++end) {
    if ((text[end] & 0xc0) != 0x80 && ++characters > most) return concat(text.substr(0, end), "…");
  }
  return std::string(text);
}

std::string svg_of(const Drawing& drawing, std::string_view description) {
  constexpr double kTallest = 440;
  std::string svg = fmt::format(
      R"(<svg role="img" aria-label="{}" width="{:.0f}" viewBox="0 0 {:.1f} {:.1f}">)", escape(description),
      drawing.width * std::min(kTallest / drawing.height, 1.0), drawing.width, drawing.height);
  for (const Mark& mark : drawing.marks) svg += shape_of(mark);
  return svg + "</svg>";
}

}  // namespace bary::page
