#include <bary/data/feature_blocks.hpp>

namespace bary {

Rows columns_of(const Rows& rows, std::size_t first, std::size_t width, bool sparse) {
  const auto owner = std::make_shared<const Rows>(rows);
  if (const auto* dense = std::get_if<View<const double>>(&rows.storage()))
    return Rows(dense->slice_columns(first, width), owner);
  if (const auto* dense = std::get_if<View<const float>>(&rows.storage()))
    return Rows(dense->slice_columns(first, width), owner);
  SparseMatrix entries(width);
  Matrix<double> values(sparse ? 0 : rows.size(), width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows.for_each(i, [&](std::size_t j, double x) {
      if (j < first || j >= first + width) return;
      if (sparse) entries.add(j - first, x);
      if (!sparse) values(i, j - first) = x;
    });
    if (sparse) entries.end_row();
  }
  return sparse ? Rows(std::move(entries)) : Rows(std::move(values));
}

Rows plain_columns(const Rows& rows, const FeatureBlocks& blocks) {
  if (blocks.empty()) return rows;
  const FeatureBlock& first = blocks.front();
  if (first.kind != FeatureBlock::Kind::columns) return Matrix<double>(rows.size(), 0);
  return columns_of(rows, 0, first.width, first.sparse);
}

}  // namespace bary
