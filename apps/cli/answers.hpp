// The columns that the options of confidence add to the predictions.
#pragma once

#include <bary/select/assess.hpp>

#include "options.hpp"

namespace bary::cli {

OptionGroup confidence_options();
// Of --top or --explain; 0 if it is not given.
std::size_t listed_count(const Arguments& arguments, const std::string& name);
// Throws if one of the others is given.
void refuse_beside(const Arguments& arguments, std::string_view option,
                   std::initializer_list<const char*> others);

class Answers {
 public:
  Answers(const Context& context, const Model& model);

  bool asked() const { return questions_.any(); }
  std::vector<Assessment> assess(const Dataset& data) const { return assessor_.assess(data); }

  // CSV with a row for each example. The rows of a table keep their columns; any other example is named by
  // its place, and its prediction takes one cell. Where the model abstains, the prediction is empty.
  std::string format(io::Examples examples, std::span<const Assessment> assessed,
                     std::vector<Cells> predictions) const;

 private:
  using Row = std::vector<std::pair<std::string, std::string>>;  // names and cells

  std::string spell_output(std::span<const Cells> input, const Array& output) const;
  void add_probabilities(const Assessment& assessment, Row& row) const;
  void add_coverage(std::span<const Cells> input, const Assessment& assessment, Row& row) const;
  void add_top(std::span<const Cells> input, std::span<const Decoded> top, Row& row) const;
  Row row_of(std::span<const Cells> input, const Assessment& assessment) const;

  const Space& space_;
  std::vector<std::string> target_names_;
  io::Formulas formulas_;
  Questions questions_;
  Assessor assessor_;
};

}  // namespace bary::cli
