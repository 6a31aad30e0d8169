#include <algorithm>

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <bary/algebra/machine.hpp>
#include <bary/io/limits.hpp>
#include <bary/io/text/unpacker.hpp>
#include <bary/sdk/text.hpp>

namespace bary::io {

// One part of a file, in its library's hands.
class Unpacker::Codec {
 public:
  struct Step {
    std::size_t input_left;
    std::size_t room_left;
    bool ended;
    bool goes_on;  // with neither, the data is damaged
  };

  Codec() = default;
  Codec(const Codec&) = delete;
  virtual ~Codec() = default;
  virtual Step step(std::span<char> input, std::span<char> room) = 0;
};

struct Unpacker::Packing {
  std::string_view name;
  std::string_view extension;
  std::string_view magic;  // ? is any byte
  std::unique_ptr<Codec> (*open)();
};

namespace {

// Three of the libraries have zlib's names for these.
template <class Stream>
void aim(Stream& stream, std::span<char> input, std::span<char> room) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(input.data());
  stream.avail_in = input.size();
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(room.data());
  stream.avail_out = room.size();
}

class Gzip final : public Unpacker::Codec {
 public:
  Gzip() {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

  Step step(std::span<char> input, std::span<char> room) override {
    aim(stream_, input, room);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    return {stream_.avail_in, stream_.avail_out, status == Z_STREAM_END,
            status == Z_OK || status == Z_BUF_ERROR};
  }

 private:
  z_stream stream_{};
};

class Bzip2 final : public Unpacker::Codec {
 public:
  Bzip2() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2() override { BZ2_bzDecompressEnd(&stream_); }

  Step step(std::span<char> input, std::span<char> room) override {
    aim(stream_, input, room);
    const int status = BZ2_bzDecompress(&stream_);
    return {stream_.avail_in, stream_.avail_out, status == BZ_STREAM_END, status == BZ_OK};
  }

 private:
  bz_stream stream_{};
};

class Xz final : public Unpacker::Codec {
 public:
  Xz() {
    if (lzma_stream_decoder(&stream_, available_memory() / kMemoryPerUnpackedByte, 0) != LZMA_OK)
      throw std::bad_alloc();
  }
  ~Xz() override { lzma_end(&stream_); }

  Step step(std::span<char> input, std::span<char> room) override {
    aim(stream_, input, room);
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    return {stream_.avail_in, stream_.avail_out, status == LZMA_STREAM_END,
            status == LZMA_OK || status == LZMA_BUF_ERROR};
  }

 private:
  lzma_stream stream_{};
};

class Zstandard final : public Unpacker::Codec {
 public:
  Zstandard() {
    constexpr int kLongestWindow = 31;  // in bits, as `zstd --long=31` writes
    if (stream_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(stream_, ZSTD_d_windowLogMax, kLongestWindow);
  }
  ~Zstandard() override { ZSTD_freeDCtx(stream_); }

  Step step(std::span<char> input, std::span<char> room) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &out, &in);
    return {in.size - in.pos, out.size - out.pos, status == 0, ZSTD_isError(status) == 0};
  }

 private:
  ZSTD_DCtx* stream_ = ZSTD_createDCtx();
};

template <class Kind>
std::unique_ptr<Unpacker::Codec> open_codec() {
  return std::make_unique<Kind>();
}

constexpr std::array<Unpacker::Packing, 5> kPackings{
    {{"gzip", ".gz", "\x1f\x8b", open_codec<Gzip>},
     {"Zstandard", ".zst", "\x28\xb5\x2f\xfd", open_codec<Zstandard>},
     {"Zstandard", ".zstd", "P*M\x18", open_codec<Zstandard>},  // pzstd begins with a frame to skip
     {"xz", ".xz", "\3757zXZ", open_codec<Xz>},
     {"bzip2", ".bz2", "BZh?1AY", open_codec<Bzip2>}}};

// As far as both go.
bool agrees_with_magic(std::string_view start, std::string_view magic) {
  const auto same = [](char byte, char wanted) { return wanted == '?' || byte == wanted; };
  const std::size_t length = std::min(start.size(), magic.size());
  return std::ranges::equal(start.substr(0, length), magic.substr(0, length), same);
}

}  // namespace

bool has_packed_extension(const std::filesystem::path& path) {
  return std::ranges::count(kPackings, lower_case(path.extension().string()), &Unpacker::Packing::extension) >
         0;
}

bool may_become_packed(std::string_view start) {
  return std::ranges::any_of(kPackings, [&](const Unpacker::Packing& packing) {
    return start.size() < packing.magic.size() && agrees_with_magic(start, packing.magic);
  });
}

std::unique_ptr<Unpacker> Unpacker::of(std::string_view start) {
  for (const Packing& packing : kPackings) {
    if (start.size() < packing.magic.size() || !agrees_with_magic(start, packing.magic)) continue;
    auto unpacker = std::make_unique<Unpacker>(packing);
    unpacker->packed = start;
    return unpacker;
  }
  return nullptr;
}

Unpacker::Unpacker(const Packing& packing) : packing_(packing) {}
Unpacker::~Unpacker() = default;

std::string_view Unpacker::name() const { return packing_.name; }

bool Unpacker::unpack(std::string& bytes, std::size_t most) {
  if (!codec_) {
    packed.erase(0, packed.find_first_not_of('\0'));
    if (packed.empty()) return true;
    codec_ = packing_.open();
  }
  bytes.resize(bytes.size() + most);
  const Codec::Step step = codec_->step(packed, std::span(bytes).last(most));
  bytes.resize(bytes.size() - step.room_left);
  packed.erase(0, packed.size() - step.input_left);
  full_ = !step.ended && step.room_left == 0;
  if (step.ended) codec_.reset();
  return step.ended || step.goes_on;
}

}  // namespace bary::io
