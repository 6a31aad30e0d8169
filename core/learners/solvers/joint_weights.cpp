#include <bit>
#include <utility>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/learners/solvers/joint_weights.hpp>

namespace bary {

JointWeights::JointWeights(const Design& design, Widths widths, double eta)
    : design_(design),
      widths_(widths),
      padded_((widths.block + kLanes - 1) / kLanes * kLanes),
      eta_(eta),
      slots_(design.sparse() ? design.width() : 0) {
  if (design.sparse() && widths.block >= kAll) {
    throw Error(
        concat("sparse rows can have ", kAll - 1, " scores each, and this space needs ", widths.block));
  }
  if (!design.sparse()) allocate(dense_column(widths.block));
  for (auto& layer : shared_) layer.resize(widths.shared);
}

std::uint32_t JointWeights::allocate(std::size_t count) {
  const std::size_t first = values_[kIterate].size();
  if (first + count > INT32_MAX) throw Error("the model would have more than 2^31 weights");
  for (auto& layer : values_) layer.resize(first + count);
  return first;
}

std::size_t JointWeights::slot_for(std::uint32_t feature, std::size_t column) {
  Slots& slots = slots_[feature];
  if (slots.count == kAll) return slots.first + column;
  for (std::size_t k = 0; k < slots.count; ++k) {
    if (slots.columns[k] == column) return slots.first + k;
  }
  if (slots.count == 0 && feature < kCommon) {
    slots = {allocate(padded_), kAll};
    return slots.first + column;
  }
  if (slots.count == 0) slots.first = allocate(kFew);
  if (slots.count < kFew) {
    slots.columns[slots.count] = column;
    return slots.first + slots.count++;
  }
  const Slots few = std::exchange(slots, {allocate(padded_), kAll});
  for (auto& layer : values_) {
    for (std::size_t k = 0; k < kFew; ++k)
      layer[slots.first + few.columns[k]] = std::exchange(layer[few.first + k], 0);
  }
  return slots.first + column;
}

template <class Visit>
void JointWeights::for_each(std::size_t feature, Layer layer, Visit&& visit) const {
  const Slots& slots = slots_[feature];
  const float* values = values_[layer].data() + slots.first;
  if (slots.count == kAll) {
    for (std::size_t column = 0, end = widths_.block; column < end; ++column) visit(column, values[column]);
  } else {
    for (std::size_t k = 0; k < slots.count; ++k) visit(slots.columns[k], values[k]);
  }
}

double JointWeights::at(const Term& place, Layer layer) const {
  if (place.part == kShared) return shared_[layer][place.column];
  const float* values = values_[layer].data();
  if (!design_.sparse()) return design_.dot(place.part, values + dense_column(place.column));
  double sum = 0;
  for (const auto& [feature, x] : design_.entries(place.part)) {
    const Slots& slots = slots_[feature];
    if (slots.count == kAll) {
      sum += x * values[slots.first + place.column];
      continue;
    }
    for (std::size_t k = 0; k < slots.count; ++k)
      sum += slots.columns[k] == place.column ? x * values[slots.first + k] : 0;
  }
  return sum;
}

double JointWeights::at(std::span<const Term> terms, Layer layer) const {
  double sum = 0;
  for (const Term& term : terms) sum += term.value * at(term, layer);
  return sum;
}

// A row's time goes into waiting for its slots, and then for their weights. So both are asked for rows ahead.
// GCC drops the call of a function that only prefetches, unless it is inlined first.
template <class RowAt>
[[gnu::always_inline]] inline void JointWeights::prefetch(std::size_t k, std::size_t count, RowAt row_at,
                                                          Layer layer) const {
  constexpr std::size_t kAhead = 2;
  constexpr std::size_t kLine = 16;  // weights
  const float* const values = values_[layer].data();
  const std::size_t last = std::min<std::size_t>(padded_, 3 * kLine) - 1;
  for (std::size_t next = k == 0 ? 0 : k + 2 * kAhead; next < count && next <= k + 2 * kAhead; ++next) {
    for (const Design::Entry entry : design_.entries(row_at(next)))
      __builtin_prefetch(&slots_[entry.feature]);
  }
  for (std::size_t next = k == 0 ? 0 : k + kAhead; next < count && next <= k + kAhead; ++next) {
    for (const Design::Entry entry : design_.entries(row_at(next))) {
      const Slots& slots = slots_[entry.feature];
      const std::size_t reach = std::min<std::size_t>(slots.count, last);
      for (const std::size_t at : {std::size_t{0}, reach / 2, reach})
        __builtin_prefetch(values + slots.first + at);
    }
  }
}

void JointWeights::add_sparse_block(std::size_t row, Layer layer, float* __restrict sums) const {
  using Lanes [[gnu::vector_size(kLanes * sizeof(float)), gnu::aligned(alignof(float)), gnu::may_alias]] =
      float;
  const float* const values = values_[layer].data();
  const std::size_t padded = padded_;
  for (const auto [feature, x] : design_.entries(row)) {
    const Slots& slots = slots_[feature];
    const float* const own = values + slots.first;
    if (slots.count == kAll) {
      for (std::size_t c = 0; c < padded; c += kLanes)
        *reinterpret_cast<Lanes*>(sums + c) += x * *reinterpret_cast<const Lanes*>(own + c);
    } else {
      for (std::size_t k = 0; k < slots.count; ++k) sums[slots.columns[k]] += x * own[k];
    }
  }
}

// A sparse row's time goes into finding its weights, so a narrow block costs little more than one score.
std::vector<double> JointWeights::at_each(std::span<const Term> places, Layer layer) const {
  constexpr std::size_t kNarrow = 48;
  std::vector<double> scores(places.size());
  std::array<float, kNarrow> block{};
  std::vector<std::size_t> rows;
  for (const Term& place : places) {
    const bool by_block = design_.sparse() && widths_.block <= kNarrow && place.part != kShared;
    if (by_block && (rows.empty() || rows.back() != place.part)) rows.push_back(place.part);
  }
  std::size_t p = 0;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    prefetch(
        k, rows.size(), [&](std::size_t next) { return rows[next]; }, layer);
    block.fill(0);
    add_sparse_block(rows[k], layer, block.data());
    for (; p < places.size() && places[p].part == rows[k]; ++p) scores[p] = block[places[p].column];
  }
  for (; p < places.size(); ++p) scores[p] = at(places[p], layer);
  return scores;
}

