#include <boost/algorithm/string/replace.hpp>

#include <bary/io/arrays.hpp>
#include <bary/io/table_reader.hpp>
#include <bary/io/text_pieces.hpp>

#include "formats.hpp"

namespace bary::io {

class TableReader::Pieces {
 public:
  virtual ~Pieces() = default;
  // Without rows at the end.
  virtual Table next() = 0;
  virtual double share_read(const Input& input) const { return input.share_read(); }
};

namespace {

// A mapped file gives views of its own pages where it can, which are released with the rows.
class ArrayPieces final : public TableReader::Pieces {
 public:
  ArrayPieces(Input& input, Format format, std::size_t piece_bytes)
      : input_(input), source_{input.name(), input.extension(), ""}, format_(format), mapped_(input.map()) {
    constexpr std::size_t kLongestHeader = 1 << 17;
    if (!mapped_) fill(kLongestHeader);
    const std::string_view bytes = mapped_ ? *mapped_ : source_.bytes;
    layout_ = format == Format::npy ? npy_layout(source_, bytes) : idx_layout(source_, bytes);
    if (layout_.columns() > kMostColumns) throw source_.error(too_many_columns());
    const bool whole = piece_bytes == kWholeFile || (layout_.column_major && !mapped_);
    step_ = whole ? layout_.rows()
                  : piece_bytes / (layout_.columns() * std::max<std::size_t>(layout_.item_size, 4)) + 1;
    if (mapped_) layout_.require_size(source_, bytes.size() - layout_.offset);
    source_.bytes.erase(0, layout_.offset);
  }

  Table next() override {
    const std::size_t count = std::min(step_, layout_.rows() - done_);
    Table table{source_.name, format_};
    if (count > 0) mapped_ ? from_map(count, table) : from_input(count, table);
    done_ += count;
    return table;
  }

  double share_read(const Input& /*input*/) const override {
    return static_cast<double>(done_) / static_cast<double>(layout_.rows());
  }

 private:
  void fill(std::size_t size) {
    while (source_.bytes.size() < size && !input_.ended())
      input_.read(source_.bytes,
                  size == kWholeFile ? size : std::min<std::size_t>(size - source_.bytes.size(), 1 << 26));
  }

  void from_map(std::size_t count, Table& table) const {
    const std::string_view data = mapped_->substr(layout_.offset);
    const std::string_view used =
        layout_.column_major ? data : data.substr(done_ * layout_.row_bytes(), count * layout_.row_bytes());
    const std::shared_ptr<const void> pages(
        used.data(), [used, mapped = mapped_](const void* /*start*/) { release_pages(used); });
    if (const auto view = layout_.view(used, count)) {
      table.numbers = Rows(*view, pages);
    } else {
      convert(data, done_, count, table);
    }
  }

  void from_input(std::size_t count, Table& table) {
    const std::size_t size = count * layout_.row_bytes();
    const bool last = done_ + count == layout_.rows();
    fill(last ? kWholeFile : size);
    if (last || source_.bytes.size() < size)
      layout_.require_size(source_, done_ * layout_.row_bytes() + source_.bytes.size());
    convert(source_.bytes, 0, count, table);
    source_.bytes = source_.bytes.substr(size);
  }

  void convert(std::string_view data, std::size_t first, std::size_t count, Table& table) const {
    if (!layout_.holds_text()) {
      table.numbers = layout_.convert(data, first, count);
      return;
    }
    const auto texts = std::make_shared<const std::vector<std::string>>(layout_.texts(data, first, count));
    Matrix<double> numbers(count, layout_.columns());
    std::ranges::transform(*texts, numbers.span().begin(), to_number);
    table.numbers = std::move(numbers);
    table.spellings = [texts, width = layout_.columns()](std::size_t row, std::vector<std::string>& cells) {
      cells.assign(&(*texts)[row * width], &(*texts)[row * width] + width);
    };
  }

