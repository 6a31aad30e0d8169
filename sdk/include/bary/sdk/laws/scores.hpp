// The laws of scores and marginals. The rivals of a sample are those with the same input.
#pragma once

#include <bary/sdk/laws/subject.hpp>

namespace bary::sdk::laws {

// Random scores for one sample: the shared ones, and then a block for each part.
struct Scored {
  Scored(const Subject& subject, std::size_t sample) : space(subject.space), input(subject.inputs[sample]) {
    const std::size_t parts =
        has_parts(space) ? list_parts(space, input, subject.outputs[sample]).parts.size() : 1;
    Random random(subject.options.seed + sample);
    scores.resize(widths.shared + parts * widths.block);
    for (double& score : scores) score = 0.5 * random.normal();
  }

  const double* block(std::size_t part) const { return &scores.at(widths.shared + part * widths.block); }
  // F(z)
  double of(const Array& z) const {
    double sum = 0;
    for (const Term& term : joint_terms(space, input, z))
      sum += term.value * (term.part == kShared ? scores.data() : block(term.part))[term.column];
    return sum;
  }
  Decoded best(Mode mode, const Array& truth, std::size_t wanted = 1) const {
    const auto pull = [&](std::size_t, auto parts, double* out) {
      for (const std::size_t part : parts) out = std::copy_n(block(part), widths.block, out);
    };
    return search(space, {1, widths.block, {&input, 1}, pull, wanted}, scores, mode, {&truth, 1}).front();
  }
  // `means` is laid out as the scores are.
  double log_partition(std::span<double> means) const {
    const std::span all(scores);
    return expect(space, input, all.subspan(widths.shared), all.first(widths.shared),
                  {means.subspan(widths.shared), means.first(widths.shared)});
  }

  const Instance& space;
  const Cells& input;
  Widths widths = score_widths(space).value_or(Widths());
  std::vector<double> scores;
};

inline void searches_beat_brute_force(const Subject& subject) {
  constexpr std::array kModes{"plain", "margin", "slack"};
  std::vector modes{Mode::plain, Mode::margin};
  if (!subject.space.traits().declines_slack) modes.push_back(Mode::slack);
  for (const std::size_t t : subject.smallest_first(subject.options.trials)) {
    const Scored scored(subject, t);
    const Array& truth = subject.outputs[t];
    const double truth_score = scored.of(truth);
    for (const Mode mode : modes) {
      const auto objective = [&](const Array& z) {
        return Goal{mode}.objective(scored.of(z), truth_score, subject.loss(z, truth));
      };
      const Decoded found = scored.best(mode, truth);
      const auto what = concat("the objective of the ", kModes.at(static_cast<std::size_t>(mode)),
                               " search against ", subject.show(t));
      subject.require_close(found.objective, objective(found.output), 1, what);
      for (std::size_t i = 0; i < subject.outputs.size() && found.verdict == Verdict::exact; ++i) {
        if (subject.inputs[i] == scored.input)
          subject.require_close(found.objective, std::max(found.objective, objective(subject.outputs[i])), 1,
                                what);
      }
    }
  }
}

inline void runners_up_score_the_next_best(const Subject& subject) {
  constexpr std::size_t kWanted = 4;
  for (const std::size_t t : subject.smallest_first(subject.options.trials)) {
    const Scored scored(subject, t);
    require_best_first(subject, scored.best(Mode::plain, {}, kWanted), kWanted, t, -1,
                       [&](const Array& z) { return scored.of(z); });
  }
}

// The means of the joint features are the gradient of log Z.
inline void marginals_are_the_gradient(const Subject& subject) {
  constexpr double kStep = 1e-4;
  for (const std::size_t t : subject.smallest_first(4)) {
    Scored scored(subject, t);
    std::vector<double> means(scored.scores.size());
    std::vector<double> unused(means.size());
    scored.log_partition(means);
    for (const std::size_t k : Random(t).subset(means.size(), 100)) {
      const auto at = [&, centre = scored.scores[k]](double step) {
        scored.scores[k] = centre + step;
        return scored.log_partition(unused);
      };
      const double slope = (at(kStep) - at(-kStep)) / (2 * kStep);
      subject.require_close(means[k], slope, 100,
                            concat("the mean of joint feature ", k, " for ", subject.show(t)));
      at(0);
    }
  }
}

}  // namespace bary::sdk::laws
