#include <bit>
#include <cstring>
#include <numeric>

#include <Eigen/Core>
#include <boost/locale/encoding_utf.hpp>

#include <bary/algebra/machine.hpp>
#include <bary/io/formats/arrays.hpp>

namespace bary::io {
namespace {

// How far each flattened column lies from the start of its row, in items.
std::vector<std::size_t> column_offsets(const std::vector<std::size_t>& shape, bool column_major) {
  std::vector<std::size_t> offsets{0};
  std::size_t stride = shape[0];
  for (std::size_t axis = 1; axis < shape.size(); stride *= shape[axis++]) {
    std::vector<std::size_t> finer;
    for (const std::size_t offset : offsets) {
      for (std::size_t k = 0; k < shape[axis]; ++k)
        finer.push_back(column_major ? offset + k * stride : finer.size());
    }
    offsets = std::move(finer);
  }
  return offsets;
}

template <class Item>
Rows convert_as(const ArrayLayout& layout, std::string_view data, std::size_t first_row, std::size_t rows) {
  using T = std::conditional_t<sizeof(Item) <= 2 || std::is_same_v<Item, float>, float, double>;
  const auto offsets = column_offsets(layout.shape, layout.column_major);
  const bool by_columns = layout.column_major;
  const bool reversed = layout.big_endian;
  Matrix<T> matrix(rows, offsets.size());
  parallel_pieces(rows, 4096, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      const char* const row = &data[(first_row + i) * (by_columns ? 1 : offsets.size()) * sizeof(Item)];
      T* const out = matrix.row(i).data();
      for (std::size_t j = 0, width = offsets.size(); j < width; ++j) {
        std::array<char, sizeof(Item)> bytes{};
        std::memcpy(bytes.data(), row + (by_columns ? offsets[j] : j) * sizeof(Item), sizeof(Item));
        if (reversed) std::reverse(bytes.begin(), bytes.end());
        out[j] = static_cast<T>(std::bit_cast<Item>(bytes));
      }
    }
  });
  return matrix;
}

using Convert = Rows (*)(const ArrayLayout&, std::string_view, std::size_t, std::size_t);

// Null for an unknown type.
Convert converter_for(const ArrayLayout& layout) {
  constexpr std::array<std::pair<std::string_view, Convert>, 13> kTypes{
      {{"b1", convert_as<std::uint8_t>},
       {"u1", convert_as<std::uint8_t>},
       {"u2", convert_as<std::uint16_t>},
       {"u4", convert_as<std::uint32_t>},
       {"u8", convert_as<std::uint64_t>},
       {"i1", convert_as<std::int8_t>},
       {"i2", convert_as<std::int16_t>},
       {"i4", convert_as<std::int32_t>},
       {"i8", convert_as<std::int64_t>},
       {"f2", convert_as<Eigen::half>},
       {"f4", convert_as<float>},
       {"f8", convert_as<double>},
       {sizeof(long double) == 16 ? "f16" : "", convert_as<long double>}}};
  for (const auto& [name, routine] : kTypes) {
    if (name == concat(layout.kind, layout.item_size)) return routine;
  }
  return nullptr;
}

double bytes_of(const ArrayLayout& layout) {
  auto bytes = static_cast<double>(layout.item_size);
  for (const std::size_t extent : layout.shape) bytes *= static_cast<double>(extent);
  return bytes;
}

ArrayLayout checked(const Source& source, ArrayLayout layout) {
  if (layout.shape.empty()) layout.shape = {1};
  if (bytes_of(layout) == 0) throw source.error("the array is empty");
  if (!(bytes_of(layout) < 0x1p53))
    throw source.error(concat("its header promises ", bytes_of(layout), " bytes of data"));
  if (layout.holds_text() || converter_for(layout) != nullptr) return layout;
  throw source.error(
      concat("the type ", layout.kind, layout.item_size, " is not read; save the array as float64"));
}

// The text after 'key': in a Python dictionary, up to and without the first of `ends`.
std::string_view field(std::string_view header, std::string_view key, std::string_view ends) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) return {};
  const std::string_view rest = trim(header.substr(colon + 1));
  return rest.substr(0, rest.find_first_of(ends, 1));
}

std::size_t unsigned_at(std::string_view bytes, std::size_t offset, std::size_t size, bool big_endian) {
  std::size_t value = 0;
  for (std::size_t k = 0; k < size; ++k) {
    value = value << 8 | static_cast<unsigned char>(bytes[offset + (big_endian ? k : size - 1 - k)]);
  }
  return value;
}

constexpr std::string_view kIdxCodes = "\x08\x09\x0b\x0c\x0d\x0e";

}  // namespace

std::size_t ArrayLayout::columns() const {
  return std::accumulate(shape.begin() + 1, shape.end(), std::size_t{1}, std::multiplies());
}

void ArrayLayout::require_size(const Source& source, std::size_t data_bytes) const {
  if (data_bytes == rows() * row_bytes()) return;
  throw source.error(
      concat("its header promises ", bytes_of(*this), " bytes of data, and there are ", data_bytes));
}

