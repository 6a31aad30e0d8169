// Boost.Serialization's serialize() functions and class versions, over a little-endian encoding of our own.
// Boost's archives would tie a file to the Boost that wrote it, and allocate whatever a length asks for.
#pragma once

#include <optional>

#include <boost/serialization/serialization.hpp>
#include <boost/serialization/version.hpp>

#include <bary/model/transform.hpp>
#include <bary/sdk/text.hpp>

namespace bary {

// One description of each type serves both directions; the writer never changes what it is given.
template <class Bytes>
class Archive {
 public:
  static constexpr bool kLoading = std::is_same_v<Bytes, ByteReader>;

  explicit Archive(Bytes& bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  template <class... Values>
  void write(const Values&... values) {
    static_assert(!kLoading);
    (*this)(const_cast<Values&>(values)...);
  }

  // An object that saves itself, and the one that the kind of its name loads.
  template <class Object>
  void write_kind(const Object& object) {
    write(std::string(object.kind()));
    object.save(*this);
  }
  template <class Kinds>
  auto read_kind(const Kinds& kinds) {
    std::string name;
    bytes_(name);
    const auto kind = std::ranges::find(kinds, name, [](const auto* known) { return known->name; });
    if (kind == kinds.end()) throw Error("it uses a method of a later release; upgrade bary");
    return (*kind)->load(*this);
  }

  // Writes `size`, or reads a count of items that the bytes left can hold.
  std::size_t count(std::size_t size, std::size_t item_size = 1) {
    if constexpr (kLoading) {
      return bytes_.count(item_size);
    } else {
      bytes_(size);
      return size;
    }
  }

  template <class T>
  void numbers(std::span<T> values) {
    bytes_.raw(values.data(), values.size_bytes());
  }

  template <class Enum>
  void choice(Enum& value, Enum last) {
    auto code = static_cast<std::uint8_t>(value);
    bytes_(code);
    if (code > static_cast<std::uint8_t>(last))
      throw Error("it uses a method of a later release; upgrade bary");
    if constexpr (kLoading) value = static_cast<Enum>(code);
  }

 private:
  template <class T>
  void transfer(T& value) {
    if constexpr (Number<T> || std::is_same_v<T, std::string>) {
      bytes_(value);
    } else {
      constexpr std::uint32_t kCurrent = boost::serialization::version<T>::value;
      std::uint32_t version = kCurrent;
      bytes_(version);
      if (version > kCurrent) {
        throw Error(concat("a part of it has version ", version, ", and this bary reads up to ", kCurrent));
      }
      boost::serialization::serialize_adl(*this, value, version);
    }
  }

  template <class T>
  void transfer(std::vector<T>& items) {
    const std::size_t size = count(items.size(), Number<T> ? sizeof(T) : 1);
    if constexpr (Number<T>) {
      items.resize(size);
      numbers(std::span(items));
    } else {
      for (std::size_t i = 0; i < size; ++i) transfer(kLoading ? items.emplace_back() : items[i]);
    }
  }

  template <class T>
  void transfer(std::map<std::string, T>& items) {
    auto entry = items.begin();
    for (std::size_t left = count(items.size()); left > 0; --left) {
      std::string key = kLoading ? "" : (entry++)->first;
      bytes_(key);
      transfer(items[key]);
    }
  }

  template <class T>
  void transfer(std::shared_ptr<const T>& object) {
    bary::transfer(*this, object);
  }

  template <class T>
  void transfer(std::optional<T>& item) {
    bool present = item.has_value();
    bytes_(present);
    if (present) transfer(item ? *item : item.emplace());
  }

  template <class T>
  void transfer(Matrix<T>& matrix) {
    std::size_t columns = matrix.columns();
    bytes_(columns);
    ByteReader::require(columns <= UINT32_MAX);
    const std::size_t rows = count(matrix.rows(), std::max<std::size_t>(columns * sizeof(T), 1));
    if constexpr (kLoading) matrix = Matrix<T>(rows, columns);
    numbers(matrix.span());
  }

  Bytes& bytes_;
};

template <class T>
std::string to_bytes(const T& value) {
  ByteWriter writer;
  Writer{writer}.write(value);
  return writer.take();
}

template <class T>
T from_bytes(std::string_view bytes) {
  ByteReader reader(bytes);
  T value{};
  Reader{reader}(value);
  ByteReader::require(reader.left() == 0);
  return value;
}

}  // namespace bary
