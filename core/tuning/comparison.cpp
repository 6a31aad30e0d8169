#include <bary/algebra/eigen.hpp>
#include <bary/model/predictors/blend.hpp>
#include <bary/sdk/answers.hpp>
#include <bary/tuning/comparison.hpp>

namespace bary {

Shares shares_among(std::span<const Entrant> entrants) {
  std::vector<EmbeddingErrors> errors;
  errors.reserve(entrants.size());
  for (const Entrant& entrant : entrants) errors.push_back(entrant.errors);
  return Shares(errors);
}

Comparison::Comparison(std::span<const Entrant> entrants, const Monitor& monitor)
    : entrants_(entrants), shares_(shares_among(entrants)), monitor_(monitor.muted()) {
  for (std::size_t group = 0; group < kGroups; ++group) shares_without_[group] = shares_.best(without(group));
  const Model& model = folds().front().model.value();
  const double affordable = static_cast<double>(audited_decodes(model.space(), model.record().parts));
  decoded_share_ = sdk::has_parts(model.space()) ? 1 : affordable / static_cast<double>(size());
  for (std::size_t k = 0; k <= entrants.size(); ++k) decoded_.push_back(decode(k));
  for (std::size_t k = 0; k <= entrants.size(); ++k) merits_.push_back(merits_of(k));
}

std::vector<double> Comparison::shares() const {
  return shares_of(choose_among(merits_, without(kGroups)), kGroups);
}

// Choosing flatters by little more than the noise. If the groups' own choices do far worse, one of them has
// held the one vast miss that rules another member out.
HeldOut Comparison::held_out() const {
  std::array<std::size_t, kGroups> choices{};
  for (std::size_t group = 0; group < kGroups; ++group)
    choices.at(group) = choose_among(merits_, without(group));
  const HeldOut by_groups = predictions_of(choices);
  choices.fill(choose_among(merits_, without(kGroups)));
  const HeldOut plain = predictions_of(choices);
  const double noise = standard_error(plain.losses(), plain.weights()) * std::sqrt(plain.repeats);
  return by_groups.mean_loss() > plain.mean_loss() + 3 * noise ? plain : by_groups;
}

HeldOut Comparison::predictions_of(const std::array<std::size_t, kGroups>& choices) const {
  HeldOut result = decoded_.back();
  for (std::size_t f = 0, first = 0; f < folds().size(); first += folds()[f++].examples.size()) {
    HeldOut::Fold& fold = result.folds[f];
    fold.model = blended(f, shares());
    for (std::size_t i = 0; i < fold.predictions.size(); ++i) {
      const HeldOut::Fold& chosen = decoded_[choices.at((first + i) % kGroups)].folds[f];
      fold.predictions[i] = chosen.predictions[i];
      if (fold.folded.rows() > 0) std::ranges::copy(chosen.folded.row(i), fold.folded.row(i).begin());
    }
  }
  return result;
}

std::vector<double> Comparison::without(std::size_t group) const {
  std::vector<double> weights = entrants_.front().held_out.weights();
  weights.resize(size(), 1);
  for (std::size_t i = group; i < size() && group < kGroups; i += kGroups) weights[i] = 0;
  return weights;
}

std::vector<double> Comparison::shares_of(std::size_t entrant, std::size_t group) const {
  if (entrant == entrants_.size())
    return group < kGroups ? shares_without_.at(group) : shares_.best(without(group));
  std::vector<double> alone(entrants_.size());
  alone[entrant] = 1;
  return alone;
}

Model Comparison::blended(std::size_t fold, const std::vector<double>& shares) const {
  Blend blend{.shares = shares};
  for (const Entrant& entrant : entrants_)
    blend.members.push_back(entrant.held_out.folds[fold].model.value().record().predictor);
  return folds()[fold].model.value().with(predictor_of(blend));
}

// Folded vectors are linear, so where the entrants have kept theirs no model is run again.
void Comparison::decode_fold(std::size_t f, const ByShares& by_shares, HeldOut::Fold& fold) const {
  const auto has_folded = [f](const Entrant& entrant) { return entrant.held_out.folds[f].folded.rows() > 0; };
  if (!std::ranges::all_of(entrants_, has_folded)) {
    for (const auto& [shares, chosen] : by_shares) {
      auto own = blended(f, shares).decode(fold.examples.data.select(chosen), monitor_);
      for (std::size_t k = 0; k < chosen.size(); ++k) fold.predictions[chosen[k]] = std::move(own[k]);
    }
    return;
  }
  fold.folded = Matrix<double>(fold.examples.size(), folds()[f].folded.columns());
  for (const auto& [shares, chosen] : by_shares) {
    for (std::size_t k = 0; k < entrants_.size(); ++k) {
      const Matrix<double>& own = entrants_[k].held_out.folds[f].folded;
      for (const std::size_t i : chosen) as_row(fold.folded.row(i)) += shares[k] * as_row(own.row(i));
    }
  }
  auto queries = sdk::Queries::from_rows(fold.folded.span(), fold.folded.columns());
  queries.inputs = fold.examples.data.inputs;
  fold.predictions = folds()[f].model.value().decode_queries(queries);
}

HeldOut Comparison::decode(std::size_t entrant) const {
  const HeldOut& first_entrant = entrants_.front().held_out;
  HeldOut result{.method = first_entrant.method, .repeats = first_entrant.repeats};
  for (std::size_t f = 0, first = 0; f < folds().size(); first += folds()[f++].examples.size()) {
    const Problem& all = folds()[f].examples;
    const auto count = std::min<std::size_t>(all.size(), std::ceil(decoded_share_ * all.size()));
    HeldOut::Fold fold{all.select(indices(count)), std::vector<Decoded>(count), folds()[f].training};
    std::map<std::vector<double>, std::vector<std::size_t>> by_shares;
    for (std::size_t i = 0; i < count; ++i) by_shares[shares_of(entrant, (first + i) % kGroups)].push_back(i);
    decode_fold(f, by_shares, fold);
    result.folds.push_back(std::move(fold));
  }
  return result;
}

Merits Comparison::merits_of(std::size_t entrant) const {
  Merits merits{.squares = std::vector<double>(size()),
                .repeats = entrants_.front().held_out.repeats,
                .has_probabilities = sdk::has_exclusive_labels(folds().front().examples.space)};
  for (std::size_t group = 0; group < kGroups; ++group) {
    const std::vector<double> shares = shares_of(entrant, group);
    for (std::size_t i = group; i < size(); i += kGroups) merits.squares[i] = shares_.squares(shares, i);
  }
  if (decoded_[entrant].size() == size()) merits.losses = decoded_[entrant].losses();
  return merits;
}

}  // namespace bary
