// A record with the rows of one group: the documents of a query, or the tokens of a sequence.
#include <bary/io/forms/tables.hpp>
#include <bary/io/records/rows.hpp>

namespace bary::io {
namespace {

class GroupRecords final : public RecordForm {
 public:
  explicit GroupRecords(const RecordContext& context) : context_(context), reader_(context) {}

  Reading read(std::span<const Value> records, const Monitor& monitor) const override {
    const Value& record = records.front();
    const Value* given = record.is_record() ? record.record().find("rows") : &record;
    if (given == nullptr) {
      throw InputError(
          "a record must list the rows of one group as 'rows'; a file with a row on each line needs "
          "--output-format csv");
    }
    const Value::List& rows = given->list("'rows'");
    if (rows.empty()) throw InputError("'rows' is empty");
    if (rows.size() > context_.limits.rows)
      throw LimitError(concat("there are more rows than the limit, ", context_.limits.rows));
    return {as_one_group(reader_.read(rows, monitor))};
  }

  Record write(CellsView prediction) const override {
    const std::size_t each = prediction.size() / prediction.shape().rows;
    Value::List rows;
    for (std::size_t first = 0; first < prediction.size(); first += each)
      rows.emplace_back(context_.fields_of(prediction, first, each));
    return {{"rows", std::move(rows)}};
  }

  Record describe() const override {
    Record rows = input_field("rows", "list", true);
    rows.add("inputs", reader_.inputs());
    const Value::List two(2, reader_.example());
    return {{"inputs", Value::List(1, rows)}, {"example", Record{{"rows", two}}}};
  }

 private:
  const RecordContext& context_;
  RowReader reader_;
};

}  // namespace

std::unique_ptr<RecordForm> open_group_records(const RecordContext& context) {
  return std::make_unique<GroupRecords>(context);
}

}  // namespace bary::io
