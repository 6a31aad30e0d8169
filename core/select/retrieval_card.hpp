// What `bary eval --candidates` says: how high the true output stands among each query's candidates.
//
//     RetrievalCard card(retriever);
//     card.add(test, keys);
//     const Evaluation figures = card.finish();
//
// Candidates with one score count as if in random order, so the order of their file has no say. A query whose
// truth is not among its candidates is a miss.
#pragma once

#include <map>

#include <bary/select/retrieval.hpp>

namespace bary {

class RetrievalCard {
 public:
  // The retriever must outlive this. `top` is a further k, beside 1, 5 and 10.
  explicit RetrievalCard(const Retriever& retriever, std::size_t top = 1);

  void add(const Dataset& queries, std::span<const std::string> keys);
  // The loss is that of the first candidate, over the queries that have one. Throws if none has.
  Evaluation finish() const;

 private:
  // Where the best true candidate stands: behind some, and among others of its score.
  struct Standing {
    std::size_t candidates = 0;
    std::size_t ahead = 0;
    std::size_t tied = 0;
    std::size_t tied_truths = 0;  // 0 if the truth is not listed
    std::size_t winner = 0;       // the first candidate
  };

  Standing standing_of(const Shortlist& ranked, const Array& truth, CellsView target) const;
  void count(const Standing& standing, double weight);

  const Retriever& retriever_;
  std::map<std::size_t, double> within_;  // by k, the weight of the truths among the first k
  double reciprocal_ranks_ = 0;
  double listed_ = 0;
  double loss_ = 0;
  double answered_ = 0;
  double mass_ = 0;
  std::size_t examples_ = 0;
  std::size_t without_candidates_ = 0;
};

}  // namespace bary