// Pair by pair would be quadratic in an example's length, so the terms of each column are summed first.
std::vector<double> JointWeights::inners(std::span<const Term> terms, std::span<const Term> places) const {
  std::vector<double> products(places.size());
  const auto is_shared = [](const Term& term) { return term.part == kShared; };
  const std::span own_terms(terms.begin(), std::ranges::find_if(terms, is_shared));
  const std::span own_places(places.begin(), std::ranges::find_if(places, is_shared));
  // factor · value, for each term and place in the same column. Both lists are of one part.
  const auto match = [&](std::span<const Term> some, std::span<const Term> others, double factor) {
    auto place = others.begin();
    for (const Term& term : some) {
      while (place != others.end() && place->column < term.column) ++place;
      if (place != others.end() && place->column == term.column)
        products[&*place - places.data()] += factor * term.value;
    }
  };
  match(terms.subspan(own_terms.size()), places.subspan(own_places.size()), eta_ * eta_);
  if (own_terms.empty() || own_places.empty()) return products;
  if (own_terms.front().part == own_terms.back().part && own_places.front().part == own_places.back().part) {
    match(own_terms, own_places, design_.inner(own_terms.front().part, own_places.front().part));
  } else if (design_.sparse()) {
    sparse_inners(own_terms, own_places, products);
  } else {
    dense_inners(own_terms, own_places, products);
  }
  return products;
}

