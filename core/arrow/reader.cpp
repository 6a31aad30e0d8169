// The module that reads Parquet and Arrow, a piece at a time.
#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <unistd.h>

#include <bary/algebra/machine.hpp>
#include <bary/io/formats/formats.hpp>

#include "columns.hpp"

namespace bary::io {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

// The index of such a file is at its end, so a pipe or a packed file is read whole first.
std::shared_ptr<arrow::io::RandomAccessFile> open_bytes(Input& input) {
  if (const auto descriptor = input.plain_file())
    return value_in(arrow::io::ReadableFile::Open(dup(*descriptor)));
  std::string bytes;
  input.append_to(bytes, kWholeFile);
  return std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes)));
}

class ColumnarFile {
 public:
  ColumnarFile(OpenFile& file, Format format) : file_(file), format_(format) {}

  Table next() {
    try {
      if (!read_) format_ == Format::parquet ? open_parquet() : open_arrow();
      return next_piece();
    } catch (const InputError& fault) {
      throw InputError(
          concat(file_.input.name(), ": cannot be read as ", name_of(format_), ": ", fault.what()));
    }
  }

 private:
  std::int64_t rows_of_piece(int columns) const {
    if (file_.piece_bytes == kWholeFile) return INT64_MAX;
    return static_cast<std::int64_t>(file_.piece_bytes / (sizeof(double) * std::max(columns, 1))) + 1;
  }

  void open_parquet() {
    constexpr std::int64_t kMostRowsAtOnce = 1 << 16;
    parquet::ReaderProperties pages;
    pages.enable_buffered_stream();
    pages.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    require_ok(builder.Open(open_bytes(file_.input), pages));
    const int columns = builder.raw_reader()->metadata()->num_columns();
    parquet::ArrowReaderProperties properties;
    properties.set_pre_buffer(false);  // which would keep all that was read
    properties.set_batch_size(std::min(rows_of_piece(columns), kMostRowsAtOnce));
    const std::shared_ptr<parquet::arrow::FileReader> reader =
        value_in(builder.properties(properties)->Build());
    const std::shared_ptr<arrow::RecordBatchReader> batches = value_in(reader->GetRecordBatchReader());
    read_ = [reader, batches] { return value_in(batches->Next()); };
  }

  void open_arrow() {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    const bool is_stream = file_.input.magic().starts_with('\xff');
    const auto bytes = open_bytes(file_.input);
    if (is_stream) {
      require_ok(bytes->Seek(0));
      read_ = [batches = value_in(arrow::ipc::RecordBatchStreamReader::Open(bytes, options))] {
        return value_in(batches->Next());
      };
      return;
    }
    read_ = [reader = value_in(arrow::ipc::RecordBatchFileReader::Open(bytes, options)), next = 0]() mutable {
      return next < reader->num_record_batches() ? value_in(reader->ReadRecordBatch(next++)) : nullptr;
    };
  }

  // False at the end.
  bool fill() {
    while (!rest_ || rest_->num_rows() == 0) {
      file_.monitor.stop_if_cancelled();
      rest_ = read_();
      if (!rest_) return false;
      require_ok(rest_->ValidateFull());
    }
    return true;
  }

  // A few bytes of such a file can stand for billions of cells.
  void require_room(std::int64_t rows) const {
    const double bytes = 1.0 * sizeof(double) * static_cast<double>(rows) * rest_->num_columns();
    if (bytes <= limit_) return;
    throw InputError(concat("it unpacks to more than ", spell_bytes(limit_),
                            ", a quarter of the memory, which is the limit for what is read whole"));
  }

  Table next_piece() {
    arrow::RecordBatchVector batches;
    std::int64_t rows = 0;
    while (fill() && rows < rows_of_piece(rest_->num_columns())) {
      const std::int64_t count = std::min(rest_->num_rows(), rows_of_piece(rest_->num_columns()) - rows);
      rows += count;
      require_room(rows);
      batches.push_back(rest_->Slice(0, count));
      rest_ = rest_->Slice(count);
    }
    if (rows == 0) return {};
    auto columns = columns_of(*value_in(arrow::Table::FromRecordBatches(batches)), lengths_);
    batches.clear();
    Table table{.source = file_.input.name(), .format = format_, .has_lines = false};
    fill_table(table, std::move(columns), rows);
    return table;
  }

  OpenFile& file_;
  Format format_;
  double limit_ = static_cast<double>(available_memory()) / kMemoryPerUnpackedByte;
  std::function<Batch()> read_;  // null at the end
  Batch rest_;                   // of the last that was read
  VectorLengths lengths_ = lengths_among(file_.expected.names);
};

}  // namespace
}  // namespace bary::io

extern "C" void bary_arrow_entry(bary::io::OpenFile& file, bary::io::Format format,
                                 bary::io::TableParser& parser) {
  parser = [columnar = std::make_shared<bary::io::ColumnarFile>(file, format)] { return columnar->next(); };
}
