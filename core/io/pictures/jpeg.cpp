#include <cstdio>
#include <memory>

#include <jpeglib.h>
// After it, for its definitions.
#include <jerror.h>

#include "codecs.hpp"

namespace bary::io {
namespace {

[[noreturn]] void fail_jpeg(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  throw InputError(concat("the JPEG data is damaged or of an unknown kind: ", message.data()));
}

// libjpeg would print its warnings, and make up whatever it cannot decode.
template <class Codec>
struct Session : Codec {
  Session() : Codec{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = fail_jpeg;
    errors.emit_message = [](j_common_ptr codec, int level) {
      // Cameras that write sound pictures earn these.
      constexpr std::array kHarmless{JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_ADOBE_XFORM,
                                     JWRN_NOT_SEQUENTIAL};
      if (level < 0 && std::ranges::count(kHarmless, codec->err->msg_code) == 0) fail_jpeg(codec);
    };
  }
  Session(const Session&) = delete;
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Codec*>(this))); }

  jpeg_error_mgr errors{};
};

// With 512 bytes or more at hand, libjpeg-turbo takes a quick path that passes over bad codes.
boolean give_few_bytes(j_decompress_ptr codec) {
  auto& rest = *static_cast<std::string_view*>(codec->client_data);
  if (rest.empty()) ERREXIT(codec, JERR_INPUT_EOF);
  codec->src->next_input_byte = reinterpret_cast<const JOCTET*>(rest.data());
  codec->src->bytes_in_buffer = std::min<std::size_t>(rest.size(), 256);
  rest.remove_prefix(codec->src->bytes_in_buffer);
  return TRUE;
}

}  // namespace

Raster read_jpeg(std::string_view bytes, std::size_t most_samples) {
  Session<jpeg_decompress_struct> codec;
  jpeg_create_decompress(&codec);
  jpeg_mem_src(&codec, reinterpret_cast<const unsigned char*>(bytes.data()), 1);
  std::string_view rest = bytes.substr(1);
  codec.client_data = &rest;
  codec.src->fill_input_buffer = give_few_bytes;
  jpeg_read_header(&codec, TRUE);
  const Shape shape =
      admitted({codec.image_height, codec.image_width, codec.num_components == 1 ? 1U : 3U}, most_samples);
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
  raster.lossy = true;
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
    JSAMPROW row = picture.row(codec.next_scanline);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(buffer, std::free);
  return {reinterpret_cast<const char*>(buffer), size};
}

}  // namespace bary::io
