// Fits the curve of probabilities.hpp. It minimises the log loss over the logarithms of the slopes, which
// keeps the line rising, plus priors under which few examples get a straight line and one offset for all
// labels.
#pragma once

#include <cmath>
#include <optional>

#include <bary/model/confidence.hpp>

namespace bary {

inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

class BrokenLine {
 public:
  // As ProbabilityCurve has them. They must outlive this.
  BrokenLine(std::span<const double> knots, std::span<const double> slopes);

  // The piece that x lies on, and the knot from which that is measured.
  std::size_t piece_of(double x) const;
  static std::size_t knot_of(std::size_t piece) { return piece == 0 ? 0 : piece - 1; }
  double at(std::size_t piece, double x) const {
    return heights_[knot_of(piece)] + slopes_[piece] * (x - knots_[knot_of(piece)]);
  }
  double operator()(double x) const { return at(piece_of(x), x); }

 private:
  std::span<const double> knots_;
  std::span<const double> slopes_;
  std::vector<double> heights_;  // at the knots
};

class CurveFit {
 public:
  CurveFit(std::size_t labels, bool exclusive) : labels_(labels), exclusive_(exclusive) {}

  // One place. `truths` are positions in `evidence`, and `labels` gives each position's label.
  void add(std::span<const double> evidence, std::span<const std::size_t> labels,
           std::span<const std::size_t> truths, double weight);
  // Nothing without a place to learn from.
  std::optional<ProbabilityCurve> solve();

 private:
  struct Entry {
    double evidence;
    double count;  // of the labels that it stands for
    std::size_t label;
    bool is_true;
    std::size_t piece = 0;
  };
  struct Place {
    std::size_t first;  // entry
    std::size_t size;
    double weight;
  };

  void place_knots();
  ProbabilityCurve curve_at(std::span<const float> point) const;
  // Of one place, given the line's value for each entry. Those become the derivatives.
  double loss_of(std::span<const Entry> entries, std::span<double> values) const;
  double objective(std::span<const float> point, std::span<float> gradient) const;

  std::size_t labels_;
  bool exclusive_;
  std::vector<Entry> entries_;
  std::vector<Place> places_;
  std::vector<double> telling_;  // the evidence for the truths, and for their best rivals
  std::vector<double> knots_;
  double first_slope_ = 1;
  double smoothing_ = 0;
};

}  // namespace bary