  Input& input_;
  Source source_;
  Format format_;
  std::shared_ptr<const std::string_view> mapped_;
  ArrayLayout layout_;
  std::size_t step_ = 0;
  std::size_t done_ = 0;
};

class LinePieces final : public TableReader::Pieces {
 public:
  LinePieces(Input& input, TableOptions options, std::size_t piece_bytes, Monitor monitor)
      : text_(input, piece_bytes), options_(std::move(options)), monitor_(std::move(monitor)) {}

  Table next() override {
    while (text_.extend()) {
      Source source = text_.source();
      if (!begun_) format_ = detect(source.extension);
      Table table = format_ == Format::arff     ? arff(source)
                    : format_ == Format::libsvm ? libsvm(source)
                                                : delimited(source);
      if (table.size() == 0) continue;
      for (std::size_t& line : table.lines) line += source.lines_before;
      begun_ = true;
      return table;
    }
    return {};
  }

 private:
  Format detect(const std::string& extension) const {
    if (options_.format != Format::automatic) return options_.format;
    if (extension == ".arff" || looks_like_arff(text_.text())) return Format::arff;
    if (extension == ".libsvm" || extension == ".svm") return Format::libsvm;
    if (!looks_like_libsvm(text_.text())) return Format::csv;
    // A time of day in a table passes for an entry of LIBSVM.
    const bool named_table = extension == ".csv" || extension == ".tsv";
    return named_table && text_.text().find_first_of(",;|\t") != std::string_view::npos ? Format::csv
                                                                                        : Format::libsvm;
  }

  std::string take_all() { return text_.take(text_.text().size()); }

  Table libsvm(const Source& source) { return read_libsvm(source, take_all()); }

  // Each piece is read below a copy of the header.
  Table arff(Source& source) {
    if (arff_header_.empty()) {
      const std::size_t length = arff_header_length(text_.text());
      if (length == 0 && !text_.is_last()) return {};
      arff_header_ = text_.take(length);
      source = text_.source();
    }
    source.lines_before -= std::count(arff_header_.begin(), arff_header_.end(), '\n');
    return read_arff(source, arff_header_ + take_all(), monitor_);
  }

  Table delimited(const Source& source) {
    const std::string_view text = text_.text();
    if (options_.format == Format::ratings && text.find("::") < text.find_first_of(",;\t")) {
      std::string tabbed =
          boost::replace_all_copy(take_all(), "::", "\t");  // as MovieLens separates its cells
      return delimited_.read(source, tabbed, true, [&](std::size_t /*length*/) { return std::move(tabbed); });
    }
    return delimited_.read(source, text, text_.is_last(),
                           [&](std::size_t length) { return text_.take(length); });
  }

  TextPieces text_;
  TableOptions options_;
  Monitor monitor_;
  Format format_ = Format::automatic;
  bool begun_ = false;
  std::string arff_header_;
  DelimitedReader delimited_{options_, monitor_};
};

}  // namespace

TableReader::TableReader(const std::filesystem::path& path, TableOptions options, std::size_t piece_bytes,
                         Monitor monitor)
    : input_(path) {
  const auto is = [&](Format format, bool looks_like_it) {
    return options.format == format || (options.format == Format::automatic && looks_like_it);
  };
  const bool npy = is(Format::npy, looks_like_npy(input_.magic()) || input_.extension() == ".npy");
  if (npy || is(Format::idx, looks_like_idx(input_.magic()))) {
    pieces_ = std::make_unique<ArrayPieces>(input_, npy ? Format::npy : Format::idx, piece_bytes);
  } else {
    pieces_ = std::make_unique<LinePieces>(input_, std::move(options), piece_bytes, std::move(monitor));
  }
}

TableReader::~TableReader() = default;

std::optional<Table> TableReader::next() {
  Table table = pieces_->next();
  table.rows_before = std::exchange(rows_, rows_ + table.size());
  if (rows_ == 0) throw InputError(input_.name() + ": there are no rows of data");
  return table.size() > 0 ? std::optional(std::move(table)) : std::nullopt;
}

double TableReader::share_read() const { return pieces_->share_read(input_); }

Table read_table(const std::filesystem::path& path, const TableOptions& options, const Monitor& monitor) {
  return TableReader(path, options, kWholeFile, monitor).next().value_or(Table());
}

}  // namespace bary::io
