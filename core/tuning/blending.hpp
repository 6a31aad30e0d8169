// Chooses among the members of a learner, or blends them, on the same held-out examples.
//
// A hasty round on a few rows drops the hopeless. The others are then fitted in full to all but a fold. The
// shares of their blend minimise the squared error of the embedding, and the blend is kept if it gains more
// than the noise, as merits.hpp says.
#pragma once

#include <bary/tuning/holdout.hpp>

namespace bary {

struct Blending {
  Holdout& holdout;
  Holdout::Anchor anchor;
  std::vector<Member> members;  // the first is the one that was tuned, and stays unless it is beaten
  Candidate tuned;
  Effort hasty;
  Effort full;
  Deadline deadline{};
  Monitor monitor{};
};

struct BlendChoice {
  Options options;  // of the learner
  std::vector<MemberResult> results;
  std::optional<HeldOut> held_out{};  // unless the first member was left without a rival
};

BlendChoice choose_blend(const Blending& blending);

// The first member alone, where the others cannot be tried, for that reason.
BlendChoice first_member(std::span<const Member> members, const std::string& reason);

}  // namespace bary
