#include <bary/model/predictors/blend.hpp>
#include <bary/tuning/blending.hpp>
#include <bary/tuning/refusals.hpp>
#include <bary/tuning/shares.hpp>

namespace bary {
namespace {

// A member as it was fitted to each fold.
struct Entry {
  std::size_t member;
  Options options;  // with what its fits have found
  HeldOut held_out;
  EmbeddingErrors errors;
  double squares;  // their mean
};

Shares shares_among(std::span<const Entry> entries) {
  std::vector<EmbeddingErrors> errors;
  for (const Entry& entry : entries) errors.push_back(entry.errors);
  return Shares(errors);
}

// Compares the entries, and their blend, which counts as one more after them.
class Comparison {
 public:
  Comparison(std::span<const Entry> entries, const Monitor& monitor)
      : entries_(entries), shares_(shares_among(entries)), monitor_(monitor) {
    for (std::size_t group = 0; group < kGroups; ++group)
      shares_without_[group] = shares_.best(without(group));
    const Model& model = folds().front().model.value();
    const double affordable = static_cast<double>(audited_decodes(model.space(), model.record().parts));
    decoded_share_ = sdk::has_parts(model.space()) ? 1 : affordable / static_cast<double>(size());
    for (std::size_t k = 0; k <= entries.size(); ++k) decoded_.push_back(decode(k));
    for (std::size_t k = 0; k <= entries.size(); ++k) merits_.push_back(merits_of(k));
  }

  std::vector<double> shares() const { return shares_of(choose_among(merits_, without(kGroups)), kGroups); }
  double loss_of(std::size_t entry) const { return decoded_[entry].mean_loss(); }

  // The predictions are those of each group's choice. But choosing flatters by little more than the noise: if
  // those are far worse, a group has held the one vast miss that rules another member out.
  HeldOut held_out() const {
    std::array<std::size_t, kGroups> choices{};
    for (std::size_t group = 0; group < kGroups; ++group)
      choices.at(group) = choose_among(merits_, without(group));
    const HeldOut by_groups = predictions_of(choices);
    choices.fill(choose_among(merits_, without(kGroups)));
    const HeldOut plain = predictions_of(choices);
    const double noise = standard_error(plain.losses(), plain.weights()) * std::sqrt(plain.repeats);
    return by_groups.mean_loss() > plain.mean_loss() + 3 * noise ? plain : by_groups;
  }

 private:
  static constexpr std::size_t kGroups = 5;  // example i is in the group i mod 5

  // With the models of the final choice.
  HeldOut predictions_of(const std::array<std::size_t, kGroups>& choices) const {
    HeldOut result = decoded_.back();
    for (std::size_t f = 0, first = 0; f < folds().size(); first += folds()[f++].examples.size()) {
      HeldOut::Fold& fold = result.folds[f];
      fold.model = blended(f, shares());
      for (std::size_t i = 0; i < fold.predictions.size(); ++i)
        fold.predictions[i] = decoded_[choices.at((first + i) % kGroups)].folds[f].predictions[i];
    }
    return result;
  }

  const std::vector<HeldOut::Fold>& folds() const { return entries_.front().held_out.folds; }
  std::size_t size() const { return entries_.front().errors.size(); }

  // The weights of the examples, with 0 for those of a group.
  std::vector<double> without(std::size_t group) const {
    std::vector<double> weights = entries_.front().held_out.weights();
    weights.resize(size(), 1);
    for (std::size_t i = group; i < size() && group < kGroups; i += kGroups) weights[i] = 0;
    return weights;
  }

  std::vector<double> shares_of(std::size_t entry, std::size_t group) const {
    if (entry == entries_.size())
      return group < kGroups ? shares_without_.at(group) : shares_.best(without(group));
    std::vector<double> alone(entries_.size());
    alone[entry] = 1;
    return alone;
  }

  Model blended(std::size_t fold, const std::vector<double>& shares) const {
    Blend blend{.shares = shares};
    for (const Entry& entry : entries_)
      blend.members.push_back(entry.held_out.folds[fold].model.value().record().predictor);
    return folds()[fold].model.value().with(predictor_of(blend));
  }

