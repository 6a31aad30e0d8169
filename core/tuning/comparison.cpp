#include <bary/model/predictors/blend.hpp>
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
    for (std::size_t i = 0; i < fold.predictions.size(); ++i)
      fold.predictions[i] = decoded_[choices.at((first + i) % kGroups)].folds[f].predictions[i];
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

HeldOut Comparison::decode(std::size_t entrant) const {
  const HeldOut& first_entrant = entrants_.front().held_out;
  HeldOut result{.method = first_entrant.method, .repeats = first_entrant.repeats};
  for (std::size_t f = 0, first = 0; f < folds().size(); first += folds()[f++].examples.size()) {
    const Problem& all = folds()[f].examples;
    const auto count = std::min<std::size_t>(all.size(), std::ceil(decoded_share_ * all.size()));
    std::vector<Decoded> predictions(count);
    std::map<std::vector<double>, std::vector<std::size_t>> by_shares;
    for (std::size_t i = 0; i < count; ++i) by_shares[shares_of(entrant, (first + i) % kGroups)].push_back(i);
    for (const auto& [shares, chosen] : by_shares) {
      auto own = blended(f, shares).decode(all.data.select(chosen), monitor_);
      for (std::size_t k = 0; k < chosen.size(); ++k) predictions[chosen[k]] = std::move(own[k]);
    }
    result.folds.push_back({all.select(indices(count)), std::move(predictions), folds()[f].training});
  }
  return result;
}

Merits Comparison::merits_of(std::size_t entrant) const {
  Merits merits{.squares = std::vector<double>(size()), .repeats = entrants_.front().held_out.repeats};
  for (std::size_t group = 0; group < kGroups; ++group) {
    const std::vector<double> shares = shares_of(entrant, group);
    for (std::size_t i = group; i < size(); i += kGroups) merits.squares[i] = shares_.squares(shares, i);
  }
  if (decoded_[entrant].size() == size()) merits.losses = decoded_[entrant].losses();
  return merits;
}

}  // namespace bary
