// A third-party space that names its columns, has three targets for a token, and declines slack rescaling.
// Each target is a switch, "on" or "off".
#include <bary/sdk/hashing.hpp>
#include <bary/sdk/random.hpp>
#include <bary/space.hpp>

namespace {

using namespace bary;

struct Switches {
  static constexpr std::size_t kEach = 3;
  static constexpr sdk::About about{.name = "switches", .summary = "three for each token"};

  static Traits traits() {
    return {.scale = "none",
            .ragged = true,
            .form = Form::sequences,
            .learner = "ssvm",
            .input_columns = "Lemma",
            .target_columns = "xpos,upos,feats",
            .token_targets = kEach,
            .declines_slack = true};
  }

  static Array read(CellsView target) {
    Array output = Array::filled(target.shape());
    for (std::size_t k = 0; k < target.size(); ++k) output[k] = target.text(k) == "on" ? 1 : 0;
    return output;
  }
  static Cells write(ArrayView output) {
    Cells cells;
    for (const double on : output) cells.add(on > 0 ? "on" : "off");
    cells.reshape(output.shape());
    return cells;
  }
  static double loss(ArrayView z, ArrayView y) {
    return std::inner_product(z.begin(), z.end(), y.begin(), 0.0, std::plus(), std::not_equal_to());
  }

  static PartList parts(CellsView input, ArrayView /*output*/) { return {indices(input.shape().rows)}; }
  static Features features(CellsView input, std::span<const std::size_t> tokens) {
    sdk::HashedRows rows;
    for (const std::size_t t : tokens) {
      rows.begin_row();
      for (std::size_t j = 0; j < input.shape().columns; ++j)
        rows.add(sdk::hash_of(input.text(input.shape().index(t, j))));
      rows.end_row();
    }
    return rows.take();
  }

  static std::optional<Widths> widths() { return Widths{.block = kEach}; }
  static std::vector<Term> joint(ArrayView output) {
    std::vector<Term> terms;
    for (std::size_t k = 0; k < output.size(); ++k) terms.push_back({k / kEach, k % kEach, output[k]});
    return terms;
  }
  static Decoded search(const sdk::Query& query, const Goal& goal) {
    if (goal.mode == Mode::slack) throw Error("the host has asked for slack");
    const std::size_t tokens = query.input().shape().rows;
    const std::vector<double> scores = query.pull(indices(tokens));
    Decoded best{Array::filled({tokens, kEach})};
    for (std::size_t k = 0; k < scores.size(); ++k) {
      const double off = goal.mode == Mode::margin ? goal.truth[k] : 0;
      const double on = scores[k] + (goal.mode == Mode::margin ? 1 - goal.truth[k] : 0);
      best.output[k] = on > off ? 1 : 0;
      best.objective += std::max(on, off);
    }
    return best;
  }
};

}  // namespace

BARY_EXPORT_SPACE(Switches)
