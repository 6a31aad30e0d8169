#include <bary/algebra/machine.hpp>
#include <bary/model/problem.hpp>
#include <bary/sdk/structure.hpp>

namespace bary {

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
  Space space = settings.fresh();
  observe(space, data);
  space.freeze();
  auto outputs = read_outputs(space, data);
  return {std::move(space), std::move(data), std::move(outputs)};
}

std::vector<Array> read_outputs(const Space& space, const Dataset& data) {
  if (data.targets.size() != data.size()) throw InputError("the examples have no targets");
  return data.blame([&] { return space.read(data.inputs, data.targets); });
}

Matrix<double> embed(const Space& space, std::span<const Array> outputs) {
  const std::size_t width = space.layout().value_or(Layout()).folded_width();
  constexpr double kSurelyFits = 1 << 27;
  const double bytes = 1.0 * sizeof(double) * outputs.size() * width;
  if (bytes > kSurelyFits && 2 * bytes > static_cast<double>(available_memory())) {
    throw InputError(concat(outputs.size(), " outputs of ", width - 2, " numbers each need ",
                            spell_bytes(2 * bytes),
                            " to learn from, which is more than the memory; use fewer labels or examples"));
  }
  Matrix<double> rows(outputs.size(), width);
  space.embed(outputs, rows.span());
  return rows;
}

Observed embed_observed(const Space& space, std::span<const Array> outputs, bool zeros) {
  Observed observed(space.layout().value_or(Layout()).folded_width());
  const std::size_t step = (std::size_t{1} << 20) / observed.columns + 1;
  for (std::size_t first = 0; first < outputs.size(); first += step) {
    const Matrix<double> rows = embed(space, outputs.subspan(first, std::min(step, outputs.size() - first)));
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      for (std::size_t j = 0; j < rows.columns(); ++j) {
        if (!std::isnan(rows(i, j)) && (zeros || rows(i, j) != 0)) observed.add(j, rows(i, j));
      }
      observed.end_row();
    }
  }
  return observed;
}

std::vector<double> priors_of(const Layout& layout) {
  std::vector<double> priors(layout.width, layout.prior);
  priors.resize(layout.folded_width());
  return priors;
}

}  // namespace bary
