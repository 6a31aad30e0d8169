// Compares some members of a learner, and their blend, on the examples that they have all held out.
//
// The predictions that come back allow for the choice: each fifth of the examples gets those of the shares
// and the winner that the other four fifths lead to.
#pragma once

#include <bary/tuning/holdout.hpp>
#include <bary/tuning/shares.hpp>

namespace bary {

// A member as it was fitted to each fold.
struct Entrant {
  std::size_t member;
  Options options;  // with what its fits have found
  HeldOut held_out;
  EmbeddingErrors errors;
  double squares;  // their mean
};

Shares shares_among(std::span<const Entrant> entrants);

// The blend counts as one more after the entrants.
class Comparison {
 public:
  // The entrants must outlive this.
  Comparison(std::span<const Entrant> entrants, const Monitor& monitor);

  // Of the winner.
  std::vector<double> shares() const;
  double loss_of(std::size_t entrant) const { return decoded_[entrant].mean_loss(); }
  // With the models of the winner.
  HeldOut held_out() const;

 private:
  static constexpr std::size_t kGroups = 5;  // example i is in the group i mod 5

  const std::vector<HeldOut::Fold>& folds() const { return entrants_.front().held_out.folds; }
  std::size_t size() const { return entrants_.front().errors.size(); }
  // The weights of the examples, with 0 for those of a group. No example is in the group kGroups.
  std::vector<double> without(std::size_t group) const;
  std::vector<double> shares_of(std::size_t entrant, std::size_t group) const;
  Model blended(std::size_t fold, const std::vector<double>& shares) const;
  using ByShares = std::map<std::vector<double>, std::vector<std::size_t>>;  // the examples that get them
  void decode_fold(std::size_t f, const ByShares& by_shares, HeldOut::Fold& fold) const;
  // Of the first examples of each fold, as far as decoding can be afforded.
  HeldOut decode(std::size_t entrant) const;
  Merits merits_of(std::size_t entrant) const;
  HeldOut predictions_of(const std::array<std::size_t, kGroups>& choices) const;

  std::span<const Entrant> entrants_;
  Shares shares_;
  Monitor monitor_;
  std::array<std::vector<double>, kGroups> shares_without_;
  double decoded_share_ = 1;
  std::vector<HeldOut> decoded_;
  std::vector<Merits> merits_;
};

}  // namespace bary
