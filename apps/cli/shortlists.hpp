// `predict` and `eval` with --candidates.
#pragma once

#include <bary/io/candidates.hpp>
#include <bary/select/retrieval.hpp>

#include "options.hpp"

namespace bary::cli {

OptionGroup candidate_options();

class Shortlists {
 public:
  // Reads the candidates. Throws at an option that means nothing beside them.
  Shortlists(const Context& context, const Model& model);

  const Retriever& retriever() const { return retriever_; }
  // CSV with a row for each query: the best candidate's columns, those of --top, and the kept ones.
  std::string format(io::Examples queries);
  // Says how many queries had no candidates.
  void finish() const;

 private:
  Shortlists(const Context& context, const Model& model, io::CandidateTable table);

  // Of the copied columns.
  std::vector<std::string> names_beside(const std::vector<std::string>& kept) const;
  Cells row_of(const Shortlist& best, std::string_view key) const;

  const Context& context_;
  std::size_t top_;
  std::size_t target_count_;
  std::size_t key_columns_;  // 1 or 0: they lead the others
  std::vector<std::string> other_names_;
  std::vector<Cells> others_;
  Retriever retriever_;
  std::size_t queries_ = 0;
  std::size_t unanswered_ = 0;
};

}  // namespace bary::cli
