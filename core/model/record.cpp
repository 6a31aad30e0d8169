#include <bary/model/record.hpp>

namespace bary {

std::string Settings::text() const {
  const std::string distance = kernel.family == Family::laplacian ? "L1 distance" : "Euclidean distance";
  const std::string of_rows =
      concat("scale ", name_of(scale), metric == Metric::none ? "" : concat(", metric ", name_of(metric)));
  if (!has_kernel) return "no kernel, " + of_rows;
  return concat(distance_only ? distance : kernel.text(), lambda ? concat(", lambda ", *lambda) : "", ", ",
                of_rows, intercept ? "" : ", no intercept");
}

Sources Sources::of(std::span<const std::size_t> examples, const Describe& describe) {
  Sources sources;
  std::unordered_map<std::size_t, std::uint32_t> seen;
  for (const std::size_t example : examples) {
    const auto [entry, fresh] = seen.emplace(example, seen.size());
    sources.of_row.push_back(entry->second);
    if (!fresh) continue;
    auto [number, name] = describe(example);
    sources.numbers.push_back(number);
    if (!name.empty()) sources.names.push_back(std::move(name));
  }
  return sources;
}

void ModelRecord::drop_kept_rows() {
  if (kept_rows.size() == 0) return;
  std::vector<std::size_t> examples;
  for (const std::size_t row : positions_in(kept_rows, predictor->rows())) {
    if (row < sources.of_row.size()) examples.push_back(sources.of_row[row]);
  }
  sources = Sources::of(examples, [this](std::size_t k) {
    return std::pair(sources.numbers[k], sources.names.empty() ? "" : sources.names[k]);
  });
  kept_rows = {};
  row_weights = {};
}

}  // namespace bary
