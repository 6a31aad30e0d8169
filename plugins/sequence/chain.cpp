#include "chain.hpp"

namespace bary::sequence {
namespace {

// next[b] = max(next[b], maxₐ previous[a] + transition(a, b)). It keeps no argmax, so that it vectorises.
void advance(const Chain& chain, const double* previous, double* __restrict next) {
  const std::size_t tags = chain.tags;
  const auto larger = [](double a, double b) { return a > b ? a : b; };
  std::size_t a = 0;
  for (; a + 4 <= tags; a += 4) {
    const std::array score{previous[a], previous[a + 1], previous[a + 2], previous[a + 3]};
    const std::array step{chain.from(a), chain.from(a + 1), chain.from(a + 2), chain.from(a + 3)};
    if (larger(larger(score[0], score[1]), larger(score[2], score[3])) == -kInfinity) continue;
    for (std::size_t b = 0; b < tags; ++b) {
      next[b] = larger(next[b], larger(larger(score[0] + step[0][b], score[1] + step[1][b]),
                                       larger(score[2] + step[2][b], score[3] + step[3][b])));
    }
  }
  for (; a < tags; ++a) {
    const double* step = chain.from(a);
    for (std::size_t b = 0; b < tags; ++b) next[b] = larger(next[b], previous[a] + step[b]);
  }
}

struct Step {
  std::size_t tag = 0;
  double score = -kInfinity;
};

Step best_before(const Chain& chain, const double* previous, std::size_t tag) {
  Step best;
  for (std::size_t a = 0; a < chain.tags; ++a) {
    if (const double score = previous[a] + chain.from(a)[tag]; score > best.score) best = {a, score};
  }
  return best;
}

// For each token and tag, the best score of the paths that end there.
std::vector<double> best_prefixes(const Chain& chain) {
  const std::size_t tags = chain.tags;
  std::vector<double> scores(chain.emissions.size(), -kInfinity);
  std::copy_n(chain.from(tags), tags, scores.data());
  for (std::size_t t = 0; t < chain.length(); ++t) {
    double* row = &scores[t * tags];
    if (t > 0) advance(chain, row - tags, row);
    for (std::size_t b = 0; b < tags; ++b) row[b] += chain.emissions[t * tags + b];
  }
  return scores;
}

// For each token and tag, the most that the rest of the chain can add.
std::vector<double> best_completions(const Chain& chain) {
  const std::size_t tags = chain.tags;
  std::vector<double> rest(chain.emissions.size(), -kInfinity);
  for (std::size_t a = 0; a < tags; ++a) rest[rest.size() - tags + a] = chain.from(a)[tags];
  for (std::size_t t = chain.length() - 1; t > 0; --t) {
    for (std::size_t b = 0; b < tags; ++b) {
      const double ahead = chain.emissions[t * tags + b] + rest[t * tags + b];
      double* before = &rest[(t - 1) * tags];
      for (std::size_t a = 0; a < tags; ++a) before[a] = std::max(before[a], chain.from(a)[b] + ahead);
    }
  }
  return rest;
}

// The best scores of the paths up to one token: a row of tags for each number of errors from `fewest` on.
struct Layer {
  std::size_t fewest = 0;
  std::vector<double> scores{};
};

// The layer after `reached`, whose rows do not yet count this token. A path is dropped if it could not reach
// `bar` even with the best completion and every later tag wrong.
Layer emit(const Chain& chain, const Layer& reached, std::size_t t, double truth, const double* rest,
           double head_start, double bar) {
  const std::size_t tags = chain.tags;
  std::vector<double> scores(reached.scores.size() + tags, -kInfinity);
  std::size_t first = scores.size() / tags;
  std::size_t end = 0;
  for (std::size_t row = 0; row < reached.scores.size() / tags; ++row) {
    for (std::size_t b = 0; b < tags; ++b) {
      const std::size_t own = row + (b != truth);
      const double score = reached.scores[row * tags + b] + chain.emissions[t * tags + b];
      const std::size_t most_errors = reached.fewest + own + chain.length() - 1 - t;
      if (most_errors == 0 || most_errors * (head_start + score + rest[b]) <= bar) continue;
      scores[own * tags + b] = score;
      first = std::min(first, own);
      end = std::max(end, own + 1);
    }
  }
  if (first >= end) return {};
  return {reached.fewest + first, {scores.data() + first * tags, scores.data() + end * tags}};
}

}  // namespace

Decoded best_path(const Chain& chain) {
  const std::size_t tags = chain.tags;
  const std::vector<double> scores = best_prefixes(chain);
  Decoded best{Array::filled({chain.length(), 1})};
  std::size_t tag = tags;
  for (std::size_t t = chain.length(); t-- > 0;) {
    const Step step = best_before(chain, &scores[t * tags], tag);
    if (tag == tags) best.objective = step.score;
    tag = step.tag;
    best.output[t] = tag;
  }
  return best;
}

// A beam over the prefixes, ranked by their best completions. Those are exact, so each prefix that is kept
// leads to a path at least as good as any through one that is dropped.
Decoded best_paths(const Chain& chain, std::size_t wanted) {
  struct Prefix {
    double promise;
    double score;
    std::size_t parent;
    std::size_t tag;
  };
  Decoded best = best_path(chain);
  if (wanted == 1) return best;
  const std::size_t tags = chain.tags;
  const std::vector<double> rest = best_completions(chain);
  std::vector<std::vector<Prefix>> beams{{{0, 0, 0, tags}}};
  for (std::size_t t = 0; t < chain.length(); ++t) {
    std::vector<Prefix> longer;
    for (std::size_t k = 0; k < beams[t].size(); ++k) {
      for (std::size_t b = 0; b < tags; ++b) {
        const double score =
            beams[t][k].score + chain.from(beams[t][k].tag)[b] + chain.emissions[t * tags + b];
        if (const double promise = score + rest[t * tags + b]; promise > -kInfinity)
          longer.push_back({promise, score, k, b});
      }
    }
    std::ranges::stable_sort(longer, std::greater(), &Prefix::promise);
    beams.emplace_back(longer.begin(), longer.begin() + std::min(longer.size(), wanted));
  }
  for (std::size_t k = 0; k < beams.back().size() && best.runners_up.size() + 1 < wanted; ++k) {
    Decoded path{Array::filled({chain.length(), 1}), beams.back()[k].promise};
    for (std::size_t t = chain.length(), at = k; t > 0; at = beams[t--][at].parent)
      path.output[t - 1] = beams[t][at].tag;
    if (path.output != best.output) best.runners_up.push_back(std::move(path));
  }
  return best;
}

std::vector<double> max_marginals(const Chain& chain) {
  std::vector<double> scores = best_prefixes(chain);
  std::ranges::transform(scores, best_completions(chain), scores.begin(), std::plus());
  return scores;
}

Decoded most_violating_path(const Chain& chain, ArrayView truth, double truth_score) {
  constexpr std::size_t kMostScores = std::size_t{1} << 27;
  const std::size_t tags = chain.tags;
  const double head_start = 1 - truth_score;
  Decoded best = best_path(chain);
  std::size_t errors = 0;
  for (std::size_t t = 0; t < truth.size(); ++t) errors += best.output[t] != truth[t];
  best.objective = errors * (head_start + best.objective);
  if (best.objective <= 0) best = {Array(truth), 0};

  const std::vector<double> rest = best_completions(chain);
  std::vector<Layer> layers;
  Layer reached{0, {chain.from(tags), chain.from(tags) + tags}};
  for (std::size_t t = 0, kept = 0; t < chain.length(); ++t) {
    const Layer& layer =
        layers.emplace_back(emit(chain, reached, t, truth[t], &rest[t * tags], head_start, best.objective));
    if (layer.scores.empty()) return best;
    kept += layer.scores.size();
    if (kept > kMostScores) {
      throw InputError(concat("a sequence of ", chain.length(),
                              " tokens is too long for slack rescaling; split it, or rescale the margin"));
    }
    reached = {layer.fewest, std::vector(layer.scores.size(), -kInfinity)};
    for (std::size_t at = 0; at < layer.scores.size(); at += tags)
      advance(chain, &layer.scores[at], &reached.scores[at]);
  }

  const Layer& last = layers.back();
  for (std::size_t row = 0; row < last.scores.size() / tags; ++row) {
    const double value =
        (last.fewest + row) * (head_start + best_before(chain, &last.scores[row * tags], tags).score);
    if (row > 0 && !(value > best.objective)) continue;
    best.objective = value;
    errors = last.fewest + row;
  }
  std::size_t tag = tags;
  for (std::size_t t = chain.length(); t-- > 0;) {
    tag = best_before(chain, &layers[t].scores[(errors - layers[t].fewest) * tags], tag).tag;
    best.output[t] = tag;
    errors -= tag != truth[t];
  }
  return best;
}

}  // namespace bary::sequence
