// An encoder as a schema holds it: a record, which is opened when the first file is read. The copies of a
// schema share it, so that a network is loaded once.
#pragma once

#include <mutex>
#include <optional>

#include <bary/loader/encoder.hpp>
#include <bary/sdk/bytes.hpp>

namespace bary::io {

class SavedEncoder {
 public:
  // It is frozen.
  explicit SavedEncoder(const Encoder& encoder) : record_(encoder.record()), opened_(encoder) {}
  explicit SavedEncoder(EncoderRecord record) : record_(std::move(record)) {}

  const EncoderRecord& record() const { return record_; }
  // As users know it: by the name of its folder, if it has one.
  const std::string& title() const { return record_.folder.empty() ? record_.name : record_.folder; }

  bool is_open() const;
  // `folder` has its files, if it needs any. Throws if the plugin refuses them or the record.
  void open(const EncoderPlugin& plugin, const std::filesystem::path& folder);
  // Once it is open.
  Encoder encoder() const;

  void save(ByteWriter& writer) const;
  static std::shared_ptr<SavedEncoder> load(ByteReader& reader);

 private:
  EncoderRecord record_;
  mutable std::mutex mutex_;
  std::optional<Encoder> opened_;
};

}  // namespace bary::io
