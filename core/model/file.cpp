#include <zlib.h>

#include <bary/data/files.hpp>
#include <bary/model/file.hpp>
#include <bary/model/format_one.hpp>
#include <bary/model/serialize.hpp>

namespace bary {
namespace {

// As in PNG, the high byte and the line ends show a file that was sent as text.
constexpr std::string_view kMagic =
    "\x89"
    "BARY\r\n\x1a";

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

constexpr std::size_t kHeadSize = kMagic.size() + 16;

ModelRecord read_record(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw Error("it is not a bary model");
  if (bytes.size() < kHeadSize) throw Error("it is truncated");
  ByteReader head(bytes.substr(kMagic.size()));
  const auto format = head.read<std::uint32_t>();
  const auto length = head.read<std::size_t>();
  if (format > kModelFormat) {
    throw Error(concat("it has format version ", format, ", and this bary reads up to version ", kModelFormat,
                       "; upgrade bary"));
  }
  const std::string_view payload = bytes.substr(kHeadSize);
  if (payload.size() < length) throw Error(concat("it is truncated by ", length - payload.size(), " bytes"));
  if (format == 0 || payload.size() > length || head.read<std::uint32_t>() != checksum(payload)) {
    throw Error("it is damaged: its checksum does not match");
  }
  return format == 1 ? read_format_one(payload) : from_bytes<ModelRecord>(payload);
}

// A space trusts the outputs that it is given, so those from a file must be ones that it can write and read.
// One that comes back within rounding is kept as it was saved.
void vet(std::vector<Array>& outputs, const Space& space) {
  const auto near = [](double a, double b) {
    return std::isnan(b) ? std::isnan(a)
                         : std::abs(a - b) <= (b == std::floor(b) ? 0 : 1e-9 * (1 + std::abs(b)));
  };
  std::vector<Array> again;
  try {
    again = space.read({}, space.write({}, outputs));
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& cause) {
    throw Error(concat("an output that the model holds is damaged: ", cause.what()));
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].shape() != again[i].shape() || !std::ranges::equal(outputs[i], again[i], near))
      outputs[i] = std::move(again[i]);
  }
}

Model restore(ModelRecord record, const Registry& registry, const Monitor& monitor) {
  Space space = registry.restore(record.space, {monitor, record.space.seed});
  if (!sdk::has_parts(space)) vet(record.outputs, space);
  return {std::move(space), std::move(record)};
}

}  // namespace

// The head is written over its place, so that a large payload need not move.
std::string encode_model(const Model& model) {
  ByteWriter writer;
  writer.raw(std::string(kHeadSize, '\0').data(), kHeadSize);
  Writer(writer).write(model.record());
  std::string bytes = writer.take();
  const std::string_view payload = std::string_view(bytes).substr(kHeadSize);
  ByteWriter head;
  head.raw(kMagic.data(), kMagic.size());
  head(kModelFormat, payload.size(), checksum(payload));
  bytes.replace(0, kHeadSize, head.take());
  return bytes;
}

Model decode_model(std::string_view bytes, const Registry& registry, const Monitor& monitor) {
  return restore(read_record(bytes), registry, monitor);
}

void save_model(const Model& model, const std::filesystem::path& path) {
  replace_file(path, encode_model(model));
}

ModelRecord load_record(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path, kMagic);
  try {
    return read_record(bytes);
  } catch (const Error& cause) {
    throw Error(concat("cannot load ", path.string(), ": ", cause.what()));
  }
}

Model load_model(const std::filesystem::path& path, const Registry& registry, const Monitor& monitor) {
  return restore(load_record(path), registry, monitor);
}

}  // namespace bary
