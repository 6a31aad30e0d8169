#include <array>
#include <new>

#include <zlib.h>

#include <bary/data/gzip.hpp>

namespace bary {

GzipPacker::GzipPacker() : stream_(std::make_unique<z_stream>()) {
  constexpr int kGzipWindow = MAX_WBITS + 16;  // the 16 asks for gzip's header
  constexpr int kMemoryLevel = 8;              // zlib's default
  const int status = deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                                  Z_DEFAULT_STRATEGY);
  if (status != Z_OK) throw std::bad_alloc();
}

GzipPacker::~GzipPacker() { deflateEnd(stream_.get()); }

std::string GzipPacker::pack(std::string_view bytes) {
  constexpr std::size_t kAtOnce = 1 << 30;  // zlib counts in 32 bits
  std::string packed;
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kAtOnce);
    stream_->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
    stream_->avail_in = piece.size();
    packed += drain(Z_NO_FLUSH);
    bytes.remove_prefix(piece.size());
  }
  return packed;
}

std::string GzipPacker::finish() { return drain(Z_FINISH); }

std::string GzipPacker::drain(int flush) {
  std::string packed;
  std::array<char, 1 << 16> chunk{};
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream_->avail_out = chunk.size();
    deflate(stream_.get(), flush);
    packed.append(chunk.data(), chunk.size() - stream_->avail_out);
  } while (stream_->avail_out == 0);
  return packed;
}

}  // namespace bary
