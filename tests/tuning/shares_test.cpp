#include <bary/tuning/shares.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;

namespace {

EmbeddingErrors independent_errors(double deviation, std::uint64_t seed) {
  Random random(seed);
  EmbeddingErrors errors(20'000);
  for (auto& own : errors) own = {deviation * random.normal()};
  return errors;
}

// Losses about that mean, each with its own noise. Their mean has a standard error of 0.01.
Merits losses_about(double mean, std::uint64_t seed) {
  Random random(seed);
  Merits merits;
  for (int pair = 0; pair < 200; ++pair) {
    const double noise = 0.2 * random.normal();
    merits.losses.insert(merits.losses.end(), {mean + noise, mean - noise});
  }
  return merits;
}

std::size_t choice_among(double first, double second, double blend) {
  return choose_among(std::vector{losses_about(first, 1), losses_about(second, 2), losses_about(blend, 3)},
                      {});
}

}  // namespace

TEST_CASE("independent errors are shared in inverse proportion to their variances") {
  const std::vector members{independent_errors(1, 1), independent_errors(2, 2), independent_errors(50, 3)};
  const Shares shares(members);
  CHECK(shares.best({}) == std::vector{0.8, 0.2, 0.0});
  CHECK(shares.squares(std::vector{0.5, 0.5, 0.0}, 7) ==
        doctest::Approx(std::pow((members[0][7][0] + members[1][7][0]) / 2, 2)));
}

TEST_CASE("a gain within the noise changes nothing") {
  CHECK(choice_among(1, 0.995, 0.992) == 0);
  CHECK(choice_among(1, 0.9, 0.895) == 1);
  CHECK(choice_among(1, 0.9, 0.85) == 2);
  CHECK(choice_among(1, 1.2, 0.95) == 2);
}

TEST_CASE("one vast miss tells against a candidate, and copies are no evidence") {
  const Merits steady = losses_about(1, 1);
  Merits wild = losses_about(0.99, 2);
  wild.losses.front() = 1e6;
  CHECK(gains_beyond_noise(wild, steady, {}));

  Merits worse = losses_about(1.05, 3);
  CHECK(gains_beyond_noise(worse, steady, {}));
  worse.repeats = 100;
  CHECK_FALSE(gains_beyond_noise(worse, steady, {}));
}

TEST_CASE("a smaller squared error does not make up for more mistakes") {
  const Merits before{losses_about(1, 1).losses, losses_about(1, 2).losses};
  CHECK_FALSE(gains_beyond_noise(before, {losses_about(1.02, 3).losses, losses_about(0.5, 4).losses}, {}));
  CHECK(gains_beyond_noise(before, {losses_about(0.99, 3).losses, losses_about(0.5, 4).losses}, {}));
}
