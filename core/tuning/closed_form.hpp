// Ridge's quick path: one factorisation gives what every block of rows would get from a fit without it.
//
// Trials are steered by the geometric mean of two ratios to the best constant prediction: the task's own
// loss, if decoding is cheap enough, and the squared error of the outputs' embedding, which is smooth where a
// loss such as 0/1 is noisy. A space with neither is embedded by its losses to a few landmark outputs.
#pragma once

#include <bary/data/lazy.hpp>
#include <bary/tuning/held_out.hpp>
#include <bary/weights/ridge.hpp>

namespace bary {

// Of one output from a fit to that many rows, in the operations that spaces hint.
double decoding_cost(const Space& space, std::size_t rows);

// How many decodes from a fit to that many rows take about as long as a trial on them.
double affordable_decodes(const Space& space, std::size_t rows);

// How many one can afford once, to judge the settings that were chosen.
std::size_t audited_decodes(const Space& space, std::size_t rows);

// Weighted sums over some queries.
struct Errors {
  double squares = 0;  // of the embedding
  double loss = 0;     // above that of the truths against themselves

  void operator+=(const Errors& other) {
    squares += other.squares;
    loss += other.loss;
  }
  // About 1 for a constant prediction.
  double score(const Errors& constant) const;
};

// Some queries of a regression, with all its outputs as read by a space that has not observed those queries.
class ClosedForm {
 public:
  // The queries are the regression's rows blocks.rows; or, without any blocks, other rows. `share` is theirs
  // of all the queries.
  ClosedForm(std::vector<Array> outputs, RowWeights weights, Partition blocks, Problem queries, double share);

  const Problem& queries() const { return queries_; }
  // To which the regression is best fitted: without blocks, the embedding if that is all that counts; or
  // none.
  In<double> targets() const;
  // `others` are the queries' transformed rows, if they are not the regression's own.
  Errors errors(const Ridge& ridge, const Rows& others) const;
  const Errors& constant_errors() const;
  // Of at most that many of the queries. `model`, if given, decodes from weights on these very outputs.
  HeldOut::Fold predict(const Ridge& ridge, std::size_t most, const Model* model = nullptr) const;

 private:
  struct Embedding {
    Matrix<double> outputs;  // it may have no columns
    Matrix<double> truths;
  };

  const Space& space() const { return queries_.space; }
  // Whether the embedding that steers is the folded vector itself.
  bool is_folded() const;
  const Embedding& embedding() const;
  Matrix<double> embedded(std::span<const Array> outputs) const;
  std::vector<Decoded> decode(In<double> values, std::span<const std::size_t> chosen,
                              const Model* model = nullptr) const;
  // Each argument has a row for each query, or one for all.
  Errors errors_of(In<double> predicted, In<double> values) const;

  std::vector<Array> outputs_;
  std::vector<double> weights_;
  Partition blocks_;
  Problem queries_;
  std::vector<std::size_t> decoded_;  // the queries that every trial decodes; may be none
  Lazy<Embedding> embedding_;
  Lazy<sdk::Bound> bound_;
  Lazy<Errors> constant_;
};

}  // namespace bary
