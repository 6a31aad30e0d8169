// The packings that a file may have: gzip, Zstandard, xz and bzip2.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace bary::io {

bool has_packed_extension(const std::filesystem::path& path);
// Whether further bytes could make that start of a file the start of a packed one.
bool may_become_packed(std::string_view start);

// A packed file may be several, one after the other. Only zeros, with which tapes were padded, may follow.
class Unpacker {
 public:
  class Codec;
  struct Packing;

  // Null unless those first bytes of a file show a packing. It takes them.
  static std::unique_ptr<Unpacker> of(std::string_view start);
  explicit Unpacker(const Packing& packing);
  ~Unpacker();

  std::string packed;  // not yet used

  std::string_view name() const;
  bool needs_more() const { return packed.empty() && !full_; }
  bool may_end() const { return !codec_; }

  // Appends up to `most` bytes. False if the data is damaged.
  bool unpack(std::string& bytes, std::size_t most);

 private:
  const Packing& packing_;
  std::unique_ptr<Codec> codec_;  // null between the parts
  bool full_ = false;             // more may come of what was already used
};

}  // namespace bary::io
