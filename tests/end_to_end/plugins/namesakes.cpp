// Classes as the documents of release 0.1.0 allow them. Each must compile, with no other tables than it
// means.
#include <memory>

#include <bary/space.hpp>

using namespace bary;

namespace {

struct Basics {
  static constexpr sdk::About about{.name = "namesakes"};
  static Array read(CellsView target) { return {target.number(0)}; }
  static Cells write(ArrayView output) { return Cells(output); }
  static double loss(ArrayView z, ArrayView y) { return std::abs(z[0] - y[0]); }
  static Sample sample(Random& random) { return {.target = {concat(random.below(100))}}; }
};

// Public helpers and data with names that later releases gave a meaning, or with everyday ones.
struct Helpers : Basics {
  static std::vector<double> cuts(ArrayView output, int count);
  static std::vector<std::size_t> part_rows(CellsView input, std::size_t part);
  static std::vector<std::string> label_names();
  static Array labels_of(ArrayView output);
  static std::size_t quantities();
  static double quantity_of(ArrayView output);
  static bool corrects();
  static bool marks_spans();
  static auto folded_objective(const auto& model, auto z) { return model.at(z); }
  static int count(ArrayView output);
  static Decoded search(double low, double high);

  int predicted_columns = 0;
  int spans_of = 0;
  std::vector<int> options;
  std::vector<double> widths;
};

class Private : public Helpers {
  void freeze();
  void save(const char* path);
  static int layout(int rows);
  static auto draw(auto& random) { return random.normal(); }
  int traits = 0;
};

struct Number {
  Number(ArrayView output) : value(output[0]) {}
  double value;
};

// Types that convert, methods that are overloaded or generic, and a constructor that wants only the host.
struct Loose final : Basics {
  explicit Loose(sdk::Settings /*settings*/) {}

  static ArrayView read(const CellsView& /*input*/, CellsView& target) { return target.numbers(); }
  static float loss(const ArrayView& z, const ArrayView& y) noexcept { return z[0] != y[0] ? 1 : 0; }

  bool observe(CellsView /*target*/) { return ++rows > 0; }
  void save(auto& state) const { state(rows); }
  void merge(ByteReader& state) { rows += state.read<int>(); }

  static std::unique_ptr<int> bind(auto outputs) { return std::make_unique<int>(outputs.size()); }
  static Decoded decode(const std::unique_ptr<int>& /*cache*/, const sdk::Query& /*query*/) { return {}; }
  static int decodes_weights() { return 0; }

  static Layout layout() { return {.width = 1}; }
  static int embed(Number /*y*/, std::span<double> /*phi*/) { return 0; }
  static Decoded decode(Folded /*folded*/) { return {}; }

  static Drawing draw(ArrayView /*output*/) { return {}; }
  static Drawing draw(double /*number*/, int /*size*/) { return {}; }
  static Sample sample(auto& random) { return Basics::sample(random); }

  static int counters() { return 1; }
  static void count(ArrayView /*z*/, ArrayView /*y*/, std::span<double> totals) { totals[0] += 1; }
  static int count(int rows) { return rows; }
  static Metrics finish(std::span<const double> totals) { return {{"rows", totals[0]}}; }

  int rows = 0;
};

using namespace sdk::detail;
static_assert(Has<Loose, methods::StateGroup> && Has<Loose, methods::WeightsGroup> &&
              Has<Loose, methods::EmbeddingGroup> && Has<Loose, methods::MetricsGroup> &&
              Has<Loose, methods::DrawingGroup> && Has<Loose, methods::LawsGroup>);
static_assert(sdk::kPlugin<Loose>.traits == nullptr && sdk::kPlugin<Helpers>.observe == nullptr);

}  // namespace

BARY_EXPORT_SPACE(Private)
