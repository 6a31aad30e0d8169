#include <mutex>

#include <bary/algebra/machine.hpp>
#include <bary/model/parts.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

struct Ticket {
  double key;
  std::size_t example;
  std::size_t part;

  bool operator<(const Ticket& other) const {
    return std::tie(other.key, example, part) < std::tie(key, other.example, other.part);
  }
};

void keep_best(std::vector<Ticket>& tickets, std::size_t most) {
  if (tickets.size() <= most) return;
  std::nth_element(tickets.begin(), tickets.begin() + static_cast<std::ptrdiff_t>(most), tickets.end());
  tickets.resize(most);
}

// Priority sampling: the largest keys priority / u, with u uniform. The order of the threads does not matter.
std::vector<Ticket> draw(const Problem& problem, std::size_t most, std::uint64_t seed) {
  std::vector<Ticket> tickets;
  std::mutex mutex;
  parallel_for(problem.size(), [&](std::size_t i) {
    const PartList list = sdk::list_parts(problem.space, problem.data.inputs[i], problem.outputs[i]);
    Random random(seed * problem.size() + i);
    std::vector<Ticket> own;
    own.reserve(list.parts.size());
    for (std::size_t k = 0; k < list.parts.size(); ++k) {
      own.push_back(
          {(list.priorities.empty() ? 1 : list.priorities[k]) / (1 - random.uniform()), i, list.parts[k]});
    }
    const std::scoped_lock lock(mutex);
    tickets.insert(tickets.end(), own.begin(), own.end());
    if (tickets.size() / 2 > most) keep_best(tickets, most);
  });
  keep_best(tickets, most);
  if (tickets.empty()) throw InputError("the examples have no parts to learn from");
  return tickets;
}

std::size_t affordable(const Problem& problem, const Ticket& any, std::size_t memory) {
  constexpr double kBytesPerNumber = 48;  // with its copies, and a share for the solver
  const Features row = features_of_parts(problem.space, problem.data, any.example, {&any.part, 1});
  const double numbers =
      std::min(budget::kPartNumbers, static_cast<double>(memory_bound(memory)) / kBytesPerNumber);
  const std::size_t each = layout_of(problem.space).folded_width() + row.values.size() / 2;
  return static_cast<std::size_t>(numbers) / each + 1;
}

}  // namespace

Parts Parts::of(const Problem& problem, const Sampling& sampling) {
  const auto [most, seed, memory] = sampling;
  const Space& space = problem.space;
  const Dataset& data = problem.data;
  if (!sdk::has_parts(space)) {
    if (most == 0 || most >= problem.size())
      return {
          .rows = data.features, .outputs = problem.outputs, .weights = data.weights, .blocks = data.blocks};
    const auto chosen = Random(seed).subset(problem.size(), most);
    return {.rows = data.features.select(chosen),
            .outputs = pick(problem.outputs, chosen),
            .weights = pick(data.weights, chosen),
            .examples = chosen,
            .blocks = data.blocks};
  }
  if (!sdk::has_part_outputs(space)) {
    throw UsageError(concat("the parts of the space '", space.name(), "' have no outputs to regress on"));
  }
  const std::size_t usual = space.folds() ? budget::kFoldedParts : budget::kWeightedParts;
  auto tickets = draw(problem, most != 0 ? most : usual, seed);
  // An embedding with gaps is stored by what is observed, which is in memory already.
  if (most == 0 && !layout_of(space).gaps)
    keep_best(tickets, affordable(problem, *std::min_element(tickets.begin(), tickets.end()), memory));

  std::vector<std::vector<std::size_t>> chosen(problem.size());
  for (const Ticket& ticket : tickets) chosen[ticket.example].push_back(ticket.part);
  std::vector<Features> features(problem.size());
  std::vector<std::vector<Array>> outputs(problem.size());
  parallel_for(problem.size(), [&](std::size_t i) {
    if (chosen[i].empty()) return;
    std::sort(chosen[i].begin(), chosen[i].end());
    features[i] = features_of_parts(space, data, i, chosen[i]);
    outputs[i] = sdk::part_outputs(space, problem.data.inputs[i], problem.outputs[i], chosen[i]);
  });
  Parts parts{stack_features(space, features), {}};
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    std::ranges::move(outputs[i], std::back_inserter(parts.outputs));
    parts.examples.resize(parts.outputs.size(), i);
  }
  parts.weights = pick(data.weights, parts.examples);
  parts.blocks = blocks_of_parts(space, data, tickets.front().example, tickets.front().part);
  return parts;
}

Parts Parts::whole(const Problem& problem, const Sampling& sampling) {
  const std::size_t most = sampling.most;
  const Space& space = problem.space;
  const bool divides = sdk::has_parts(space);
  Parts parts{.rows = problem.data.features, .outputs = {}, .starts = {0}};
  auto chosen = most == 0 ? indices(problem.size()) : Random(sampling.seed).permutation(problem.size());
  for (std::size_t k = 0; k < chosen.size() && (most == 0 || parts.starts.back() < most); ++k) {
    const std::size_t i = chosen[k];
    parts.starts.push_back(
        parts.starts.back() +
        (divides ? sdk::list_parts(space, problem.data.inputs[i], problem.outputs[i]).parts.size() : 1));
    parts.examples.resize(parts.starts.back(), i);
  }
  if (parts.starts.back() == 0) throw InputError("the examples have no parts to learn from");
  chosen.resize(parts.starts.size() - 1);
  parts.outputs = pick(problem.outputs, chosen);
  parts.weights = pick(problem.data.weights, chosen);
  parts.inputs = pick(problem.data.inputs, chosen);
  std::vector<Features> features(divides ? chosen.size() : 0);
  parallel_for(features.size(), [&](std::size_t k) {
    if (parts.count(k) > 0)
      features[k] = features_of_parts(space, problem.data, chosen[k], indices(parts.count(k)));
  });
  if (divides || most != 0)
    parts.rows = divides ? stack_features(space, features) : parts.rows.select(chosen);
  parts.blocks =
      divides ? blocks_of_parts(space, problem.data, parts.examples.front(), 0) : problem.data.blocks;
  return parts;
}

std::vector<double> Parts::row_weights() const {
  if (starts.empty() || weights.empty()) return weights;
  std::vector<double> of_rows;
  for (std::size_t i = 0; i < weights.size(); ++i) of_rows.resize(starts[i + 1], weights[i]);
  return of_rows;
}

void Parts::transform(Scale scale, const BlockWeights& block_weights) {
  const std::vector<double> of_rows = row_weights();
  TransformTask task{.rows = std::move(rows),
                     .weights = of_rows,
                     .done = std::move(transforms),
                     .blocks = blocks,
                     .scale = scale,
                     .block_weights = block_weights};
  fit_transforms(Phase::tuned, task);
  rows = std::move(task.rows);
  transforms = std::move(task.done);
}

void Parts::apply(const Transforms& fitted) {
  const std::size_t width = rows.width();
  rows = transformed(fitted, std::move(rows));
  appended += rows.width() - width;
  transforms.insert(transforms.end(), fitted.begin(), fitted.end());
}

}  // namespace bary
