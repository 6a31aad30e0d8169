// Positive amounts, where a prediction that is too low costs three times as much as one too high.
// <bary/space.hpp> lists what else a space can provide.
#include <bary/space.hpp>

struct Outputs {
  static constexpr bary::sdk::About about{.name = "myspace", .version = "1.0", .summary = "positive amounts"};

  // From the target cells of a row to an output, which is any array of numbers.
  static bary::Array read(bary::CellsView target) {
    target.expect(1, "an amount");
    if (target.number(0) <= 0) throw bary::InputError("an amount must be above 0");
    return {target.number(0)};
  }

  static bary::Cells write(bary::ArrayView output) { return bary::Cells(output); }

  static double loss(bary::ArrayView prediction, bary::ArrayView truth) {
    const double excess = std::log(prediction[0] / truth[0]);
    return excess > 0 ? excess : -3 * excess;
  }

  // A random example, on which `bary plugin check` tests the rest.
  static bary::Sample sample(bary::Random& random) {
    return {.target = {bary::spell(random.uniform(1, 100))}};
  }
};

BARY_EXPORT_SPACE(Outputs)