  // Of the first examples of each fold, as far as decoding can be afforded.
  HeldOut decode(std::size_t entry) const {
    const HeldOut& first_entry = entries_.front().held_out;
    HeldOut result{.method = first_entry.method, .repeats = first_entry.repeats};
    for (std::size_t f = 0, first = 0; f < folds().size(); first += folds()[f++].examples.size()) {
      const Problem& all = folds()[f].examples;
      const auto count = std::min<std::size_t>(all.size(), std::ceil(decoded_share_ * all.size()));
      std::vector<Decoded> predictions(count);
      std::map<std::vector<double>, std::vector<std::size_t>> by_shares;
      for (std::size_t i = 0; i < count; ++i) by_shares[shares_of(entry, (first + i) % kGroups)].push_back(i);
      for (const auto& [shares, chosen] : by_shares) {
        auto own = blended(f, shares).decode(all.data.select(chosen), monitor_);
        for (std::size_t k = 0; k < chosen.size(); ++k) predictions[chosen[k]] = std::move(own[k]);
      }
      result.folds.push_back({all.select(indices(count)), std::move(predictions), folds()[f].training});
    }
    return result;
  }

  Merits merits_of(std::size_t entry) const {
    Merits merits{.squares = std::vector<double>(size()), .repeats = entries_.front().held_out.repeats};
    for (std::size_t group = 0; group < kGroups; ++group) {
      const std::vector<double> shares = shares_of(entry, group);
      for (std::size_t i = group; i < size(); i += kGroups) merits.squares[i] = shares_.squares(shares, i);
    }
    if (decoded_[entry].size() == size()) merits.losses = decoded_[entry].losses();
    return merits;
  }

  std::span<const Entry> entries_;
  Shares shares_;
  const Monitor& monitor_;
  std::array<std::vector<double>, kGroups> shares_without_;
  double decoded_share_ = 1;
  std::vector<HeldOut> decoded_;
  std::vector<Merits> merits_;
};

class Blender {
 public:
  explicit Blender(const Blending& blending) : blending_(blending), holdout_(blending.holdout) {
    for (const Member& member : members()) results_.push_back({.name = member.name, .note = member.obstacle});
  }

  BlendChoice run() {
    if (!holdout_.prepare(blending_.hasty)) return first_member(members(), "no examples can be held out");
    std::vector<Entry> entries = screen();
    if (blending_.deadline.has_passed()) return first_member(members(), "the time limit has passed");
    if (entries.empty() || (entries.size() == 1 && entries.front().member == 0)) return first_alone();

    if (!holdout_.prepare_forecasts(blending_.full)) holdout_.prepare(blending_.full);
    for (const Entry& hasty : std::exchange(entries, {})) {
      if (auto entry = enter(hasty.member, hasty.options, {})) entries.push_back(std::move(*entry));
    }
    if (blending_.deadline.has_passed()) return first_member(members(), "the time limit has passed");
    if (entries.empty() || !(entries.front().squares > 0)) return first_alone();
    return choose(entries);
  }

 private:
  const std::vector<Member>& members() const { return blending_.members; }

  BlendChoice first_alone() {
    results_.front().share = 1;
    return {{{members().front().share, "1"}}, std::move(results_)};
  }

  // What the user has given overrules both lists of options.
  std::optional<Entry> enter(std::size_t member, Options options, const Options& hasty) {
    ++entered_;
    blending_.monitor.progress("comparing learners", entered_, entered_ + members().size());
    if (blending_.deadline.has_passed()) return std::nullopt;
    Candidate candidate = blending_.tuned;
    candidate.settings.options.insert(options.begin(), options.end());
    candidate.settings.options.insert(hasty.begin(), hasty.end());
    candidate.settings.options[members()[member].share] = "1";
    auto entry = unless_refused([&] {
      auto outcome = holdout_.fit(candidate, blending_.anchor);
      if (hasty.empty()) adopt(outcome.found, options);
      HeldOut& held_out = outcome.held_out.value();
      EmbeddingErrors errors = embedding_errors(held_out);
      const double squares = weighted_mean(error_products(errors, errors), held_out.weights());
      return std::optional(Entry{member, options, std::move(held_out), std::move(errors), squares});
    });
    if (entry && std::isfinite(entry->squares)) return entry;
    results_[member].note = "not tried: it cannot be fitted to these rows in this memory";
    return std::nullopt;
  }

