// Completes a row of which some entries are known. Entry j of a row is ⟨u, vⱼ⟩ + noise, where u are the row's
// factors and vⱼ the column's. The known entries give the posterior mean of u, and that gives all the others.
//
// The row's first features are those entries, stored where they are known. Any further ones shift the prior
// of u.
#pragma once

#include <bary/model/predictor.hpp>

namespace bary {

// Independent Gaussian beliefs about factors: a row of them for each row, or for each column, of the table.
struct Beliefs {
  Matrix<float> means;
  Matrix<float> variances;
};

// A bias is a factor whose partner is always 1. These are the places of the 1 in a row's and in a column's
// factors.
inline constexpr std::size_t kOneOfRows = 0;
inline constexpr std::size_t kOneOfColumns = 1;

struct KnownEntry {
  std::uint32_t partner;  // the column of a row's entry, or the row of a column's
  float value;
  float weight = 1;
};

// The beliefs about the factors of one row, or one column, given those about its partners. For one thread.
class Inference {
 public:
  // `one` is the place of its 1. `spreads` are the prior variances of its factors, and `noise` that of an
  // entry.
  Inference(const Beliefs& partners, std::size_t one, std::span<const float> spreads, double noise);

  // `means` come in as those of the prior. Returns the expected Σ weight · error² over the entries.
  double infer(std::span<const KnownEntry> entries, std::span<float> means, std::span<float> variances);

 private:
  void sum_partners(std::span<const KnownEntry> entries);

  const Beliefs& partners_;
  std::size_t one_;
  std::vector<double> shrinkage_;  // noise / spread
  double noise_;
  Matrix<float> gathered_;
  Matrix<double>
      moments_;  // Σ weight · v vᵀ, with the entry less its partner's bias in the place of that bias
  std::vector<float> doubts_;  // Σ weight · variances
  Matrix<float> piece_;        // of the moments
};

struct Completion {
  Beliefs columns;
  Matrix<float> shifts;  // a row for each further feature
  std::vector<float> centre;
  std::vector<float> spreads;
  double noise = 1;
  double unit = 1;                  // of the entries
  std::vector<double> constants{};  // the values that follow the entries

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive(columns.means, columns.variances, shifts, centre, spreads, noise, unit, constants);
    const std::size_t factors = centre.size();
    const auto is_positive = [](double x) { return x > 0; };
    ByteReader::require(factors > kOneOfColumns && factors <= kMostFactors && spreads.size() == factors);
    ByteReader::require(columns.means.columns() == factors && columns.variances.columns() == factors);
    ByteReader::require(columns.variances.rows() == columns.means.rows() && shifts.columns() == factors);
    ByteReader::require(noise > 0 && unit > 0 && std::ranges::all_of(spreads, is_positive));
  }

  static constexpr std::size_t kMostFactors = 1002;
};

SharedPredictor predictor_of(Completion completion);

}  // namespace bary
