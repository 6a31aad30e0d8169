#include <bary/io/columns/saved_encoder.hpp>

namespace bary::io {

bool SavedEncoder::is_open() const {
  const std::scoped_lock lock(mutex_);
  return opened_.has_value();
}

void SavedEncoder::open(const EncoderPlugin& plugin, const std::filesystem::path& folder) {
  Encoder encoder(plugin, record_.content, record_.settings, folder);
  encoder.merge(record_.state);
  encoder.freeze();
  encoder.tell({}, "");  // training has heard all that
  const std::scoped_lock lock(mutex_);
  opened_ = std::move(encoder);
}

Encoder SavedEncoder::encoder() const {
  const std::scoped_lock lock(mutex_);
  if (!opened_) throw Error(concat("the encoder '", record_.name, "' has not been opened"));
  return *opened_;
}

void SavedEncoder::save(ByteWriter& writer) const {
  writer(record_.name, record_.version, static_cast<std::uint8_t>(record_.content), record_.folder,
         record_.state.version, record_.state.bytes, record_.settings.size());
  for (const auto& [name, setting] : record_.settings) writer(name, setting.value, setting.contents);
}

std::shared_ptr<SavedEncoder> SavedEncoder::load(ByteReader& reader) {
  EncoderRecord record;
  reader(record.name, record.version);
  record.content = static_cast<sdk::Content>(reader.read<std::uint8_t>());
  reader(record.folder, record.state.version, record.state.bytes);
  for (std::size_t left = reader.count(); left > 0; --left) {
    Setting& setting = record.settings[reader.read<std::string>()];
    reader(setting.value, setting.contents);
  }
  const bool spells_path = record.folder.find('/') != std::string::npos || record.folder == ".." ||
                           record.folder.find('\0') != std::string::npos;
  ByteReader::require(std::ranges::count(sdk::kContents, record.content) > 0 && !spells_path);
  return std::make_shared<SavedEncoder>(std::move(record));
}

}  // namespace bary::io
