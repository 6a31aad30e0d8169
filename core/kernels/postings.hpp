// Sparse centres, listed by feature. A feature that many of them have is set apart, since a matrix product
// does thirty steps in the time that a list takes for one. So an embedding or a common n-gram stands in a
// sparse row at no more cost than in a dense one.
#pragma once

#include <bary/data/ranks.hpp>
#include <bary/data/rows.hpp>

namespace bary {

template <class T>
class Postings {
 public:
  // A feature that is not common, by its list, with the value that some row has.
  struct Entry {
    std::uint32_t list;
    T value;
  };
  // What a row has beside its common features.
  struct Remainder {
    std::vector<Entry> listed;
    double squares = 0;  // these two count the features that no centre has, too
    double magnitudes = 0;
  };

  explicit Postings(const Rows& centres);

  std::size_t common() const { return common_; }
  // Writes the common features that the row stores.
  Remainder split(const Rows& rows, std::size_t i, std::span<double> common) const;
  // Over the features that both have: out[c − first] += factor · x · centre_c.
  void add_products(std::span<const Entry> row, T factor, std::size_t first, std::span<T> out) const;
  // Likewise with |x − c| − |x| − |c|.
  void add_overlaps(std::span<const Entry> row, std::size_t first, std::span<T> out) const;

 private:
  struct Posting {
    std::uint32_t centre;
    T value;
  };
  static constexpr std::uint32_t kRare = UINT32_MAX;

  // Those of the centres from `first` on.
  std::span<const Posting> postings(std::uint32_t list, std::size_t first) const;

  Ranks ranks_;
  std::size_t common_ = 0;
  std::vector<std::uint32_t> places_;  // by rank: among the common features, or kRare
  std::vector<std::size_t> starts_;    // by rank
  std::vector<Posting> postings_;
};

}  // namespace bary
