#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/items.hpp>
#include <bary/io/columns/looks.hpp>
#include <bary/io/text/base64.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

// Gathers items, and hands them on whenever there are enough.
class Batcher {
 public:
  explicit Batcher(const Items::Visit& visit) : visit_(visit) {}

  // `share` is the item's of a full batch.
  void add(std::size_t row, Cells item, double share) {
    batch_.items.push_back(std::move(item));
    batch_.rows.push_back(row);
    filled_ += share;
    if (filled_ >= 1) flush();
  }
  void flush() {
    if (!batch_.items.empty()) visit_(std::exchange(batch_, {}));
    filled_ = 0;
  }

 private:
  const Items::Visit& visit_;
  ItemBatch batch_;
  double filled_ = 0;
};

constexpr double kBatchBytes = 1 << 16;  // of text

// visit(row, text, number)
template <class Visit>
void for_each_cell(const Table& table, std::size_t position, const MissingCodes& codes, Visit visit) {
  RowCursor row(table);
  for (std::size_t i = 0; i < table.size(); ++i) {
    row.move_to(i);
    const std::string& text = row.text(position);
    if (!is_gap(text, row.number(position), codes)) visit(i, text, row.number(position));
  }
}

void batch_cells(const Table& table, std::size_t position, const MissingCodes& codes, Batcher& batcher) {
  constexpr double kBytesEach = 16;
  for_each_cell(table, position, codes, [&](std::size_t i, const std::string& text, double number) {
    Cells cell;
    cell.add(text, number);
    batcher.add(i, std::move(cell), (kBytesEach + static_cast<double>(text.size())) / kBatchBytes);
  });
}

// Each thread reads one at a time, since a photograph may take hundreds of megabytes.
void batch_pictures(const Table& table, std::size_t position, const MissingCodes& codes, Batcher& batcher) {
  constexpr double kBatchSamples = 1 << 24;
  std::vector<std::pair<std::size_t, std::string>> files;
  for_each_cell(table, position, codes, [&](std::size_t i, const std::string& text, double /*number*/) {
    files.emplace_back(i, text);
  });
  const double least_share = 1.0 / static_cast<double>(16 * threads_in_use());
  for (std::size_t first = 0; first < files.size(); first += threads_in_use()) {
    std::vector<Cells> pictures(std::min(threads_in_use(), files.size() - first));
    parallel_for(pictures.size(), [&](std::size_t k) {
      const auto& [row, cell] = files[first + k];
      try {
        pictures[k] = Cells(picture_in(table, cell, true));
      } catch (const Error& cause) {
        throw InputError(concat(table.place(row), ": ", cause.what()));
      }
    });
    for (std::size_t k = 0; k < pictures.size(); ++k) {
      const double share = std::max(static_cast<double>(pictures[k].size()) / kBatchSamples, least_share);
      batcher.add(files[first + k].first, std::move(pictures[k]), share);
    }
  }
}

}  // namespace

bool is_gap(const std::string& cell, double number, const MissingCodes& codes) {
  return codes.has(number) || codes.has(cell) || sdk::is_missing(cell) || is_no_date(cell);
}

Array picture_in(const Table& table, const std::string& cell, bool gaps) {
  if (table.names_files && !is_data_url(cell))
    return read_picture(picture_path(table, cell), Meaning::light, gaps).pixels;
  std::optional<std::string> bytes = from_base64(cell);
  if (!bytes)
    throw InputError("a picture must be the bytes of its file in base64, and never the file's name");
  return decode_picture({"the picture", "", std::move(*bytes)}, Meaning::light, gaps, {}, table.most_samples)
      .pixels;
}

std::filesystem::path picture_path(const Table& table, const std::string& cell) {
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::path beside = fs::path(table.source).parent_path() / cell;
  const bool is_listing = fs::is_directory(table.source, absent) || table.source == cell;
  return is_listing || (!fs::exists(beside, absent) && fs::exists(cell, absent)) ? fs::path(cell) : beside;
}

Items Items::of_column(const Table& table, std::size_t position, sdk::Content content,
                       const MissingCodes& codes) {
  const auto for_each_batch = [&table, position, content, codes](const Visit& visit) {
    Batcher batcher(visit);
    (content == sdk::Content::picture ? batch_pictures : batch_cells)(table, position, codes, batcher);
    batcher.flush();
  };
  return {table.title(position), table.size(), for_each_batch,
          [&table](std::size_t row) { return table.place(row); }};
}

Items Items::of_sentences(const Dataset& data, const std::vector<std::size_t>& examples) {
  constexpr double kBatchWords = 8192;
  std::vector<std::size_t> starts{0};
  for (const std::size_t i : examples) starts.push_back(starts.back() + data.inputs[i].shape().rows);
  const auto for_each_batch = [&data, examples, starts](const Visit& visit) {
    Batcher batcher(visit);
    for (std::size_t k = 0; k < examples.size(); ++k) {
      const Cells& input = data.inputs[examples[k]];
      if (input.size() == 0 || !CellsView(input).has_text() || input.text(0).starts_with('\t'))
        throw InputError(
            concat(data.where(examples[k]), ": an encoder needs words, and these tokens are features"));
      Cells words;
      for (std::size_t t = 0; t < input.shape().rows; ++t) words.add(input.text(input.shape().index(t, 0)));
      words.reshape({input.shape().rows, 1});
      batcher.add(starts[k], std::move(words), static_cast<double>(input.shape().rows) / kBatchWords);
    }
    batcher.flush();
  };
  const auto locate = [&data, examples, starts](std::size_t row) {
    return data.where(examples[std::ranges::upper_bound(starts, row) - starts.begin() - 1]);
  };
  return {"the words", starts.back(), for_each_batch, locate};
}

}  // namespace bary::io