// The sum is a hash table by feature and column, at most a quarter full. Most searches in it find nothing.
void JointWeights::sparse_inners(std::span<const Term> terms, std::span<const Term> places,
                                 std::span<double> products) const {
  struct Cell {
    std::uint64_t key = 0;  // 0 if it is free
    double sum = 0;
  };
  std::size_t entries = 1;
  for (const Term& term : terms) entries += design_.entries(term.part).size();
  std::vector<Cell> table(std::bit_ceil(4 * entries));
  const int shift = 64 - std::countr_zero(table.size());
  const auto key_of = [](const Term& term, Design::Entry entry) {
    return std::uint64_t{term.column + 1} << 32 | entry.feature;
  };
  const auto find = [&](std::uint64_t key) -> Cell& {
    std::size_t at = key * 0x9e3779b97f4a7c15 >> shift;
    while (table[at].key != 0 && table[at].key != key) at = (at + 1) & (table.size() - 1);
    return table[at];
  };
  for (const Term& term : terms) {
    for (const Design::Entry entry : design_.entries(term.part)) {
      Cell& cell = find(key_of(term, entry));
      cell = {key_of(term, entry), cell.sum + term.value * entry.value};
    }
  }
  for (std::size_t p = 0; p < places.size(); ++p) {
    for (const Design::Entry entry : design_.entries(places[p].part))
      products[p] += entry.value * find(key_of(places[p], entry)).sum;
  }
}

void JointWeights::dense_inners(std::span<const Term> terms, std::span<const Term> places,
                                std::span<double> products) const {
  std::vector<std::vector<float>> sums(widths_.block);
  for (const Term& term : terms) {
    sums[term.column].resize(design_.width());
    design_.add(term.part, term.value, sums[term.column].data());
  }
  for (std::size_t p = 0; p < places.size(); ++p) {
    const std::vector<float>& sum = sums[places[p].column];
    if (!sum.empty()) products[p] = design_.dot(places[p].part, sum.data());
  }
}

void JointWeights::add(const Term& term, double step, Layer layer) {
  step *= term.value;
  if (term.part == kShared) {
    shared_[layer][term.column] += eta_ * eta_ * step;
  } else if (!design_.sparse()) {
    design_.add(term.part, step, &values_[layer][dense_column(term.column)]);
  } else {
    for (const auto& [feature, x] : design_.entries(term.part)) {
      const std::size_t slot = slot_for(feature, term.column);
      values_[layer][slot] += static_cast<float>(step) * x;
    }
  }
}

std::vector<double> JointWeights::blocks(std::size_t first_row, std::size_t count, Layer layer) const {
  const std::size_t width = widths_.block;
  std::vector<float> scores(count * width + kLanes);
  if (!design_.sparse() && count == 1) {
    for (std::size_t c = 0; c < width; ++c)
      scores[c] = design_.dot(first_row, &values_[layer][dense_column(c)]);
  } else if (!design_.sparse()) {
    const View<const float> columns{values_[layer].data() + dense_column(0), width, design_.width()};
    multiply(design_.dense().slice(first_row, count), Op::plain, columns, Op::transposed,
             View<float>{scores.data(), count, width});
  }
  for (std::size_t i = 0; i < count && design_.sparse(); ++i) {
    prefetch(
        i, count, [&](std::size_t k) { return first_row + k; }, layer);
    add_sparse_block(first_row + i, layer, &scores[i * width]);
  }
  return {scores.begin(), scores.end() - kLanes};
}

double JointWeights::square(Layer layer) const {
  return as_row(values_[layer]).cast<double>().squaredNorm() +
         as_row(shared_[layer]).squaredNorm() / (eta_ * eta_);
}

void JointWeights::blend(double keep, double take) {
  auto mean = as_row(values_[kMean]);
  mean = static_cast<float>(keep) * mean + static_cast<float>(take) * as_row(values_[kIterate]);
  as_row(shared_[kMean]) = keep * as_row(shared_[kMean]) + take * as_row(shared_[kIterate]);
}

SparseMatrix JointWeights::by_feature(Layer layer) const {
  SparseMatrix weights(widths_.block);
  const auto keep = [&](std::size_t column, float weight) {
    if (weight != 0) weights.add(column, weight);
  };
  for (std::size_t feature = 0; feature < design_.width(); ++feature) {
    if (design_.sparse()) for_each(feature, layer, keep);
    for (std::size_t c = 0; c < widths_.block && !design_.sparse(); ++c)
      keep(c, values_[layer][dense_column(c) + feature]);
    weights.end_row();
  }
  return weights;
}

}  // namespace bary
