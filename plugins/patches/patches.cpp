// Pictures, learned patch by patch (Ciliberto, Bach and Rudi 2019). An output holds the output of the pixel's
// space at each pixel, and the loss is the mean of that space's loss.
#include <bary/space.hpp>

#include "assembly.hpp"
#include "illustration.hpp"
#include "quality.hpp"
#include "survey.hpp"

namespace bary::patches {
namespace {

class Patches {
 public:
  static constexpr sdk::About about{.name = "patches",
                                    .summary = "pictures from pictures, with any space for a pixel"};
  static constexpr std::array options{
      sdk::text("pixel", "vector", "the space of one pixel; set its options as pixel.NAME"),
      sdk::tuned(sdk::choice("residual", "yes|no", "yes",
                             "for linear pixels, learn what bicubic enlargement misses")),
      sdk::tuned(
          sdk::choice("features", "pixels|contrast|spectrum", "pixels",
                      "of a patch: its values, its detail whatever the contrast, or its Fourier magnitudes")),
      sdk::tuned(
          sdk::choice("flips", "yes|no", "yes", "for linear pixels, a flipped patch has the flipped output")),
      sdk::tuned(
          sdk::integer("size", "7", "the side of the patch that is read, in pixels of the smaller picture"),
          "1|3|5|7|11|15|23|31|47"),
      sdk::tuned(sdk::integer("cover", "3", "the side of the patch that is predicted, likewise"),
                 "1|3|5|9|15|23"),
      sdk::integer("stride", "", "between patches; about a seventh of the size if unset")};

  explicit Patches(const sdk::Settings& settings)
      : estimator_{Pixels(settings)},
        kind_(settings.choice<Descriptor::Kind>("features")),
        wants_residual_(settings.text("residual") == "yes"),
        wants_flips_(settings.text("flips") == "yes") {
    constexpr Index kLargestSize = 255;
    const Pixels& pixels = estimator_.pixels;
    if (pixels.space().traits().form != Form::table) {
      throw InputError(concat("the space '", pixels.space().name(), "' cannot describe one pixel"));
    }
    auto& [scale, size, cover, stride] = estimator_.geometry;
    size = static_cast<Index>(settings.positive("size"));
    stride = settings.has("stride") ? static_cast<Index>(settings.positive("stride")) : 1;
    if (size > kLargestSize) throw InputError(concat("the size may be ", kLargestSize, " at most"));
    if (stride > size)
      throw InputError(concat("stride=", stride, " needs a size at least as large; set size"));
    cover = std::clamp(static_cast<Index>(settings.positive("cover")), stride, size);
    cover += (size - cover) % 2;  // to be centred
    if (!settings.has("stride"))
      stride = pixels.folds() ? std::clamp<Index>((size + 2) / 7, 1, cover) : cover;
  }

  // ---- State ----

  void observe(CellsView input, CellsView target) {
    require_finite(input.numbers());
    survey_.add(Survey::of(input.numbers(), target.numbers()));
    estimator_.pixels.observe(target.numbers());
  }
  void save(ByteWriter& state) const {
    survey_.save(state);
    estimator_.pixels.save(state);
  }
  void merge(ByteReader& state) {
    survey_.add(Survey::load(state));
    estimator_.pixels.merge(state);
  }
  void freeze() {
    constexpr std::size_t kWidestFolded = 8192;
    constexpr std::size_t kLargestWeighted = 256;
    if (survey_.specimen.empty()) throw InputError("no output pixel is marked, so there is nothing to learn");
    auto& [pixels, geometry, descriptor, gaps, residual, mean] = estimator_;
    pixels.freeze(Array(survey_.specimen));
    geometry.scale = survey_.scale;
    gaps = survey_.gaps;
    residual = wants_residual_ && enlarges();
    mean = survey_.targets.mean();
    descriptor =
        Descriptor({kind_, geometry.input_side(), survey_.input_channels, wants_flips_ && pixels.linear(),
                    residual, survey_.inputs.mean(), survey_.spread()});
    if (pixels.folds() ? estimator_.width() > kWidestFolded : geometry.output_pixels() > kLargestWeighted) {
      throw InputError(concat("an output patch of ", geometry.output_pixels(),
                              " pixels is too large for the space '", pixels.space().name(),
                              "'; set a smaller cover"));
    }
  }

  // ---- Whole pictures ----

