#include <unistd.h>

#include <bary/io/columns/spill.hpp>
#include <bary/model/serialize.hpp>

namespace bary::io {

Memo Spill::rewind() {
  next_ = 0;
  return [this](const SavedEncoder& saved, const std::function<EncodedBlocks()>& make) {
    if (saved.encoder().plugin().costly == 0) return make();
    if (next_ < calls_.size()) return read(calls_[next_++]);
    EncodedBlocks blocks = make();
    calls_.push_back(write(blocks));
    ++next_;
    return blocks;
  };
}

std::vector<Spill::Kept> Spill::write(const EncodedBlocks& blocks) {
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  if (!file_.is_open()) {
    std::string name = folder / "bary-XXXXXX";
    if (const int descriptor = mkstemp(name.data()); descriptor >= 0) {
      file_.open(name, std::ios::in | std::ios::out | std::ios::binary);
      unlink(name.c_str());
      close(descriptor);
    }
  }
  std::vector<Kept> kept;
  file_.seekp(static_cast<std::streamoff>(end_));
  for (const auto& [block, rows, maker] : blocks) {
    const std::string bytes = to_bytes(rows);
    file_.write(bytes.data(), std::ssize(bytes));
    kept.push_back({block, end_, bytes.size()});
    end_ += bytes.size();
  }
  if (file_.flush()) return kept;
  throw Error(
      concat("cannot keep the encoded rows in ", folder.string(), "; set TMPDIR to a folder with room"));
}

EncodedBlocks Spill::read(const std::vector<Kept>& kept) {
  EncodedBlocks blocks;
  for (const auto& [block, offset, size] : kept) {
    std::string bytes(size, '\0');
    if (!file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
      throw Error("cannot read the encoded rows back from their temporary file");
    blocks.push_back({block, from_bytes<Rows>(bytes)});
  }
  return blocks;
}

}  // namespace bary::io
