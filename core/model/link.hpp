// From what a model computes for a part to what its space decodes.
#pragma once

#include <bary/sdk/values.hpp>

namespace bary {

// Model files store the position, so a new one goes last.
enum class Link {
  weights,    // α(x) itself
  folded,     // Σ αᵢ [φ(yᵢ), 1, c′(yᵢ)] itself
  scores,     // a block of scores, for the space's search
  marginals,  // likewise, as a conditional random field
  softmax,    // a score for each indicator in φ, whose probabilities are the folded vector
  // Binary classifiers on the indicators in φ, whose verdict takes the place of the folded vector:
  largest,        // one against the rest; the largest score wins
  probabilities,  // likewise, with logistic scores as probabilities
  votes,          // one for each pair; the most wins decide, then the sum of the scores
  tournament      // likewise, in rounds that each halve the field
};

inline bool has_weights(Link link) { return link == Link::weights || link == Link::folded; }
inline bool takes_scores(Link link) { return link == Link::scores || link == Link::marginals; }
inline bool has_contests(Link link) { return !has_weights(link) && !takes_scores(link); }
inline bool has_duels(Link link) { return link == Link::votes || link == Link::tournament; }
// Whether its objective says nothing of the loss to expect.
inline bool is_margin(Link link) { return link == Link::scores || link == Link::largest || has_duels(link); }

// A binary classifier between two columns of φ, or between one and all the others.
struct Contest {
  static constexpr std::size_t kRest = SIZE_MAX;
  std::size_t positive;
  std::size_t negative;
};

std::size_t count_contests(Link link, const Layout& layout);
// In the order of the model's columns.
std::vector<Contest> contests_of(Link link, const Layout& layout);

void decide(Link link, const Layout& layout, std::span<const double> scores, std::span<double> folded);
// In place of a verdict, shares that grow as exp(sharpness × score). Of pairs, a column's worst score counts.
void soften(Link link, const Layout& layout, double sharpness, std::span<const double> scores,
            std::span<double> folded);

}  // namespace bary
