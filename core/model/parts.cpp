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

// The rows of an example from `first` up to `end`, or all its parts if `end` is 0.
struct Piece {
  std::size_t example;
  std::size_t first = 0;
  std::size_t end = 0;
};

std::vector<Piece> pieces_of(const Problem& problem, bool cutting) {
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < problem.size(); ++i) {
    std::size_t first = 0;
    if (cutting && sdk::has_parts(problem.space)) {
      for (const std::size_t cut : sdk::cuts_of(problem.space, problem.data.inputs[i], problem.outputs[i]))
        pieces.push_back({i, std::exchange(first, cut), cut});
    }
    pieces.push_back({i, first, first == 0 ? 0 : problem.outputs[i].shape().rows});
  }
  return pieces;
}

Cells rows_in(CellsView cells, Piece piece) {
  if (piece.end == 0) return Cells(cells);
  const std::size_t width = cells.shape().columns;
  const ArrayView numbers(cells.numbers().data() + piece.first * width, {piece.end - piece.first, width});
  if (!cells.has_text()) return Cells(numbers);
  return Cells(
      CellsView(bary_cells{numbers.raw(), cells.raw().text, cells.raw().starts + piece.first * width}));
}

std::size_t count_parts(const Problem& problem, Piece piece) {
  if (piece.end > 0) return piece.end - piece.first;
  if (!sdk::has_parts(problem.space)) return 1;
  return sdk::list_parts(problem.space, problem.data.inputs[piece.example], problem.outputs[piece.example])
      .parts.size();
}

// The pieces of one example lie together, so that the space reads it once for all their features.
Parts parts_of_pieces(const Problem& problem, const Sampling& sampling, std::vector<Piece> all) {
  struct Drawn {
    std::size_t example;
    std::vector<Piece> pieces{};
    std::vector<std::size_t> parts{};
  };
  if (sampling.most != 0) all = pick(all, Random(sampling.seed).permutation(all.size()));
  std::vector<Drawn> drawn;
  std::vector<std::size_t> positions(problem.size(), SIZE_MAX);
  std::size_t total = 0;
  for (const Piece& piece : all) {
    if (sampling.most != 0 && total >= sampling.most) break;
    if (positions[piece.example] == SIZE_MAX) {
      positions[piece.example] = drawn.size();
      drawn.push_back({piece.example});
    }
    Drawn& own = drawn[positions[piece.example]];
    const std::size_t count = count_parts(problem, piece);
    own.pieces.push_back(piece);
    std::ranges::copy(indices(count, piece.first), std::back_inserter(own.parts));
    total += count;
  }
  if (total == 0) throw InputError("the examples have no parts to learn from");

  const Dataset& data = problem.data;
  Parts parts{.rows = data.features, .outputs = {}, .starts = {0}, .blocks = data.blocks};
  for (const auto& [i, pieces, own] : drawn) {
    for (const Piece& piece : pieces) {
      parts.starts.push_back(parts.starts.back() + (piece.end > 0 ? piece.end - piece.first : own.size()));
      parts.outputs.emplace_back(rows_in(CellsView(ArrayView(problem.outputs[i])), piece).numbers());
      if (!data.inputs.empty())
        parts.inputs.push_back(piece.end > 0 ? rows_in(data.inputs[i], piece) : data.inputs[i]);
      if (!data.weights.empty()) parts.weights.push_back(data.weights[i]);
    }
    parts.examples.resize(parts.starts.back(), i);
  }
  if (!sdk::has_parts(problem.space)) {
    if (sampling.most != 0) parts.rows = parts.rows.select(parts.examples);
    return parts;
  }
  std::vector<Features> features(drawn.size());
  parallel_for(drawn.size(), [&](std::size_t k) {
    if (!drawn[k].parts.empty())
      features[k] = features_of_parts(problem.space, data, drawn[k].example, drawn[k].parts);
  });
  parts.rows = stack_features(problem.space, features);
  parts.blocks = blocks_of_parts(problem.space, data, parts.examples.front(), 0);
  return parts;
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
  return parts_of_pieces(problem, sampling, pieces_of(problem, false));
}

Parts Parts::pieces(const Problem& problem, const Sampling& sampling) {
  return parts_of_pieces(problem, sampling, pieces_of(problem, true));
}

std::size_t count_pieces(const Problem& problem) { return pieces_of(problem, true).size(); }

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
