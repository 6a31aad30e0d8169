#include <numeric>
#include <utility>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/linear_map.hpp>

namespace bary {

LinearMap::LinearMap(const Design& design) : design_(design), full_(design.width()) {
  if (!design.sparse()) return;
  starts_.resize(design.width() + 1);
  for (std::size_t i = 0; i < design.size(); ++i) {
    for (const Design::Entry entry : design.entries(i)) ++starts_[entry.feature + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  postings_.resize(starts_.back());
  std::vector<std::size_t> next = starts_;
  for (std::uint32_t i = 0; i < design.size(); ++i) {
    for (const auto [feature, x] : design.entries(i)) postings_[next[feature]++] = {i, x};
  }
}

LinearMap::LinearMap(const Design& design, const SparseMatrix& wanted) : LinearMap(design) {
  constexpr std::size_t kFree = 1 << 18;  // weights that cost nothing worth saving
  if (!design.sparse()) return;
  full_ = std::min(full_, (kFree + postings_.size() / 16) / std::max<std::size_t>(wanted.columns, 1));
  std::vector<std::size_t> last(wanted.columns, SIZE_MAX);  // the feature that took each column
  for (std::size_t feature = full_; feature < design.width(); ++feature) {
    for (const Posting posting : postings(feature)) {
      for (auto k = wanted.starts[posting.row]; k < wanted.starts[posting.row + 1]; ++k) {
        if (std::exchange(last[wanted.indices[k]], feature) != feature) columns_.push_back(wanted.indices[k]);
      }
    }
    if (columns_.size() > INT32_MAX) throw Error("the model would have more than 2^31 weights");
    std::sort(columns_.begin() + slots_.back(), columns_.end());
    slots_.push_back(columns_.size());
  }
}

void LinearMap::apply_row(std::size_t i, const float* weights, std::size_t width,
                          float* __restrict scores) const {
  std::fill_n(scores, width, 0);
  const float* const rare = weights + full_ * width;
  for (const auto [feature, x] : design_.entries(i)) {
    if (feature < full_) {
      const float* const own = weights + feature * width;
      for (std::size_t c = 0; c < width; ++c) scores[c] += x * own[c];
    } else {
      for (auto k = slots_[feature - full_]; k < slots_[feature - full_ + 1]; ++k)
        scores[columns_[k]] += x * rare[k];
    }
  }
}

void LinearMap::apply(std::span<const float> weights, View<float> scores) const {
  if (!design_.sparse()) {
    const View<const float> matrix{weights.data(), full_, scores.columns};
    return multiply(design_.dense(), Op::plain, matrix, Op::plain, scores);
  }
  parallel_pieces(scores.rows, 2048, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i)
      apply_row(i, weights.data(), scores.columns, scores.row(i).data());
  });
}

void LinearMap::gather_feature(std::size_t feature, In<float> values, bool squared,
                               float* __restrict sums) const {
  const std::size_t width = values.columns;
  const auto some = feature < full_ ? std::span<const std::uint32_t>() : columns_of(feature);
  float* const own = sums + (feature < full_ ? feature * width : full_ * width + slots_[feature - full_]);
  std::fill_n(own, feature < full_ ? width : some.size(), 0);
  for (std::size_t p = starts_[feature]; p < starts_[feature + 1]; ++p) {
    // Most rows miss the cache.
    const float* const ahead = values.row(postings_[std::min(p + 12, postings_.size() - 1)].row).data();
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + width - 1);
    const Posting posting = postings_[p];
    const float x = squared ? posting.value * posting.value : posting.value;
    const float* const row = values.row(posting.row).data();
    if (feature < full_) {
      for (std::size_t c = 0; c < width; ++c) own[c] += x * row[c];
    } else {
      for (std::size_t k = 0; k < some.size(); ++k) own[k] += x * row[some[k]];
    }
  }
}

void LinearMap::gather(In<float> values, std::span<float> sums, bool squared) const {
  constexpr std::size_t kRun = 256;
  if (design_.sparse()) {
    return parallel_pieces(design_.width(), kRun, [&](std::size_t first, std::size_t count) {
      for (std::size_t j = first; j < first + count; ++j) gather_feature(j, values, squared, sums.data());
    });
  }
  const View<float> matrix{sums.data(), full_, values.columns};
  if (!squared) return multiply(design_.dense(), Op::transposed, values, Op::plain, matrix);
  for (std::size_t first = 0; first < values.rows; first += kRun) {
    Matrix<float> squares(design_.dense().slice(first, kRun));
    for (float& x : squares.span()) x *= x;
    multiply(squares, Op::transposed, values.slice(first, kRun), Op::plain, matrix, 1, first > 0);
  }
}

SparseMatrix LinearMap::by_feature(std::span<const float> weights, std::size_t columns) const {
  SparseMatrix matrix(columns);
  const float* next = weights.data();
  for (std::size_t feature = 0; feature < design_.width(); ++feature) {
    const std::size_t count = feature < full_ ? columns : columns_of(feature).size();
    for (std::size_t k = 0; k < count; ++k, ++next) {
      if (*next != 0) matrix.add(feature < full_ ? k : columns_of(feature)[k], *next);
    }
    matrix.end_row();
  }
  return matrix;
}

}  // namespace bary