Rows ArrayLayout::convert(std::string_view data, std::size_t first, std::size_t count) const {
  return converter_for(*this)(*this, data, first, count);
}

std::vector<std::string> ArrayLayout::texts(std::string_view data, std::size_t first,
                                            std::size_t count) const {
  const auto offsets = column_offsets(shape, column_major);
  const std::size_t unit = kind == 'U' ? 4 : 1;
  std::vector<std::string> cells;
  for (std::size_t i = first; i < first + count; ++i) {
    for (const std::size_t offset : offsets) {
      const std::size_t start = (offset + i * (column_major ? 1 : offsets.size())) * item_size;
      if (!holds_text()) {
        const std::size_t whole = unsigned_at(data, start, item_size, big_endian);
        cells.push_back(kind == 'u' ? concat(whole) : concat(static_cast<std::int64_t>(whole)));
        continue;
      }
      std::u32string codes;
      for (std::size_t at = start; at < start + item_size; at += unit)
        codes += static_cast<char32_t>(unsigned_at(data, at, unit, big_endian));
      codes.resize(std::min(codes.size(), codes.find(U'\0')));
      const std::string text = unit == 1 ? std::string(data.substr(start, codes.size()))
                                         : boost::locale::conv::utf_to_utf<char>(codes);
      cells.emplace_back(trim(text));
    }
  }
  return cells;
}

std::optional<Rows::Storage> ArrayLayout::view(std::string_view data, std::size_t count) const {
  const bool aligned = reinterpret_cast<std::uintptr_t>(data.data()) % item_size == 0;
  if (kind != 'f' || (item_size != 4 && item_size != 8) || big_endian || column_major || !aligned)
    return std::nullopt;
  if (item_size == 4) return View<const float>{reinterpret_cast<const float*>(data.data()), count, columns()};
  return View<const double>{reinterpret_cast<const double*>(data.data()), count, columns()};
}

bool looks_like_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

bool looks_like_idx(std::string_view bytes) {
  return bytes.size() >= 8 && bytes[0] == 0 && bytes[1] == 0 &&
         kIdxCodes.find(bytes[2]) != std::string::npos && bytes[3] > 0;
}

ArrayLayout npy_layout(const Source& source, std::string_view bytes) {
  if (!looks_like_npy(bytes) || bytes.size() < 12) throw source.error("this is not a .npy file");
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  const std::size_t length = unsigned_at(bytes, 8, start - 8, false);
  if (length > bytes.size() - start) throw source.error("its header is truncated");
  const std::string_view header = bytes.substr(start, length);

  const std::string_view type = field(header, "descr", "'\"");  // as '<f8
  const double size = type.size() > 3 ? parse_number(type.substr(3)) : kNaN;
  if (type.starts_with('[')) throw source.error("the array has named fields; save a plain one, or CSV");
  if (type.size() > 2 && type[2] == 'O')
    throw source.error(
        "the array holds pickled objects, which are never loaded; save it with astype(float) or astype(str)");
  if (!(size >= 1 && size <= 1 << 24) || std::string_view("buifSU").find(type[2]) == std::string::npos) {
    throw source.error("the array holds neither real numbers nor text; save it as float64, or as CSV");
  }
  const std::string_view extents = field(header, "shape", ")");
  if (!extents.starts_with('(')) throw source.error("its header has no shape");
  std::vector<std::size_t> shape;
  for (const auto extent : split(extents, "(,L")) {
    const double value = parse_number(extent);
    if (!(value >= 0 && value < 0x1p53)) throw source.error("its header has a damaged shape");
    shape.push_back(static_cast<std::size_t>(value));
  }
  const bool column_major = field(header, "fortran_order", ",}").starts_with("True");
  return checked(source, {shape, type[2], static_cast<std::size_t>(size) * (type[2] == 'U' ? 4 : 1),
                          type[1] == '>', column_major, start + length});
}

ArrayLayout idx_layout(const Source& source, std::string_view bytes) {
  if (!looks_like_idx(bytes)) throw source.error("this is not an IDX file");
  const std::size_t start = 4 + 4 * static_cast<std::size_t>(bytes[3]);
  if (bytes.size() < start) throw source.error("its header is truncated");
  std::vector<std::size_t> shape;
  for (std::size_t offset = 4; offset < start; offset += 4)
    shape.push_back(unsigned_at(bytes, offset, 4, true));
  const std::size_t type = kIdxCodes.find(bytes[2]);
  constexpr std::string_view kKinds = "uiiiff";
  constexpr std::array<std::size_t, 6> kSizes{1, 1, 2, 4, 4, 8};
  return checked(source, {shape, kKinds[type], kSizes.at(type), true, false, start});
}

StoredArray read_npy(const Source& source) {
  const ArrayLayout layout = npy_layout(source, source.bytes);
  if (layout.holds_text()) throw source.error("the array holds text, and numbers are expected");
  const auto data = std::string_view(source.bytes).substr(layout.offset);
  layout.require_size(source, data.size());
  return {layout.shape, layout.convert(data, 0, layout.rows())};
}

}  // namespace bary::io
