// The options of all three forms.
#pragma once

#include <bary/space.hpp>

#include "notation.hpp"

namespace bary::ranking {

// The first five compare orders; the others judge scores by grades.
enum class Loss {
  kendall,
  hamming,
  lehmer,
  footrule,
  spearman,
  pairwise,
  ndcg,
  precision,
  average_precision
};

inline constexpr std::array kOptions{
    sdk::choice("form", "table|queries|ratings", "",
                "orders of fixed items, graded documents, or users' ratings; set by the training file"),
    sdk::choice(
        "loss", "kendall|hamming|lehmer|footrule|spearman|pairwise|ndcg|precision|average-precision", "",
        "the first five for a table, the others for queries; by default kendall, ndcg, or for ratings "
        "pairwise"),
    sdk::choice(
        "encoding", "ranks|order|scores", "",
        "of a target in several columns: each item's rank, the item in each place, or each item's score"),
    sdk::integer("exact", "12", "the most items in a tangle of cycles that is still ordered exactly"),
    sdk::integer("k", "10",
                 "the ranks that count: in ndcg and precision, and in the recall of equal ratings"),
    sdk::number("relevant", "1", "queries: the least grade that the precisions count"),
    sdk::choice("embedding", "grade|calibrated", "grade",
                "queries: regress on the grade, or on the document's share of the loss"),
    sdk::choice("features", "likeness|ratings", "",
                "ratings: a user's row is made for a kernel, or holds the ratings for the learner factors; "
                "set by the learner"),
    sdk::tuned(
        sdk::number("centring", "0.5", "ratings: the share of a user's bias that is taken off the targets"),
        "0|0.5|1"),
    sdk::tuned(sdk::number("implicit", "0.5", "ratings: the weight of which items were rated, against how"),
               "0|0.25|0.5|0.75|1"),
    sdk::tuned(
        sdk::number("audience", "0.5", "ratings: the weight of who else chose the items that a user likes"),
        "0|0.25|0.5|1"),
    sdk::tuned(sdk::number("prior", "10", "ratings: how many average ones each item starts with"),
               "3|10|30|100"),
    sdk::tuned(sdk::number("side", "0.1", "ratings: the weight of the side features, against the ratings"),
               "0.01|0.03|0.1|0.3|1|3")};

struct Options {
  // Throws if an option has another value than its default, and does not apply to the form.
  explicit Options(const sdk::Settings& settings);

  Form form;
  Loss loss;
  Encoding encoding;
  std::size_t exact;
  std::size_t k;
  double relevant;
  bool calibrated;
  bool plain_ratings;  // as features
  bool for_kernel;     // some option asks for the other features
  double centring;
  double implicit;
  double audience;
  double prior;
  double side;
  bool sets_side;
  bool sets_k;
  std::string for_grades;  // an option that is set, and needs ratings that differ; or ""
};

}  // namespace bary::ranking
