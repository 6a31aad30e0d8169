#include <bary/tuning/blending.hpp>
#include <bary/tuning/comparison.hpp>
#include <bary/tuning/refusals.hpp>

namespace bary {
namespace {

class Blender {
 public:
  explicit Blender(const Blending& blending) : blending_(blending), holdout_(blending.holdout) {
    for (const Member& member : members()) results_.push_back({.name = member.name, .note = member.obstacle});
  }

  BlendChoice run() {
    if (!holdout_.prepare(blending_.hasty)) return first_member(members(), "no examples can be held out");
    std::vector<Entrant> entrants = screen();
    if (blending_.deadline.has_passed()) return first_member(members(), "the time limit has passed");
    if (entrants.empty() || (entrants.size() == 1 && entrants.front().member == 0)) return first_alone();

    if (!holdout_.prepare_forecasts(blending_.full)) holdout_.prepare(blending_.full);
    // The first member comes last, since it needs no trial if the others cannot be fitted.
    const std::vector<Entrant> hopeful = std::exchange(entrants, {});
    for (auto hasty = hopeful.rbegin(); hasty != hopeful.rend(); ++hasty) {
      if (hasty->member == 0 && entrants.empty()) break;
      if (auto entrant = enter(hasty->member, hasty->options, {}))
        entrants.insert(entrants.begin(), std::move(*entrant));
    }
    if (blending_.deadline.has_passed()) return first_member(members(), "the time limit has passed");
    if (entrants.empty() || !(entrants.front().squares > 0)) return first_alone();
    return choose(entrants);
  }

 private:
  const std::vector<Member>& members() const { return blending_.members; }

  BlendChoice first_alone() {
    results_.front().share = 1;
    return {{{members().front().share, "1"}}, std::move(results_)};
  }

  // What the user has given overrules both lists of options.
  std::optional<Entrant> enter(std::size_t member, Options options, const Options& hasty) {
    ++entered_;
    blending_.monitor.progress("comparing learners", entered_, entered_ + members().size());
    if (blending_.deadline.has_passed()) return std::nullopt;
    Candidate candidate = blending_.tuned;
    candidate.settings.options.insert(options.begin(), options.end());
    candidate.settings.options.insert(hasty.begin(), hasty.end());
    candidate.settings.options[members()[member].share] = "1";
    auto entrant = unless_refused([&] {
      auto outcome = holdout_.fit(candidate, blending_.anchor);
      if (hasty.empty()) adopt(outcome.found, options);
      HeldOut& held_out = outcome.held_out.value();
      held_out.keep_folded();
      EmbeddingErrors errors = embedding_errors(held_out);
      const double squares = weighted_mean(error_products(errors, errors), held_out.weights());
      return std::optional(Entrant{member, options, std::move(held_out), std::move(errors), squares});
    });
    if (entrant && std::isfinite(entrant->squares)) return entrant;
    results_[member].note = "not tried: it cannot be fitted to these rows in this memory";
    return std::nullopt;
  }

  std::optional<Entrant> best_variant(std::size_t member) {
    std::optional<Entrant> best;
    for (const Options& variant : members()[member].variants) {
      auto entrant = enter(member, variant, members()[member].hasty);
      if (entrant && (!best || entrant->squares < best->squares)) best = std::move(entrant);
    }
    return best;
  }

  // The first member was tuned on the task's loss too, which may be small where the squared error is not: a
  // decoder of directions takes no notice of their length.
  bool first_has_less_loss(const Entrant& first, const Entrant& leader) const {
    const std::array both{first, leader};
    const Comparison comparison(both, blending_.monitor);
    return comparison.loss_of(0) < comparison.loss_of(1);
  }

  // `ratio` is its squared error over the best, and `share` what a blend would give it.
  static bool is_hopeful(const Member& member, double ratio, double share) {
    return member.dear ? ratio <= 1.05 || share >= 0.45 : ratio <= 1.4 || share >= 0.15;
  }

  std::vector<Entrant> screen() {
    std::vector<Entrant> entrants;
    for (std::size_t member = 0; member < members().size(); ++member) {
      auto entrant = members()[member].obstacle.empty() ? best_variant(member) : std::nullopt;
      if (entrant) entrants.push_back(std::move(*entrant));
    }
    if (entrants.empty() || entrants.front().member != 0) return {};
    const auto shares = shares_among(entrants).best(entrants.front().held_out.weights());
    const Entrant& leader = *std::ranges::min_element(entrants, {}, &Entrant::squares);
    const double least = leader.squares;
    std::vector<Entrant> hopeful;
    for (std::size_t k = 0; k < entrants.size(); ++k) {
      const double ratio = entrants[k].squares / least;
      if (is_hopeful(members()[entrants[k].member], ratio, shares[k]) ||
          (k == 0 && first_has_less_loss(entrants[0], leader))) {
        hopeful.push_back(entrants[k]);
        continue;
      }
      results_[entrants[k].member].note =
          least > 0 ? concat("dropped early, with ", spell(ratio, ratio < 2 ? 3 : 2),
                             " times the best squared error")
                    : "dropped early, since another makes no error";
    }
    return hopeful;
  }

  BlendChoice choose(std::span<const Entrant> entrants) {
    const Comparison comparison(entrants, blending_.monitor);
    const std::vector<double> shares = comparison.shares();
    Options options;
    for (std::size_t k = 0; k < entrants.size(); ++k) {
      MemberResult& result = results_[entrants[k].member];
      result = {.name = result.name, .share = shares[k], .loss = comparison.loss_of(k)};
      if (shares[k] == 0) continue;
      options.insert(entrants[k].options.begin(), entrants[k].options.end());
      options[members()[entrants[k].member].share] = spell(shares[k], 3);
    }
    HeldOut held_out = comparison.held_out();
    if (entrants.size() > 1) held_out.method += ", allowing for the choice";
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
