#include <bary/model/problem.hpp>
#include <bary/sdk/structure.hpp>

namespace bary {
namespace {

Cells one_row_of(CellsView cells, std::size_t row) {
  const Shape shape{1, cells.shape().columns, cells.shape().channels};
  Cells one;
  for (std::size_t k = row * shape.size(); k < (row + 1) * shape.size(); ++k) {
    if (cells.has_text()) {
      one.add(cells.text(k), cells.numbers()[k]);
    } else {
      one.add(cells.numbers()[k]);
    }
  }
  one.reshape(shape);
  return one;
}

// A space can name only the example that it refuses. The row at fault is the first that it refuses alone in
// the same words.
std::string place_of_refusal(const Space& space, const Dataset& data, std::size_t example,
                             std::string_view refusal) {
  const std::size_t rows = data.targets[example].shape().rows;
  if (!data.locate_row || data.inputs.empty() || data.inputs[example].shape().rows != rows)
    return data.where(example);
  for (std::size_t row = 0; row < rows; ++row) {
    const Cells input = one_row_of(data.inputs[example], row);
    const Cells target = one_row_of(data.targets[example], row);
    try {
      space.read({&input, 1}, {&target, 1});
    } catch (const Error& fault) {
      if (fault.what() == refusal) return data.locate_row(example, row);
    }
  }
  return data.where(example);
}

}  // namespace

void observe(Space& space, const Dataset& data) {
  data.validate();
  if (data.targets.empty()) throw InputError("there are no examples with targets to learn from");
  if (sdk::has_parts(space) && data.inputs.empty()) {
    throw InputError(concat("the space '", space.name(), "' takes inputs, not rows of features"));
  }
  Cells names;
  for (const std::string& name : data.target_names) names.add(name);
  data.blame([&] { space.observe(names, data.inputs, data.targets); });
}

Problem Problem::pose(const Space& settings, Dataset data) {
  data.drop_weightless();
  Space space = settings.fresh();
  observe(space, data);
  space.freeze();
  auto outputs = read_outputs(space, data);
  return {std::move(space), std::move(data), std::move(outputs)};
}

std::vector<Array> read_outputs(const Space& space, const Dataset& data) {
  if (data.targets.size() != data.size()) throw InputError("the examples have no targets");
  try {
    return space.read(data.inputs, data.targets);
  } catch (const InputError& fault) {
    const auto example = fault.item();
    if (!example) throw;
    throw InputError(concat(place_of_refusal(space, data, *example, fault.what()), ": ", fault.what()));
  }
}

Matrix<double> embed(const Space& space, std::span<const Array> outputs) {
  Matrix<double> rows(outputs.size(), layout_of(space).folded_width());
  space.embed(outputs, rows.span());
  return rows;
}

std::size_t embedding_batch(const Space& space) {
  return budget::kBatchValues / 2 / layout_of(space).folded_width() + 1;
}

void embed_in_batches(const Space& space, std::span<const Array> outputs,
                      const std::function<void(std::size_t, In<double>)>& visit) {
  const std::size_t step = embedding_batch(space);
  for (std::size_t first = 0; first < outputs.size(); first += step) {
    Matrix<double> rows;
    try {
      rows = embed(space, outputs.subspan(first, std::min(step, outputs.size() - first)));
    } catch (const InputError& fault) {
      throw InputError(fault.what(), fault.item() ? std::optional(first + *fault.item()) : std::nullopt);
    }
    visit(first, rows);
  }
}

Observed embed_observed(const Space& space, std::span<const Array> outputs, bool zeros) {
  Observed observed(layout_of(space).folded_width());
  embed_in_batches(space, outputs, [&](std::size_t /*first*/, In<double> rows) {
    for (std::size_t i = 0; i < rows.rows; ++i) {
      for (std::size_t j = 0; j < rows.columns; ++j) {
        if (!std::isnan(rows(i, j)) && (zeros || rows(i, j) != 0)) observed.add(j, rows(i, j));
      }
      observed.end_row();
    }
  });
  return observed;
}

std::vector<double> priors_of(const Layout& layout) {
  std::vector<double> priors(layout.width, layout.prior);
  priors.resize(layout.folded_width());
  return priors;
}

}  // namespace bary
