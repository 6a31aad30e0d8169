#include <unordered_map>

#include <bary/data/rows.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

template <class T>
Rows own(Matrix<T> matrix) {
  const auto owner = std::make_shared<const Matrix<T>>(std::move(matrix));
  return Rows(owner->view(), owner);
}

SparseMatrix pick_rows(const SparseView& source, std::span<const std::size_t> chosen) {
  SparseMatrix result(source.columns);
  for (const std::size_t i : chosen) {
    for (auto k = source.starts[i]; k < source.starts[i + 1]; ++k) {
      result.add(source.indices[k], source.values[k]);
    }
    result.end_row();
  }
  return result;
}

}  // namespace

Rows::Rows(Matrix<double> matrix) : Rows(own(std::move(matrix))) {}
Rows::Rows(Matrix<float> matrix) : Rows(own(std::move(matrix))) {}

Rows::Rows(SparseMatrix matrix) {
  const auto owner = std::make_shared<const SparseMatrix>(std::move(matrix));
  storage_ = SparseView{owner->starts, owner->indices, owner->values, owner->columns};
  owner_ = owner;
}

std::size_t Rows::size() const {
  return std::visit(
      []<class Stored>(const Stored& stored) {
        if constexpr (std::is_same_v<Stored, SparseView>) {
          return stored.starts.empty() ? 0 : stored.starts.size() - 1;
        } else {
          return stored.rows;
        }
      },
      storage_);
}

std::size_t Rows::width() const {
  return std::visit([](const auto& stored) { return stored.columns; }, storage_);
}

double Rows::density() const {
  const auto* stored = std::get_if<SparseView>(&storage_);
  if (stored == nullptr || size() == 0 || width() == 0) return 1;
  return static_cast<double>(stored->starts.back() - stored->starts.front()) / static_cast<double>(size()) /
         width();
}

double Rows::at(std::size_t i, std::size_t j) const {
  const auto entry = [&]<class Stored>(const Stored& stored) -> double {
    if constexpr (std::is_same_v<Stored, SparseView>) {
      const auto own = stored.indices.subspan(stored.starts[i], stored.starts[i + 1] - stored.starts[i]);
      const auto found = std::ranges::lower_bound(own, j);
      return found != own.end() && *found == j ? stored.values[stored.starts[i] + (found - own.begin())] : 0;
    } else {
      return j < stored.columns ? stored(i, j) : 0;
    }
  };
  return std::visit(entry, storage_);
}

Rows Rows::select(std::span<const std::size_t> chosen) const {
  Rows result = std::visit([&](const auto& stored) { return Rows(pick_rows(stored, chosen)); }, storage_);
  for (const std::size_t i : chosen) result.origins_.push_back(origin(i));
  return result;
}

Rows Rows::slice(std::size_t first, std::size_t count) const {
  count = std::min(count, size() - first);
  const auto cut = [&]<class Stored>(Stored stored) {
    if constexpr (std::is_same_v<Stored, SparseView>) {
      stored.starts = stored.starts.subspan(first, count + 1);
      return Storage(stored);
    } else {
      return Storage(stored.slice(first, count));
    }
  };
  return Rows(std::visit(cut, storage_), owner_);
}

Rows Rows::owned() const { return owner_ ? *this : select(indices(size())); }

std::vector<std::size_t> positions_in(const Rows& all, const Rows& some) {
  std::unordered_map<std::size_t, std::size_t> by_origin;
  for (std::size_t i = 0; i < all.origins().size() && some.size() > 0; ++i) by_origin[all.origin(i)] = i;
  std::vector<std::size_t> positions(some.size());
  for (std::size_t k = 0; k < some.size(); ++k) {
    ByteReader::require(by_origin.empty() || by_origin.contains(some.origin(k)));
    positions[k] = by_origin.empty() ? some.origin(k) : by_origin[some.origin(k)];
  }
  return positions;
}

}  // namespace bary
