// Two axes with their ticks, on which a chart is drawn.
#pragma once

#include <bary/report/markup.hpp>

namespace bary::page {

inline constexpr std::uint32_t kRule = 0xe4e4e4;
inline constexpr double kSmall = 13;

inline std::string tick_label(double tick) { return std::abs(tick) >= 1e4 ? rounded(tick) : spell(tick, 5); }

struct Range {
  double low;
  double high;

  // Never empty.
  static Range of(std::span<const double> values, double margin = 0) {
    const auto [low, high] = std::ranges::minmax(values);
    const double width = high > low ? high - low : std::max(std::abs(high), 1.0);
    return {low - margin * width, low + (1 + margin) * width};
  }
  double share(double value) const { return (value - low) / (high - low); }
  // The multiples of 1, 2 or 5 times a power of ten.
  std::vector<double> ticks() const {
    const double rough = (high - low) / 5;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    std::vector<double> values;
    for (double k = std::ceil(low / step); k * step <= high + 1e-9 * step && values.size() < 8; ++k)
      values.push_back(k * step);
    return values;
  }
};

class Plot {
 public:
  // Without a title, an axis has no ticks.
  Plot(Range across, const std::string& across_title, Range up, const std::string& up_title,
       double height = 182)
      : drawing{480, kTop + height + 40}, bottom_(kTop + height), across_(across), up_(up) {
    for (const double tick : across_title.empty() ? std::vector<double>() : across.ticks()) {
      line(tick, up.low, tick, up.high, kRule);
      add(Mark::label(tick_label(tick), x(tick), bottom_ + 11, kType, kSmall));
    }
    for (const double tick : up_title.empty() ? std::vector<double>() : up.ticks()) {
      line(across.low, tick, across.high, tick, kRule);
      add(Mark::label(tick_label(tick), kLeft - 5 - width_of(tick_label(tick), kSmall) / 2, y(tick), kType,
                      kSmall));
    }
    add(Mark::label(across_title, (kLeft + kRight) / 2, bottom_ + 29, kType, kSmall + 1));
    add(Mark::label(up_title, 4 + width_of(up_title, kSmall + 1) / 2, 9, kType, kSmall + 1));
  }

  double x(double value) const { return std::lerp(kLeft, kRight, across_.share(value)); }
  double y(double value) const { return std::lerp(bottom_, kTop, up_.share(value)); }
  void add(Mark mark) { drawing.marks.push_back(std::move(mark)); }
  void line(double x0, double y0, double x1, double y1, std::uint32_t colour, double thickness = 1) {
    add({Mark::Kind::line, x(x0), y(y0), x(x1), y(y1), colour, thickness});
  }
  void box(double x0, double y0, double x1, double y1, std::uint32_t colour) {
    add({Mark::Kind::box, x(x0), y(y0), x(x1), y(y1), colour});
  }
  void dot(double at, double height, std::uint32_t colour, double size) {
    line(at, height, at, height, colour, size);
  }

  // Under the axis, at a share of its length.
  void name_place(double share, const std::string& text) {
    add(Mark::label(text, std::lerp(kLeft, kRight, share) + (0.5 - share) * width_of(text, kSmall),
                    bottom_ + 11, kType, kSmall));
  }
  // A line of the legend, which makes the drawing taller.
  void explain(const std::string& text, std::uint32_t colour) {
    const double middle = drawing.height + 6;
    add({Mark::Kind::line, kLeft, middle, kLeft + 18, middle, colour, 3});
    add(Mark::label(text, kLeft + 26 + width_of(text, kSmall) / 2, middle, kType, kSmall));
    drawing.height += 16;
  }

  Drawing drawing;

 private:
  static constexpr double kLeft = 64;
  static constexpr double kRight = 456;
  static constexpr double kTop = 28;
  double bottom_;
  Range across_;
  Range up_;
};

}  // namespace bary::page
