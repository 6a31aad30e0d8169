// Chooses among candidates, most of which training never saw; docs/candidates.md has the method.
//
//     const Retriever retriever(model, {.targets = fingerprints, .keys = formulas});
//     const std::vector<Shortlist> best = retriever.best({.features = spectra}, formulas_of_spectra, 5);
//
// A candidate z gets the model's own objective, Σᵢ αᵢ(x) ℓ(z, yᵢ), of which less is better; or a max-margin
// model's score F(x, z), of which more is. Only a model that decodes from its weights has a cost that grows
// with n.
#pragma once

#include <unordered_map>

#include <bary/data/candidates.hpp>
#include <bary/model/model.hpp>

namespace bary {

struct ScoredCandidate {
  std::size_t candidate = 0;  // its position among all
  double score = 0;           // infinite if the space cannot predict it
};
// The best first. Of equals, the one that was listed first.
using Shortlist = std::vector<ScoredCandidate>;

// Its const methods may run on many threads at once.
class Retriever {
 public:
  // The model must outlive this. Throws InputError at a candidate that its space cannot read.
  Retriever(const Model& model, Candidates candidates, Monitor monitor = {});

  // Throws UsageError unless the model's examples are the rows of a table.
  static void require_suits(const Model& model);

  // `keys` has one for each query, unless the candidates have none. A query without candidates gets none.
  std::vector<Shortlist> best(const Dataset& queries, std::span<const std::string> keys,
                              std::size_t wanted) const;
  // visit(query, all its candidates), from any thread.
  using Visit = std::function<void(std::size_t query, const Shortlist&)>;
  void rank(const Dataset& queries, std::span<const std::string> keys, const Visit& visit) const;

  // The model's, but silent: candidates are expected to be new, which its notes would call a fault.
  const Space& space() const { return space_; }
  const Candidates& candidates() const { return candidates_; }
  const Array& output(std::size_t candidate) const;

 private:
  // The candidates of one key.
  struct List {
    std::vector<std::size_t> members{};
    std::vector<Array> outputs{};
  };
  // Some queries of a batch that have one list.
  struct Task {
    const List* list;
    std::vector<std::size_t> queries{};
  };

  std::vector<Task> tasks_of(std::span<const std::string> keys, std::size_t first, std::size_t count) const;
  // A row for each row of values, and a column for each output.
  Matrix<double> scores_of(const Matrix<double>& values, std::span<const Array> outputs) const;
  Matrix<double> from_weights(const Matrix<double>& alpha, std::span<const Array> outputs) const;
  Matrix<double> from_scores(const Matrix<double>& blocks, std::span<const Array> outputs) const;

  const Model& model_;
  Space space_;
  Candidates candidates_;
  Monitor monitor_;
  std::unordered_map<std::string, List> lists_;
  List none_;
};

}  // namespace bary
