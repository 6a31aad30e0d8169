// Packs bytes as gzip, piece by piece.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace bary {

// The result holds no name and no time, so the same bytes give the same file.
class GzipPacker {
 public:
  GzipPacker();
  GzipPacker(const GzipPacker&) = delete;
  ~GzipPacker();

  // The packed bytes that are ready, which may be none.
  std::string pack(std::string_view bytes);
  // The rest of them.
  std::string finish();

 private:
  std::string drain(int flush);

  std::unique_ptr<z_stream_s> stream_;
};

}  // namespace bary
