// How the examples of each form are read and written. A new form is a file that defines an entry, and a line
// in the list.
#pragma once

#include <bary/io/examples.hpp>
#include <bary/io/text/input.hpp>

namespace bary::io {

// Where examples come from: a file or a folder, unless their table is already at hand.
struct Origin {
  std::filesystem::path path;
  std::optional<Table> table{};
  std::shared_ptr<Input> opened{};  // see InputPath

  InputPath file() const { return {path, opened}; }
};

// Of a file that a model is to read.
struct Request {
  const Schema& schema;
  bool with_targets;
  const ReadOptions& options;
  std::size_t piece_bytes;  // a form may ignore it, if rows far apart belong to one example
  const Monitor& monitor;
};

using VisitExamples = std::function<void(Examples& piece)>;

class RecordForm;
struct RecordContext;

struct FormEntry {
  Form form;
  std::string_view options;      // of those that only some forms take
  std::string_view predicted{};  // the columns of a prediction, unless they are those of the target

  Examples (*read_training)(const Origin& origin, const ReadOptions& options, const Monitor& monitor);
  void (*read)(const Origin& origin, const Request& request, const VisitExamples& visit);
  std::unique_ptr<RecordForm> (*open_records)(const RecordContext& context);
  // For a model that a host trained on examples of its own.
  Schema (*bare_schema)(std::size_t features, const std::vector<std::string>& target_names) = nullptr;

  // Whether a table is plainly of this form, for a space that takes several.
  bool (*is_shown_by)(const Table& table, const ReadOptions& options) = nullptr;
  bool must_be_shown = false;  // since any table would pass for it
  bool streams = false;        // each row is an example

  // Set if each example is a file, and so is each prediction.
  std::vector<std::filesystem::path> (*list_files)(const std::filesystem::path& path) = nullptr;
  std::string (*encode)(CellsView prediction, const Schema& schema,
                        const std::filesystem::path& path) = nullptr;
};

extern const FormEntry kTableForm, kPicturesForm, kMapsForm, kSequencesForm, kTreesForm, kQueriesForm,
    kRatingsForm;

// In records/, a file for each.
std::unique_ptr<RecordForm> open_row_records(const RecordContext& context);
std::unique_ptr<RecordForm> open_group_records(const RecordContext& context);
std::unique_ptr<RecordForm> open_sentence_records(const RecordContext& context);
std::unique_ptr<RecordForm> open_picture_records(const RecordContext& context);
std::unique_ptr<RecordForm> open_user_records(const RecordContext& context);

const FormEntry& entry_of(Form form);

// Of the forms that the options allow, the one that the table shows.
Form form_of(const Table& table, const ReadOptions& options);
// Throws unless `applicable` lists every such option that is given.
void require_options_apply(std::string_view applicable, const ReadOptions& options,
                           std::string_view examples);

// A later file may have further codes for what is missing.
Schema with_missing_codes(Schema schema, const ReadOptions& options);

Schema bare_schema(Form form, std::size_t features, const std::vector<std::string>& target_names);
Examples read_training(Origin origin, ReadOptions options, const Monitor& monitor);
void read_later(const Origin& origin, const Request& request, const VisitExamples& visit);

}  // namespace bary::io
