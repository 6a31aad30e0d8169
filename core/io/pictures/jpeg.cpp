#include <cstdio>
#include <memory>

#include <jpeglib.h>
// After it, for its definitions.
#include <jerror.h>

#include "codecs.hpp"

namespace bary::io {
namespace {

[[noreturn]] void fail(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  throw InputError(concat("the JPEG data is damaged or of an unknown kind: ", message.data()));
}

// libjpeg would print its warnings, and fill the rest of a truncated picture with grey.
template <class Codec>
struct Session : Codec {
  Session() : Codec{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = fail;
    errors.emit_message = [](j_common_ptr codec, int /*level*/) {
      if (codec->err->msg_code == JWRN_JPEG_EOF || codec->err->msg_code == JWRN_HIT_MARKER) fail(codec);
    };
  }
  Session(const Session&) = delete;
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Codec*>(this))); }

  jpeg_error_mgr errors{};
};

}  // namespace

Raster read_jpeg(std::string_view bytes) {
  Session<jpeg_decompress_struct> codec;
  jpeg_create_decompress(&codec);
  jpeg_mem_src(&codec, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&codec, TRUE);
  const Shape shape = admitted({codec.image_height, codec.image_width, codec.num_components == 1 ? 1U : 3U});
  const bool inks = codec.num_components == 4;
  codec.out_color_space = inks ? JCS_CMYK : shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_start_decompress(&codec);
  // It grows as lines arrive, so that a header alone claims no memory.
  Packed packed{shape, 1, ""};
  std::vector<JSAMPLE> line(shape.columns * codec.output_components);
  while (codec.output_scanline < codec.output_height) {
    JSAMPROW row = line.data();
    jpeg_read_scanlines(&codec, &row, 1);
    // Adobe stores what each ink leaves white.
    for (std::size_t k = 0; k < packed.line() && inks; ++k)
      line[k] = (line[k / 3 * 4 + k % 3] * line[k / 3 * 4 + 3] + 127) / 255;
    packed.bytes.append(reinterpret_cast<const char*>(row), packed.line());
  }
  Raster raster = Raster::unpack(packed, 255);
  raster.orientation = exif_orientation(bytes);
  return raster;
}

std::string write_jpeg(Packed& picture) {
  constexpr int kQuality = 95;
  unsigned char* buffer = nullptr;
  unsigned long size = 0;
  Session<jpeg_compress_struct> codec;
  jpeg_create_compress(&codec);
  jpeg_mem_dest(&codec, &buffer, &size);
  codec.image_height = picture.shape.rows;
  codec.image_width = picture.shape.columns;
  codec.input_components = picture.shape.channels;
  codec.in_color_space = picture.shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, kQuality, TRUE);
  jpeg_start_compress(&codec, TRUE);
  while (codec.next_scanline < codec.image_height) {
    auto* row = reinterpret_cast<JSAMPROW>(&picture.bytes[codec.next_scanline * picture.line()]);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(buffer, std::free);
  return {reinterpret_cast<const char*>(buffer), size};
}

}  // namespace bary::io
