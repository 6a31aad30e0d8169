// Binary arrays of numbers: NumPy's .npy, and the IDX files of MNIST.
#pragma once

#include <optional>

#include <bary/data/rows.hpp>
#include <bary/io/source.hpp>

namespace bary::io {

// How a file holds its array. Every dimension but the first is flattened.
struct ArrayLayout {
  std::vector<std::size_t> shape;
  char kind = 'f';  // NumPy's: b, u, i or f, or for text S or U
  std::size_t item_size = 0;
  bool big_endian = false;
  bool column_major = false;
  std::size_t offset = 0;  // of the data in the file

  std::size_t rows() const { return shape[0]; }
  std::size_t columns() const;
  std::size_t row_bytes() const { return columns() * item_size; }
  bool holds_text() const { return kind == 'S' || kind == 'U'; }
  void require_size(const Source& source, std::size_t data_bytes) const;

  // Those rows of the data, in single precision where that loses nothing.
  Rows convert(std::string_view data, std::size_t first, std::size_t count) const;
  // Likewise, cell by cell, if it holds text or whole numbers of 8 bytes.
  std::vector<std::string> texts(std::string_view data, std::size_t first, std::size_t count) const;
  // The rows at the start of the data, if they need no conversion.
  std::optional<Rows::Storage> view(std::string_view data, std::size_t count) const;
};

// `bytes` has at least the header. Faults are those of the source.
ArrayLayout npy_layout(const Source& source, std::string_view bytes);
ArrayLayout idx_layout(const Source& source, std::string_view bytes);

struct StoredArray {
  std::vector<std::size_t> shape;
  Rows rows;
};

bool looks_like_npy(std::string_view bytes);
bool looks_like_idx(std::string_view bytes);
StoredArray read_npy(const Source& source);

}  // namespace bary::io