  Array read(CellsView input, CellsView target) const {
    const Shape shape = target.shape();
    const Window whole = grid_of(input).output();
    if (Window::whole(shape) != whole) {
      throw InputError(concat("an input of ", input.shape().text(), " needs an output of ",
                              whole.shape(1).text(), ", not ", shape.text()));
    }
    if (!estimator_.pixels.linear()) return estimator_.pixels.read(target.numbers());
    const std::size_t depth = estimator_.output_depth(input.shape());
    require_channels(shape, depth, "output");
    return crop(target.numbers(), whole, depth);
  }
  Cells write(ArrayView output) const {
    return estimator_.pixels.linear() ? Cells(output) : Cells(estimator_.pixels.write(output));
  }
  double loss(ArrayView z, ArrayView y) const { return estimator_.pixels.loss(z, y); }

  // ---- Patches ----

  // Those that overhang are learned from only if the picture has no others.
  PartList parts(CellsView input, ArrayView output) const {
    const Grid grid = grid_of(input);
    const Geometry& geometry = estimator_.geometry;
    const bool roomy = std::min(grid.output().rows, grid.output().columns) >=
                       geometry.output_side() + geometry.output_step();
    const double faint = 1e-6 * survey_.spread() * survey_.spread();
    PartList list;
    for (std::size_t part = 0; part < grid.size(); ++part) {
      const Window patch = grid.output_of(part);
      if (roomy && patch.overlap(grid.output()) != patch) continue;
      double priority = survey_.gaps ? marked_share(crop(output, patch, output.shape().channels)) : 1;
      if (priority == 0) continue;
      if (estimator_.descriptor.scales_output()) {
        priority *= faint + detail_in(input.numbers(),
                                      grid.input_of(part).grown((geometry.cover - geometry.size) / 2));
      }
      list.parts.push_back(part);
      list.priorities.push_back(priority);
    }
    return list;
  }

  Features features(CellsView input, std::span<const std::size_t> parts) const {
    const Grid grid = grid_of(input);
    const std::size_t width = estimator_.descriptor.width();
    Features rows{width, std::vector<float>(parts.size() * width)};
    for (std::size_t p = 0; p < parts.size(); ++p) {
      estimator_.descriptor.describe(input.numbers(), grid.input_of(parts[p]),
                                     {&rows.values[p * width], width});
    }
    return rows;
  }

  std::vector<Array> part_outputs(CellsView input, ArrayView output,
                                  std::span<const std::size_t> parts) const {
    const Grid grid = grid_of(input);
    const std::size_t depth = estimator_.pixels.depth();
    const Index side = estimator_.geometry.output_side();
    std::vector<Array> patches;
    std::vector<float> scratch;
    for (const std::size_t part : parts) {
      const Array plain = crop(output, grid.output_of(part), depth);
      Array& patch = patches.emplace_back(plain);
      if (!estimator_.pixels.linear()) continue;
      const Array base = estimator_.base(input.numbers(), grid.output_of(part), depth);
      const Pose pose = estimator_.pose(input.numbers(), grid.input_of(part), scratch);
      for (Index k = 0; k < side * side; ++k) {
        double* const posed = &patch[pose.place(k / side, k % side, side) * depth];
        for (std::size_t c = 0; c < depth; ++c)
          posed[c] = (plain[k * depth + c] - base[k * depth + c]) / pose.gain;
      }
    }
    return patches;
  }

  std::optional<Layout> layout() const {
    return estimator_.pixels.folds() ? std::optional(Layout{estimator_.width(), false}) : std::nullopt;
  }
  double embed(ArrayView patch, std::span<double> phi) const {
    const std::size_t area = estimator_.geometry.output_pixels();
    const std::size_t depth = estimator_.pixels.depth();
    for (std::size_t k = 0; k < area && survey_.gaps; ++k)
      phi.last(area)[k] = is_marked(patch.data() + k * depth, depth);
    return estimator_.pixels.embed(patch, phi);
  }
  Decoded decode(const sdk::Query& query) const { return assemble_folded(estimator_, checked(query)); }

  bool decodes_weights() const { return !estimator_.pixels.folds(); }
  std::vector<Phase> bind(std::span<const ArrayView> patches) const {
    return bind_phases(estimator_, patches);
  }
  Decoded decode(const std::vector<Phase>& phases, const sdk::Query& query) const {
    return assemble_weighted(estimator_, phases, checked(query));
  }

  // ---- Judging ----

