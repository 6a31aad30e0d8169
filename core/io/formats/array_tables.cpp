// Binary arrays as tables.
#include <bary/io/formats/arrays.hpp>
#include <bary/io/formats/formats.hpp>

namespace bary::io {
namespace {

// A mapped file gives views of its own pages where it can, which are released with the rows.
class ArrayParser {
 public:
  ArrayParser(OpenFile& file, Format format, ArrayLayout (*layout_of)(const Source&, std::string_view))
      : input_(&file.input), source_{input_->name(), "", ""}, format_(format), mapped_(input_->map()) {
    constexpr std::size_t kLongestHeader = 1 << 17;
    if (!mapped_) fill(kLongestHeader);
    const std::string_view bytes = mapped_ ? *mapped_ : source_.bytes;
    layout_ = layout_of(source_, bytes);
    if (layout_.columns() > kMostColumns) throw source_.error(too_many_columns());
    const bool whole = file.piece_bytes == kWholeFile || (layout_.column_major && !mapped_);
    const std::size_t row_bytes = layout_.columns() * std::max<std::size_t>(layout_.item_size, 4);
    step_ = whole ? layout_.rows() : file.piece_bytes / row_bytes + 1;
    if (mapped_) layout_.require_size(source_, bytes.size() - layout_.offset);
    source_.bytes.erase(0, layout_.offset);
  }

  Table operator()() {
    const std::size_t count = std::min(step_, layout_.rows() - done_);
    if (count == 0) return {};
    Table table = mapped_ ? from_map(count) : from_input(count);
    table.source = source_.name;
    table.format = format_;
    table.has_lines = false;
    done_ += count;
    if (mapped_) input_->count_as_read(layout_.offset + done_ * layout_.row_bytes());
    return table;
  }

 private:
  void fill(std::size_t size) {
    constexpr std::size_t kMostAtOnce = 1 << 26;
    while (source_.bytes.size() < size && !input_->ended())
      input_->append_to(source_.bytes,
                        size == kWholeFile ? size : std::min(size - source_.bytes.size(), kMostAtOnce));
  }

  Table from_map(std::size_t count) const {
    const std::string_view data = mapped_->substr(layout_.offset);
    const std::string_view used =
        layout_.column_major ? data : data.substr(done_ * layout_.row_bytes(), count * layout_.row_bytes());
    const std::shared_ptr<const void> pages(
        used.data(), [used, mapped = mapped_](const void* /*start*/) { release_pages(used); });
    const auto view = layout_.view(used, count);
    return view ? Table{.source = "", .numbers = Rows(*view, pages)} : convert(data, done_, count);
  }

  Table from_input(std::size_t count) {
    const std::size_t size = count * layout_.row_bytes();
    const bool last = done_ + count == layout_.rows();
    fill(last ? kWholeFile : size);
    if (last || source_.bytes.size() < size)
      layout_.require_size(source_, done_ * layout_.row_bytes() + source_.bytes.size());
    Table table = convert(source_.bytes, 0, count);
    source_.bytes = source_.bytes.substr(size);
    return table;
  }

  // Whole numbers so long that a double would round them keep their digits, as they may be codes.
  Table convert(std::string_view data, std::size_t first, std::size_t count) const {
    if (!layout_.holds_text()) {
      const Rows numbers = layout_.convert(data, first, count);
      bool rounded = false;
      for (std::size_t i = 0; i < count && layout_.kind != 'f' && layout_.item_size == 8; ++i)
        numbers.for_each(i, [&](std::size_t /*j*/, double x) { rounded = rounded || std::abs(x) >= 1e15; });
      if (!rounded) return {.source = "", .numbers = numbers};
    }
    return Table::of("", std::vector(layout_.columns(), Declared::nothing),
                     layout_.texts(data, first, count));
  }

  Input* input_;
  Source source_;
  Format format_;
  std::shared_ptr<const std::string_view> mapped_;
  ArrayLayout layout_;
  std::size_t step_ = 0;
  std::size_t done_ = 0;
};

}  // namespace

const FormatEntry kNpy{
    .format = Format::npy,
    .name = "npy",
    .extensions = ".npy",
    .recognises = [](const Clues& clues) { return looks_like_npy(clues.start); },
    .binary = true,
    .open = [](OpenFile& file) -> TableParser { return ArrayParser(file, Format::npy, npy_layout); }};
const FormatEntry kIdx{
    .format = Format::idx,
    .name = "idx",
    .recognises = [](const Clues& clues) { return looks_like_idx(clues.start); },
    .binary = true,
    .open = [](OpenFile& file) -> TableParser { return ArrayParser(file, Format::idx, idx_layout); }};

}  // namespace bary::io
