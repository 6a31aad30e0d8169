// Shorthands for testing a space whose examples have inputs, and whose searches pull scores.
#pragma once

#include <bary/sdk/random.hpp>
#include <bary/sdk/structure.hpp>

#include "support/spaces.hpp"

namespace bary::test {

// The words of a line, `columns` to a row.
inline Cells rows_of(std::string_view line, std::size_t columns = 1) {
  Cells cells;
  for (const auto text : split(line, " ")) cells.add(text);
  cells.reshape({cells.size() / columns, columns});
  return cells;
}

inline Space observing(const std::string& name, const Options& options, const std::vector<Sample>& examples) {
  Space space = Registry().open(name, options);
  for (const Sample& example : examples) space.observe({}, {&example.input, 1}, {&example.target, 1});
  return space;
}

inline Space frozen(Space space) {
  space.freeze();
  return space;
}

inline Array output_of(const Space& space, const Sample& example) {
  return space.read({&example.input, 1}, {&example.target, 1}).front();
}

inline std::string text_of(const Space& space, const Cells& input, const Array& output) {
  const Cells cells = space.write({&input, 1}, {&output, 1}).front();
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < cells.size(); ++i) texts.push_back(cells.text(i));
  return join(texts, " ");
}

inline std::map<std::string, double> figures_of(const Space& space, const Sample& prediction,
                                                const Sample& truth) {
  const Array z = output_of(space, prediction);
  const Array y = output_of(space, truth);
  const Metrics metrics = space.metrics({&truth.input, 1}, {&z, 1}, {&y, 1});
  std::map<std::string, double> figures(metrics.begin(), metrics.end());
  figures["loss"] = space.losses({&z, 1}, {&y, 1}).front();
  return figures;
}

// The scores of one input, which start as zeros.
struct Scored {
  Scored(Space frozen_space, Cells cells)
      : space(std::move(frozen_space)),
        input(std::move(cells)),
        widths(sdk::score_widths(space).value_or(Widths())),
        blocks(sdk::list_parts(space, input, {}).parts.size() * widths.block),
        shared(widths.shared) {}

  double& at(const Term& term) {
    return term.part == kShared ? shared.at(term.column) : blocks.at(term.part * widths.block + term.column);
  }

  double score(const std::vector<Term>& terms) {
    double sum = 0;
    for (const Term& term : terms) sum += term.value * at(term);
    return sum;
  }

  sdk::Queries query() const {
    const auto pull = [this](std::size_t, std::span<const std::size_t> parts, double* out) {
      for (const std::size_t part : parts) out = std::copy_n(&blocks[part * widths.block], widths.block, out);
    };
    return {1, widths.block, {&input, 1}, pull};
  }

  Decoded search(Mode mode = Mode::plain, const Array& truth = {}) const {
    return sdk::search(space, query(), shared, mode, {&truth, 1}).front();
  }

  // `candidates` are all that the space may predict. The scores run from untrained, where all tie, to well
  // trained, where the truth nearly wins.
  void check_searches(const std::vector<Array>& candidates, const std::vector<Array>& truths,
                      std::size_t trials) {
    Random random(input.size());
    std::vector<std::vector<Term>> terms;
    terms.reserve(candidates.size());
    for (const Array& z : candidates) terms.push_back(sdk::joint_terms(space, input, z));
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const Array& truth = truths[random.below(truths.size())];
      const auto true_terms = sdk::joint_terms(space, input, truth);
      const double noise = trial == 0 ? 0 : std::array{0.03, 0.1, 0.3, 1.0}.at(trial % 4);
      for (auto* scores : {&blocks, &shared}) {
        for (double& value : *scores) value = noise * random.normal();
      }
      for (const Term& term : true_terms) at(term) += noise * (trial % 3);
      for (const Mode mode : {Mode::plain, Mode::margin, Mode::slack}) {
        if (mode == Mode::slack && space.traits().declines_slack) continue;
        const auto objective = [&, truth_score = score(true_terms)](const Array& z,
                                                                    const std::vector<Term>& own) {
          return Goal{mode}.objective(score(own), truth_score, space.losses({&z, 1}, {&truth, 1}).front());
        };
        double best = mode == Mode::plain ? -kInfinity : objective(truth, true_terms);
        for (std::size_t i = 0; i < candidates.size(); ++i)
          best = std::max(best, objective(candidates[i], terms[i]));
        const Decoded found = search(mode, truth);
        INFO("trial ", trial, ", mode ", static_cast<int>(mode), ", input ", input.shape().text());
        CHECK(found.verdict == Verdict::exact);
        CHECK(found.objective == doctest::Approx(best).epsilon(1e-9));
        CHECK(objective(found.output, sdk::joint_terms(space, input, found.output)) ==
              doctest::Approx(best).epsilon(1e-9));
      }
    }
  }

  Space space;
  Cells input;
  Widths widths;
  std::vector<double> blocks;
  std::vector<double> shared;
};

// Shards merge to the same state in any order. A truncated state is refused, and with any byte changed it is
// refused or gives a space that searches without a crash.
inline void check_state(const std::string& name, const std::vector<Sample>& examples) {
  const sdk::State sound = observing(name, {}, examples).save();
  Space merged = observing(name, {}, {});
  merged.merge(observing(name, {}, {}).save());
  for (std::size_t i = examples.size(); i-- > 0;) merged.merge(observing(name, {}, {examples[i]}).save());
  CHECK(merged.save().bytes == sound.bytes);

  const Registry registry;
  const auto use = [&](const std::string& bytes) {
    Space space = registry.open(name, {});
    space.merge({sound.version, bytes});
    const Scored scored(frozen(space), examples[0].input);
    text_of(space, scored.input, scored.search(Mode::margin, output_of(space, examples[0])).output);
  };
  use(sound.bytes);
  for (std::size_t i = 0; i < sound.bytes.size(); ++i) {
    CHECK_FAILS_WITH(use(sound.bytes.substr(0, i)), "damaged");
    for (const char byte : {'\x00', '\x01', '\x02', '\xff'})
      error_of([&] { use(std::string(sound.bytes).replace(i, 1, 1, byte)); });
  }
}

}  // namespace bary::test
