// Scores held-out weights, relative to the best constant prediction.
//
// The score is the geometric mean of two ratios: the task's own loss, if decoding is cheap enough, and the
// squared error of the outputs' embedding, which is smooth where a loss such as 0/1 is noisy. A space with
// neither is embedded by its losses to a few landmark outputs.
#pragma once

#include <bary/model/problem.hpp>
#include <bary/sdk/bound.hpp>
#include <bary/tuning/held_out.hpp>

namespace bary {

class Judge {
 public:
  // The weights will be on `outputs`, with a row for each example of `queries`.
  Judge(const std::vector<Array>& outputs, Problem queries);

  // What the space decodes, for each query: its held-out weights, or their fold unless that is far wider.
  // Nothing if the system is singular.
  std::optional<Matrix<double>> values(const HeldOut& held_out, const Candidate& candidate) const;
  // About 1 for a constant prediction, and infinite if the space refuses the values.
  double score(const Matrix<double>& values) const;
  // The objectives and the losses of as many queries as one can afford to decode once.
  using Outcomes = std::pair<std::vector<double>, std::vector<double>>;
  Outcomes audit(const Matrix<double>& values) const { return outcomes(values, audited_); }
  double constant_loss() const { return constant_loss_; }

 private:
  Matrix<double> constant_values(std::size_t outputs) const;
  // `given` may be one row for all queries.
  Outcomes outcomes(const Matrix<double>& given, std::span<const std::size_t> chosen) const;
  double mean_loss(const Matrix<double>& given, std::span<const std::size_t> chosen) const;
  double embedding_error(const Matrix<double>& values) const;

  Problem queries_;
  std::optional<sdk::Bound> bound_;  // unless the space folds
  Matrix<double> folded_;            // the outputs' rows, if it does
  std::vector<Pattern> patterns_;    // of those rows, if they have gaps
  Matrix<double> embedded_;          // of the outputs, and of the queries' truths; may have no columns
  Matrix<double> embedded_truths_;
  bool folds_early_ = false;          // whether values are folded already
  std::vector<std::size_t> decoded_;  // the queries decoded for every score; may be none
  std::vector<std::size_t> audited_;
  double least_loss_ = 0;  // of the truths against themselves
  double constant_excess_ = 0;
  double constant_error_ = 0;
  double constant_loss_ = 0;
};

}  // namespace bary
