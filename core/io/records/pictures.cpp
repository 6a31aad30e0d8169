// A record with one picture, whose answer is another.
#include <bary/io/columns/items.hpp>
#include <bary/io/records/record_form.hpp>
#include <bary/io/text/base64.hpp>

namespace bary::io {
namespace {

class PictureRecords final : public RecordForm {
 public:
  explicit PictureRecords(const RecordContext& context) : context_(context) {}

  Reading read(std::span<const Value> records, const Monitor& /*monitor*/) const override {
    // The answer may be many times as large as the picture, so a limit counts it several times.
    constexpr std::size_t kGrowth = 8;
    const std::size_t most = context_.limits.samples;
    const Table rules{.source = "",
                      .names_files = context_.names_files,
                      .most_samples = most < kMostSamples ? most / kGrowth : most};
    const Value& record = records.front();
    const std::string& cell = (record.is_record() ? record.record()["picture"] : record).text("'picture'");
    return {{.inputs = {Cells(picture_in(rules, cell, false))}}};
  }

  Record write(CellsView prediction) const override {
    const Schema& schema = context_.schema;
    const std::string& extension = schema.picture.extension;
    const std::string file = entry_of(schema.form).encode(prediction, schema, "picture" + extension);
    return {{"picture", to_base64(file)}, {"format", extension.substr(1)}};
  }

  Record describe() const override {
    return {{"inputs", Value::List(1, input_field("picture", "picture", true))},
            {"example", Record{{"picture", nullptr}}}};
  }

 private:
  const RecordContext& context_;
};

}  // namespace

std::unique_ptr<RecordForm> open_picture_records(const RecordContext& context) {
  return std::make_unique<PictureRecords>(context);
}

}  // namespace bary::io
