// The options of confidence, and answers as CSV.
#pragma once

#include <bary/answer/answerer.hpp>

#include "options.hpp"

namespace bary::cli {

OptionGroup confidence_options();
Questions questions_of(const Arguments& arguments);
// Of --top or --explain; 0 if it is not given.
std::size_t listed_count(const Arguments& arguments, const std::string& name);
// Throws if one of the others is given.
void refuse_beside(const Arguments& arguments, std::string_view option,
                   std::initializer_list<const char*> others);

// Writes the pieces of one file in turn.
class AnswerTable {
 public:
  // With OnError::row there is a last column, `error`.
  AnswerTable(const Context& context, const Answerer& answerer, OnError on_error);

  // Without confidence or errors, the examples come back in their own format. Otherwise it is CSV with a row
  // for each example: the rows of a table keep their columns, and any other example is named by its place and
  // has its prediction in one cell. Where the model abstains or fails, the prediction is empty.
  std::string format(io::Examples examples, std::vector<Answer> answers);

 private:
  using Row = std::vector<std::pair<std::string, std::string>>;  // names and cells

  std::string spell_output(const Cells& output) const;
  void add_probabilities(const Details& details, Row& row) const;
  void add_coverage(const Details& details, Row& row) const;
  void add_top(const Details& details, Row& row) const;
  Row row_of(const Answer& answer) const;
  const Answer& sample();

  const Answerer& answerer_;
  io::Formulas formulas_;
  Questions questions_;
  OnError on_error_;
  std::optional<Answer> sample_;  // whose columns a row with an error leaves empty
};

}  // namespace bary::cli