  // For linear pixels, a sum and a count for each of kFigures.
  std::size_t counters() const {
    return estimator_.pixels.linear() ? 2 * kFigures.size() : estimator_.pixels.space().counters();
  }
  void count(CellsView input, ArrayView z, ArrayView y, std::span<double> totals) const {
    if (!estimator_.pixels.linear()) return estimator_.pixels.count(z, y, totals);
    const Index scale = survey_.scale.out;
    const Window inside = Window::whole(y.shape()).grown(scale > 1 ? -scale : 0);
    const auto judge = [&](ArrayView picture) {
      for (const double value :
           {psnr(picture, y, inside, survey_.peak()), ssim(picture, y, inside, survey_.peak())}) {
        totals[0] += std::isnan(value) ? 0 : value;
        totals[1] += !std::isnan(value);
        totals = totals.subspan(2);
      }
    };
    judge(z);
    if (enlarges()) judge(bicubic(input.numbers(), scale, Window::whole(y.shape()), y.shape().channels));
  }
  Metrics finish(std::span<const double> totals) const {
    if (!estimator_.pixels.linear()) return estimator_.pixels.space().finish(totals);
    Metrics figures;
    for (std::size_t k = 0; k < kFigures.size(); ++k) {
      if (totals[2 * k + 1] > 0) figures.emplace_back(kFigures.at(k), totals[2 * k] / totals[2 * k + 1]);
    }
    return figures;
  }

  Drawing draw(CellsView input, ArrayView output) const {
    return illustrate(estimator_, input.numbers(), output, survey_.peak());
  }

  // Twice as large as its input, with a gap.
  Sample sample(Random& random) const {
    constexpr Shape kInput{4, 5};
    const auto pixels = estimator_.pixels.space().samples(random.below(1 << 30), 4 * kInput.size());
    Sample sample;
    for (std::size_t k = 0; k < kInput.size(); ++k) sample.input.add(random.uniform());
    for (const Sample& pixel : pixels) {
      for (const double value : pixel.target.numbers())
        sample.target.add(&pixel == &pixels[13] ? kNaN : value);
    }
    sample.input.reshape(kInput);
    sample.target.reshape({2 * kInput.rows, 2 * kInput.columns, pixels[0].target.size()});
    return sample;
  }

  Traits traits() const {
    return {.scale = "none",
            .form = estimator_.pixels.linear() ? Form::pictures : Form::maps,
            .exact_targets = estimator_.pixels.space().name() != "vector",
            .headline = headline()};
  }

 private:
  static constexpr std::array kFigures{"psnr", "ssim", "bicubic_psnr", "bicubic_ssim"};

  const char* headline() const {
    const sdk::Instance& pixel = estimator_.pixels.space();
    if (estimator_.pixels.linear())
      return "restores the pictures to a PSNR of {psnr dB}; bicubic interpolation {bicubic_psnr}";
    return pixel.listed_outputs() > 0 ? "is right on {accuracy%} of the pixels" : pixel.traits().headline;
  }

  // Whether the output could be the input, enlarged.
  bool enlarges() const {
    return estimator_.pixels.linear() && survey_.scale.in == 1 &&
           survey_.input_channels == survey_.target_channels;
  }

  static void require_finite(ArrayView input) {
    if (std::all_of(input.begin(), input.end(), [](double value) { return std::isfinite(value); })) return;
    throw InputError("the input has pixels that are NaN or infinite; only outputs may have gaps");
  }

  static void require_channels(Shape shape, std::size_t wanted, std::string_view side) {
    if (converts(shape.channels, wanted)) return;
    throw InputError(
        concat("the ", side, " has ", shape.channels, " channels, and the model takes ", wanted));
  }

  static double marked_share(const Array& patch) {
    return std::count_if(patch.begin(), patch.end(), [](double value) { return !std::isnan(value); }) /
           static_cast<double>(patch.size());
  }

  Grid grid_of(CellsView input) const {
    const Shape shape = input.shape();
    require_channels(shape, survey_.input_channels, "input");
    if (Index(std::min(shape.rows, shape.columns)) < survey_.scale.in)
      throw InputError(concat("an input of ", shape.text(), " is too small"));
    return {estimator_.geometry, shape};
  }

  const sdk::Query& checked(const sdk::Query& query) const {
    grid_of(query.input());
    require_finite(query.input().numbers());
    return query;
  }

  Estimator estimator_;
  Survey survey_;
  Descriptor::Kind kind_;
  bool wants_residual_;
  bool wants_flips_;
};

}  // namespace
}  // namespace bary::patches

BARY_EXPORT_SPACE(bary::patches::Patches)
