#include <cmath>

#include <bary/kernels/postings.hpp>

namespace bary {
namespace {

std::span<const std::uint32_t> stored_indices(const Rows& rows) {
  const auto& stored = std::get<SparseView>(rows.storage());
  return stored.indices.subspan(stored.starts.front(), stored.starts.back() - stored.starts.front());
}

}  // namespace

template <class T>
Postings<T>::Postings(const Rows& centres) : ranks_(stored_indices(centres)) {
  constexpr std::size_t kCommonShare = 8;  // one centre in so many
  std::vector<std::size_t> counts(ranks_.members().size());
  for (const std::uint32_t j : stored_indices(centres)) ++counts[ranks_.rank(j)];
  starts_ = {0};
  for (const std::size_t count : counts) {
    const bool is_common = kCommonShare * count > centres.size();
    places_.push_back(is_common ? common_++ : kRare);
    starts_.push_back(starts_.back() + (is_common ? 0 : count));
  }
  postings_.resize(starts_.back());
  std::vector<std::size_t> next = starts_;
  for (std::uint32_t c = 0; c < centres.size(); ++c) {
    centres.for_each(c, [&](std::size_t j, double x) {
      const std::uint32_t rank = ranks_.rank(j);
      if (places_[rank] == kRare) postings_[next[rank]++] = {c, static_cast<T>(x)};
    });
  }
}

template <class T>
typename Postings<T>::Remainder Postings<T>::split(const Rows& rows, std::size_t i,
                                                   std::span<double> common) const {
  Remainder rest;
  rows.for_each(i, [&](std::size_t j, double x) {
    if (x == 0) return;
    if (ranks_.contains(j)) {
      const std::uint32_t rank = ranks_.rank(j);
      if (places_[rank] != kRare) {
        common[places_[rank]] = x;
        return;
      }
      rest.listed.push_back({rank, static_cast<T>(x)});
    }
    rest.squares += x * x;
    rest.magnitudes += std::abs(x);
  });
  return rest;
}

template <class T>
std::span<const typename Postings<T>::Posting> Postings<T>::postings(std::uint32_t list,
                                                                     std::size_t first) const {
  const std::span all(postings_.data() + starts_[list], postings_.data() + starts_[list + 1]);
  if (first == 0) return all;
  return {std::ranges::lower_bound(all, first, {}, &Posting::centre), all.end()};
}

template <class T>
void Postings<T>::add_products(std::span<const Entry> row, T factor, std::size_t first,
                               std::span<T> out) const {
  for (const auto [list, x] : row) {
    const T scaled = factor * x;
    for (const auto [centre, c] : postings(list, first)) out[centre - first] += scaled * c;
  }
}

template <class T>
void Postings<T>::add_overlaps(std::span<const Entry> row, std::size_t first, std::span<T> out) const {
  for (const auto [list, x] : row) {
    for (const auto [centre, c] : postings(list, first))
      out[centre - first] += std::abs(x - c) - std::abs(x) - std::abs(c);
  }
}

template class Postings<float>;
template class Postings<double>;

}  // namespace bary
