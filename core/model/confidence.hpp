// What a model keeps in order to say how sure it is, and why. select/assess.hpp puts it to use.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <bary/model/predictor.hpp>

namespace bary {

// The mean held-out loss at each doubt, as the corners of a rising line. See confidence/risk.hpp.
struct RiskCurve {
  double sharpness = 1;  // the factor on a classifier's scores under which its doubts said most
  double mean = 0;
  std::vector<double> doubts{};
  std::vector<double> losses{};
  // Of the held-out doubts, at even steps from the least to the greatest.
  std::vector<double> doubt_quantiles{};
  std::optional<SharedPredictor> spread{};  // whose values are then the doubts; see confidence/spread.hpp
};

// From the evidence for a label to its log odds, as a rising, broken line. See confidence/probabilities.hpp.
struct ProbabilityCurve {
  std::vector<double> knots;    // ascending; the line is 0 at the first
  std::vector<double> slopes;   // before each knot, and after the last
  std::vector<double> offsets;  // of each label, unless they are exclusive
};

// How badly the model fitted each example that was set aside, ascending. See confidence/conformal.hpp.
struct Calibration {
  std::vector<double> misfits;
  bool by_probability = false;                        // and not by the objective or the loss
  std::vector<std::vector<double>> target_misfits{};  // of each quantity
  bool learned_from = false;  // they are the newest of a series, and their misfits those of an earlier model
};

// The training examples that the rows which a model holds came from.
struct Sources {
  std::vector<std::size_t> numbers;   // their positions in the training data, from 0
  std::vector<std::string> names;     // as "train.conll:12"; none for the rows of one table in memory
  std::vector<std::uint32_t> of_row;  // among the numbers

  // For rows from those examples. describe(example) gives its number and its name, which may be empty.
  using Describe = std::function<std::pair<std::size_t, std::string>(std::size_t example)>;
  static Sources of(std::span<const std::size_t> examples, const Describe& describe);
};

}  // namespace bary
