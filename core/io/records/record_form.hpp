// How the records of a form become examples, and how their predictions become fields. docs/records.md has
// the shapes. Each form's entry opens one, once for a model, so that a record costs no preparation.
#pragma once

#include <bary/io/forms/forms.hpp>
#include <bary/io/passages.hpp>
#include <bary/io/record_limits.hpp>
#include <bary/io/value.hpp>

namespace bary::io {

// It outlives the form. The schema's encoders are open.
struct RecordContext {
  Schema schema;
  ReadOptions options;
  RecordLimits limits;
  bool names_files = false;            // see Table
  bool has_labels = false;             // the space's outputs are labels, even those that look like numbers
  bool has_truths = false;             // and they are true and false
  std::vector<std::string> outputs{};  // the names of a prediction's cells, if they have any
  std::vector<std::string> kept{};     // the fields that are copied into an answer
  // If it is set, it gives the tag of each word of each sentence.
  std::function<std::vector<Cells>(const std::vector<Cells>& words)> tag{};

  // A number where the k-th target held numbers, a truth value where it held those, and otherwise a string.
  Value value_of(CellsView prediction, std::size_t cell, std::size_t k) const;
  // A field for each of those cells, named as the targets were if there are as many.
  Record fields_of(CellsView prediction, std::size_t first, std::size_t count) const;
  void require_short(const std::string& text) const;
};

struct Reading {
  Dataset data{};
  Record fields{};                     // with which the answer begins
  std::optional<Passages> passages{};  // if the record was a raw text, whose sentences are the examples
};

// Its methods may run on many threads at once.
class RecordForm {
 public:
  RecordForm() = default;
  RecordForm(const RecordForm&) = delete;
  virtual ~RecordForm() = default;

  // One record or, where each is a row (FormEntry::streams), any number. Throws InputError if one is bad.
  virtual Reading read(std::span<const Value> records, const Monitor& monitor) const = 0;
  // What an answer repeats of its example, such as its tokens.
  virtual Record echo(CellsView /*input*/) const { return {}; }
  virtual Record write(CellsView prediction) const = 0;
  // `inputs`, which lists the fields of a record; and `example`, which is one.
  virtual Record describe() const = 0;
};

// Null unless the record has that field with a value, since many clients send null for what they leave out.
const Value* given_field(const Value& record, std::string_view name);

// An entry of `inputs`.
Record input_field(std::string_view name, std::string_view type, bool is_required);

}  // namespace bary::io
