#include <bary/tuning/centres.hpp>
#include <bary/tuning/embedding_errors.hpp>
#include <bary/tuning/refusals.hpp>

namespace bary {
namespace {

std::optional<double> squares_with(const CentreSearch& search, std::size_t centres) {
  constexpr std::size_t kRows = 50'000;
  const Effort effort{.parts = kRows, .centers = centres, .fits = true, .most = budget::kMostCompared};
  if (search.deadline.has_passed() || !search.holdout.prepare(effort)) return std::nullopt;
  return unless_refused([&] {
    HeldOut held_out = search.holdout.fit(search.best, search.anchor).held_out.value();
    const EmbeddingErrors errors = embedding_errors(held_out);
    return std::optional(weighted_mean(error_products(errors, errors), held_out.weights()));
  });
}

}  // namespace

// The last doubling is taken on trust, since its trial would cost more than all the others.
std::size_t count_centres(const CentreSearch& search) {
  constexpr std::size_t kFewest = 1000;
  constexpr double kLeastGain = 0.005;
  const auto by_work = static_cast<std::size_t>(std::sqrt(budget::kFoundCentresWork / search.rows));
  const std::size_t most = std::min(by_work, budget::kMostCoveringCentres) / 100 * 100;
  if (most <= kFewest) return kFewest;
  auto before = squares_with(search, kFewest / 2);
  for (std::size_t centres = kFewest; centres < most; centres *= 2) {
    const auto squares = squares_with(search, centres);
    if (!before || !squares) return 0;
    if (*squares >= (1 - kLeastGain) * *before) return centres;
    before = squares;
  }
  return most;
}

}  // namespace bary