  std::optional<Entry> best_variant(std::size_t member) {
    std::optional<Entry> best;
    for (const Options& variant : members()[member].variants) {
      auto entry = enter(member, variant, members()[member].hasty);
      if (entry && (!best || entry->squares < best->squares)) best = std::move(entry);
    }
    return best;
  }

  // The first member was tuned on the task's loss too, which may be small where the squared error is not: a
  // decoder of directions takes no notice of their length.
  bool first_has_less_loss(const Entry& first, const Entry& leader) const {
    const std::array both{first, leader};
    const Monitor quiet = blending_.monitor.muted();
    const Comparison comparison(both, quiet);
    return comparison.loss_of(0) < comparison.loss_of(1);
  }

  // `ratio` is its squared error over the best, and `share` what a blend would give it.
  static bool is_hopeful(const Member& member, double ratio, double share) {
    return member.dear ? ratio <= 1.05 || share >= 0.45 : ratio <= 1.4 || share >= 0.15;
  }

  std::vector<Entry> screen() {
    std::vector<Entry> entries;
    for (std::size_t member = 0; member < members().size(); ++member) {
      auto entry = members()[member].obstacle.empty() ? best_variant(member) : std::nullopt;
      if (entry) entries.push_back(std::move(*entry));
    }
    if (entries.empty() || entries.front().member != 0) return {};
    const auto shares = shares_among(entries).best(entries.front().held_out.weights());
    const Entry& leader = *std::ranges::min_element(entries, {}, &Entry::squares);
    const double least = leader.squares;
    std::vector<Entry> hopeful;
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const double ratio = entries[k].squares / least;
      if (is_hopeful(members()[entries[k].member], ratio, shares[k]) ||
          (k == 0 && first_has_less_loss(entries[0], leader))) {
        hopeful.push_back(entries[k]);
        continue;
      }
      results_[entries[k].member].note = least > 0
                                             ? concat("dropped early, with ", spell(ratio, ratio < 2 ? 3 : 2),
                                                      " times the best squared error")
                                             : "dropped early, since another makes no error";
    }
    return hopeful;
  }

  BlendChoice choose(std::span<const Entry> entries) {
    const Monitor quiet = blending_.monitor.muted();
    const Comparison comparison(entries, quiet);
    const std::vector<double> shares = comparison.shares();
    Options options;
    for (std::size_t k = 0; k < entries.size(); ++k) {
      MemberResult& result = results_[entries[k].member];
      result = {.name = result.name, .share = shares[k], .loss = comparison.loss_of(k)};
      if (shares[k] == 0) continue;
      options.insert(entries[k].options.begin(), entries[k].options.end());
      options[members()[entries[k].member].share] = spell(shares[k], 3);
    }
    HeldOut held_out = comparison.held_out();
    if (entries.size() > 1) held_out.method += ", allowing for the choice";
    return {std::move(options), std::move(results_), std::move(held_out)};
  }

  const Blending& blending_;
  Holdout& holdout_;
  std::vector<MemberResult> results_;
  std::size_t entered_ = 0;
};

}  // namespace

BlendChoice choose_blend(const Blending& blending) {
  BlendChoice choice = Blender(blending).run();
  blending.monitor.progress("comparing learners", 1, 1);
  return choice;
}

BlendChoice first_member(std::span<const Member> members, const std::string& reason) {
  BlendChoice choice{{{members.front().share, "1"}}, {{.name = members.front().name, .share = 1}}};
  for (const Member& member : members.subspan(1))
    choice.results.push_back({.name = member.name, .note = "not tried: " + reason});
  return choice;
}

}  // namespace bary
