#include <stb_easy_font.h>

#include <bary/io/pictures/canvas.hpp>

namespace bary::io {
namespace {

// paint(pixel, x, y), at the centre of each pixel within `margin` of the mark's bounding box.
template <class Paint>
void for_pixels_near(const Mark& mark, double margin, Array& canvas, Paint&& paint) {
  const auto range = [margin](double a, double b, std::size_t size) {
    const auto within = [size](double at) {
      return static_cast<std::size_t>(std::fmin(std::fmax(at, 0), size));
    };
    return std::pair(within(std::min(a, b) - margin), within(std::ceil(std::max(a, b) + margin)));
  };
  const auto [top, bottom] = range(mark.y0, mark.y1, canvas.shape().rows);
  const auto [left, right] = range(mark.x0, mark.x1, canvas.shape().columns);
  for (std::size_t y = top; y < bottom; ++y) {
    for (std::size_t x = left; x < right; ++x) paint(&canvas[canvas.shape().index(y, x)], x + 0.5, y + 0.5);
  }
}

void blend(double* pixel, std::uint32_t colour, double share) {
  for (int c = 0; c < 3; ++c)
    pixel[c] += std::clamp(share, 0.0, 1.0) * ((colour >> (16 - 8 * c) & 255) - pixel[c]);
}

double distance_to(const Mark& line, double x, double y) {
  const double dx = line.x1 - line.x0;
  const double dy = line.y1 - line.y0;
  const double t =
      std::clamp(((x - line.x0) * dx + (y - line.y0) * dy) / (dx * dx + dy * dy + 1e-12), 0.0, 1.0);
  return std::hypot(line.x0 + t * dx - x, line.y0 + t * dy - y);
}

// The share of the pixel around `centre` that lies between a and b.
double between(double centre, double a, double b) {
  return std::min(centre + 0.5, std::max(a, b)) - std::max(centre - 0.5, std::min(a, b));
}

std::size_t nearest(double at, double first, double last, std::size_t count) {
  return static_cast<std::size_t>(std::fmin(std::fmax((at - first) / (last - first) * count, 0), count - 1));
}

void paint_box(const Mark& box, Array& canvas) {
  for_pixels_near(box, 0, canvas, [&](double* pixel, double x, double y) {
    blend(pixel, box.colour, between(x, box.x0, box.x1) * between(y, box.y0, box.y1));
  });
}

// The font has ASCII alone, as boxes on lines 12 high. Any other letter becomes a question mark.
void paint_text(const Mark& mark, Array& canvas) {
  struct Corner {
    float x, y, z, colour;
  };
  std::string ascii;
  for (const char c : mark.text) {
    if ((c & 0xc0) != 0x80) ascii += c >= ' ' && c <= '~' ? c : '?';
  }
  std::vector<Corner> corners(80 * ascii.size() + 4);
  const int boxes = stb_easy_font_print(0, 0, ascii.data(), nullptr, corners.data(),
                                        static_cast<int>(corners.size() * sizeof(Corner)));
  const double width = std::max(stb_easy_font_width(ascii.data()), 1);
  const double down = (mark.y1 - mark.y0) / 12;
  const double across = std::min(down, (mark.x1 - mark.x0) / width);
  const double left = (mark.x0 + mark.x1 - across * width) / 2;
  for (int k = 0; k < boxes; ++k) {
    const Corner& a = corners[4 * k];
    const Corner& b = corners[4 * k + 2];
    paint_box({Mark::Kind::box, left + across * a.x, mark.y0 + down * (2 + a.y), left + across * b.x,
               mark.y0 + down * (2 + b.y), mark.colour},
              canvas);
  }
}

}  // namespace

Array render(const Drawing& drawing) {
  if (!(drawing.width >= 1 && drawing.height >= 1 && drawing.width * drawing.height < 3e8)) {
    throw Error(concat("cannot render a drawing of ", drawing.width, " by ", drawing.height, " pixels"));
  }
  Array canvas =
      Array::filled({std::size_t(std::ceil(drawing.height)), std::size_t(std::ceil(drawing.width)), 3}, 255);
  for (const Mark& mark : drawing.marks) {
    const Shape shape = mark.raster.shape();
    if (mark.kind == Mark::Kind::line) {
      for_pixels_near(mark, mark.thickness, canvas, [&](double* pixel, double x, double y) {
        blend(pixel, mark.colour, mark.thickness / 2 + 0.5 - distance_to(mark, x, y));
      });
    } else if (mark.kind == Mark::Kind::box) {
      paint_box(mark, canvas);
    } else if (mark.kind == Mark::Kind::text) {
      paint_text(mark, canvas);
    } else if (shape.size() > 0) {
      for_pixels_near(mark, 0, canvas, [&](double* pixel, double x, double y) {
        const std::size_t at = shape.index(nearest(y, mark.y0, mark.y1, shape.rows),
                                           nearest(x, mark.x0, mark.x1, shape.columns));
        for (std::size_t c = 0; c < 3; ++c) pixel[c] = mark.raster[at + (shape.channels == 3 ? c : 0)];
      });
    }
  }
  return canvas;
}

}  // namespace bary::io
