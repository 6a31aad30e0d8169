// A tag for each word, in the last two steps of docs/tutorial.md. -DSTEP=Tokens builds the first.
#include <bary/sdk/hashing.hpp>
#include <bary/sdk/labels.hpp>
#include <bary/space.hpp>

using namespace bary;

struct Tags {
  static constexpr sdk::About about{.name = "tagger", .summary = "a tag for each word"};
  static Traits traits() {
    return {.ragged = true, .form = Form::sequences, .input_columns = "form", .target_columns = "upos"};
  }

  void observe(CellsView target) {
    for (std::size_t t = 0; t < target.size(); ++t) seen.insert(target.text(t));
  }
  void save(ByteWriter& state) const { state(seen); }
  void merge(ByteReader& state) { seen.merge(state.read<std::set<std::string>>()); }
  void freeze() { tags = sdk::Labels::sorted(seen); }

  Array read(CellsView target) const {
    Array codes = Array::filled({target.size(), 1});
    for (std::size_t t = 0; t < codes.size(); ++t) {
      const auto code = tags.find(target.text(t));
      if (!code) throw InputError(concat("training never saw the tag '", target.text(t), "'"));
      codes[t] = static_cast<double>(*code);
    }
    return codes;
  }
  Cells write(ArrayView codes) const {
    Cells names;
    for (const double code : codes) {
      if (!(code >= 0 && code < tags.size())) throw InputError("this is no tag");  // in a damaged model
      names.add(tags.name(static_cast<std::size_t>(code)));
    }
    names.reshape({codes.size(), 1});
    return names;
  }
  static double loss(ArrayView z, ArrayView y) {
    return std::inner_product(z.begin(), z.end(), y.begin(), 0.0, std::plus(), std::not_equal_to());
  }
  static Sample sample(Random& random) {
    Sample drawn{.input = {"time", "flies", "fast"}};
    for (int t = 0; t < 3; ++t) drawn.target.add(concat("tag", random.below(3)));
    drawn.input.reshape({3, 1});
    drawn.target.reshape({3, 1});
    return drawn;
  }

  static std::size_t tag_at(ArrayView codes, std::size_t t) { return static_cast<std::size_t>(codes[t]); }

  std::set<std::string> seen;
  sdk::Labels tags;
};

struct Tokens : Tags {
  static PartList parts(CellsView input, ArrayView /*output*/) { return {indices(input.shape().rows)}; }
  static Features features(CellsView input, std::span<const std::size_t> tokens) {
    sdk::HashedRows rows;
    for (const std::size_t t : tokens) {
      const std::string word = lower_case(input.text(input.shape().index(t, 0)));
      const std::size_t stem = word.size() > 2 ? word.size() - 2 : 0;
      rows.begin_row();
      rows.add(sdk::hash_of(word));
      rows.add(sdk::hash_of(word.substr(stem)));
      rows.end_row();
    }
    return rows.take();
  }
  static std::vector<Array> part_outputs(CellsView /*input*/, ArrayView output,
                                         std::span<const std::size_t> tokens) {
    std::vector<Array> codes;
    for (const std::size_t t : tokens) codes.push_back({output[t]});
    return codes;
  }

  // For one token, [z ≠ y] = 1 − ⟨e(z), e(y)⟩, with e one-hot.
  Layout layout() const { return {.width = tags.size(), .group = tags.size()}; }
  static double embed(ArrayView y, std::span<double> phi) {
    phi[tag_at(y, 0)] = 1;
    return 0;
  }
  static Decoded decode(const sdk::Query& query) {
    const std::size_t length = query.input().shape().rows;
    const std::vector<double> rows = query.pull(indices(length));
    Decoded best{Array::filled({length, 1})};
    for (std::size_t t = 0; t < length; ++t) {
      const Folded token({&rows[t * query.width()], query.width()});
      const auto top = std::ranges::max_element(token.phi);
      best.output[t] = static_cast<double>(top - token.phi.begin());
      best.objective += token.mass - *top;
    }
    return best;
  }
};

// The path with the greatest sum of own[t][tag] and pairs[tag before][tag].
Decoded viterbi(std::vector<double> own, std::span<const double> pairs, std::size_t count) {
  const std::size_t length = own.size() / count;
  std::vector<std::size_t> best_before(own.size());
  for (std::size_t t = 1; t < length; ++t) {
    for (std::size_t tag = 0; tag < count; ++tag) {
      const auto through = [&](std::size_t before) {
        return own[(t - 1) * count + before] + pairs[before * count + tag];
      };
      best_before[t * count + tag] = std::ranges::max(indices(count), {}, through);
      own[t * count + tag] += through(best_before[t * count + tag]);
    }
  }
  const auto last = std::span(own).last(count);
  std::size_t tag = std::ranges::max_element(last) - last.begin();
  Decoded best{Array::filled({length, 1}), last[tag]};
  for (std::size_t t = length; t-- > 0;) {
    best.output[t] = static_cast<double>(tag);
    tag = best_before[t * count + tag];
  }
  return best;
}

struct Chain : Tokens {
  static Traits traits() {
    Traits traits = Tokens::traits();
    traits.learner = "ssvm";
    traits.declines_slack = true;
    return traits;
  }

  Widths widths() const { return {.block = tags.size(), .shared = tags.size() * tags.size()}; }
  std::vector<Term> joint(ArrayView z) const {
    std::vector<Term> terms;
    for (std::size_t t = 0; t < z.size(); ++t) {
      terms.push_back({t, tag_at(z, t), 1});
      if (t > 0) terms.push_back({kShared, tag_at(z, t - 1) * tags.size() + tag_at(z, t), 1});
    }
    return terms;
  }
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    std::vector<double> own = query.pull(indices(query.input().shape().rows));
    if (goal.mode == Mode::margin) {
      for (std::size_t k = 0; k < own.size(); ++k) {
        if (k % tags.size() != tag_at(goal.truth, k / tags.size())) own[k] += 1;
      }
    }
    return viterbi(std::move(own), goal.shared, tags.size());
  }
};

#ifndef STEP
#define STEP Chain
#endif
BARY_EXPORT_SPACE(STEP)
