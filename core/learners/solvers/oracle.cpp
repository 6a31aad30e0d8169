#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/oracle.hpp>

namespace bary {
namespace {

constexpr auto kInOrder = [](const Term& a, const Term& b) { return precedes(a, b); };

// Of sorted terms: each place once.
std::vector<Term> summed(const std::vector<Term>& terms) {
  std::vector<Term> sums;
  for (const Term& term : terms) {
    if (sums.empty() || precedes(sums.back(), term)) {
      sums.push_back(term);
    } else if ((sums.back().value += term.value) == 0) {
      sums.pop_back();
    }
  }
  return sums;
}

}  // namespace

std::vector<Term> combined(std::vector<Term> terms) {
  std::sort(terms.begin(), terms.end(), kInOrder);
  return summed(terms);
}

std::vector<Term> terms_of(const Space& space, const Parts& examples, std::size_t i, const Array& output) {
  auto terms = sdk::joint_terms(space, examples.inputs.empty() ? CellsView() : examples.inputs[i], output);
  for (Term& term : terms) {
    if (term.part == kShared) continue;
    if (term.part >= examples.count(i))
      throw sdk::plugin_fault(space.plugin(), "returned a joint feature of a part that it did not list");
    term.part += examples.starts[i];
  }
  return terms;
}

bool Plane::operator==(const Plane& other) const {
  const auto same = [](const Term& a, const Term& b) {
    return a.part == b.part && a.column == b.column && a.value == b.value;
  };
  return offset == other.offset &&
         std::equal(terms.begin(), terms.end(), other.terms.begin(), other.terms.end(), same);
}

Oracle::Oracle(const Space& space, const Parts& examples, Constraint constraint)
    : space_(space),
      examples_(examples),
      constraint_(constraint),
      width_(sdk::score_widths(space).value_or(Widths()).block),
      truths_(examples.outputs.size()),
      least_losses_(space.losses(examples.outputs, examples.outputs)) {
  parallel_for(size(), [&](std::size_t i) {
    truths_[i] = combined(terms_of(space, examples, i, examples.outputs[i]));
  });
}

std::span<const Cells> Oracle::input(std::size_t i) const {
  return examples_.inputs.empty() ? std::span<const Cells>() : std::span(&examples_.inputs[i], 1);
}

// δ and the loss of the output that the search finds with the scores times `scale`.
Plane Oracle::search(std::size_t i, const Scores& scores, Mode mode, double scale) const {
  const auto pull = [&](std::size_t /*query*/, std::span<const std::size_t> parts, double* out) {
    for (const std::size_t part : parts) {
      if (part >= examples_.count(i))
        throw sdk::plugin_fault(space_.plugin(), "pulled a part that it did not list");
      for (std::size_t c = 0; c < width_; ++c) *out++ = scale * scores.blocks[part * width_ + c];
    }
  };
  std::vector<double> scaled;
  for (std::size_t k = 0; k < scores.shared.size() && scale != 1; ++k)
    scaled.push_back(scale * scores.shared[k]);
  const std::span truth(&examples_.outputs[i], 1);
  const Array found = std::move(
      sdk::search(space_, {1, width_, input(i), pull}, scale == 1 ? scores.shared : scaled, mode, truth)[0]
          .output);
  if (found == truth[0]) return {};
  auto terms = terms_of(space_, examples_, i, found);
  for (Term& term : terms) term.value = -term.value;
  std::sort(terms.begin(), terms.end(), kInOrder);
  std::vector<Term> both(terms.size() + truths_[i].size());
  std::ranges::merge(terms, truths_[i], both.begin(), kInOrder);
  return {summed(both), space_.losses({&found, 1}, truth)[0] - least_losses_[i]};
}

// The wrong output with the least margin, if that is below 1. With the scores divided by m, the slack search
// finds one with a margin below m if there is any; so repeat it until there is none.
Plane Oracle::best_rival(std::size_t i, const Scores& scores, const JointWeights& weights,
                         Layer layer) const {
  constexpr double kRounding = 1e-6;
  Plane best = search(i, scores, Mode::plain);
  if (best.offset > 0) return {std::move(best.terms), 1};
  best = {};
  for (double least = 1; least > kRounding;) {
    Plane next = search(i, scores, Mode::slack, 1 / least);
    const double margin = weights.at(next.terms, layer);
    if (next.offset <= 0 || margin > least - kRounding) break;
    least = margin;
    best = {std::move(next.terms), 1};
  }
  return best;
}

std::vector<Plane> Oracle::planes(std::span<const std::size_t> examples, const JointWeights& weights,
                                  Layer layer, const Visit& prepare) const {
  const std::vector<double>& shared = weights.shared(layer);
  std::vector<Plane> found(examples.size());
  parallel_for(examples.size(), [&](std::size_t k) {
    const std::size_t i = examples[k];
    const Scores scores{weights.blocks(examples_.starts[i], examples_.count(i), layer), shared};
    Plane& plane = found[k];
    if (constraint_ == Constraint::unit) {
      plane = best_rival(i, scores, weights, layer);
    } else if (constraint_ == Constraint::slack) {
      plane = search(i, scores, Mode::slack);
      for (Term& term : plane.terms) term.value *= plane.offset;
      if (plane.offset <= 0) plane = {};
    } else {
      plane = search(i, scores, constraint_ == Constraint::margin ? Mode::margin : Mode::plain);
    }
    if (prepare) prepare(i, plane);
  });
  return found;
}

void Oracle::sweep(std::span<const std::size_t> order, const JointWeights& weights, Deadline deadline,
                   const Visit& visit, const Visit& prepare) const {
  const std::size_t batch = std::clamp<std::size_t>(std::max(size(), order.size()) / 100, 1, 64);
  for (std::size_t first = 0; first < order.size(); first += batch) {
    const auto examples = order.subspan(first, std::min(batch, order.size() - first));
    auto found = planes(examples, weights, kIterate, prepare);
    for (std::size_t k = 0; k < examples.size(); ++k) visit(examples[k], found[k]);
    if (deadline.has_passed()) return;
  }
}

}  // namespace bary
