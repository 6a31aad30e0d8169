// What a user can say about the files that are read.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include <bary/sdk/numerals.hpp>
#include <bary/sdk/values.hpp>

namespace bary {
class Registry;
}

namespace bary::io {

// Each has an entry in formats/formats.cpp. Models hold these numbers.
enum class Format {
  automatic,
  csv,
  tsv,
  text,
  libsvm,
  npy,
  idx,
  arff,
  ratings,
  conll,
  conllu,
  crfsuite,
  penn,
  plain,
  jsonl,
  parquet,
  arrow
};
// In that order.
std::vector<std::string_view> format_names();
std::string_view name_of(Format format);

// What a space of sequences says of the columns of a token; see bary_traits.
struct TokenColumns {
  std::string inputs{};
  std::string targets{};
  std::size_t target_count = 1;

  static TokenColumns of(const Traits& traits) {
    return {traits.input_columns != nullptr ? traits.input_columns : "",
            traits.target_columns != nullptr ? traits.target_columns : "",
            std::max<std::size_t>(traits.token_targets, 1)};
  }
};

// Lists of columns are spelled as select_columns reads them.
struct ReadOptions {
  Form form = Form::table;  // that the space takes; a schema has its own
  Format format = Format::automatic;
  std::optional<bool> header{};
  std::string target{};  // by default the last column, the label of LIBSVM, or all of `outputs`
  std::string ignore{};
  std::string categorical{};
  std::string keep{};               // not features, but copied into the predictions
  std::string split_by{};           // not a feature: rows with one value of it are held out together
  std::filesystem::path outputs{};  // a second file or folder, with the targets
  std::string group{};              // not a feature: rows with one value of it are a sequence or a query
  std::string inputs{};             // the columns of sentences that the space sees, the word first
  std::vector<Form> other_forms{};  // that the space could take, if the training file is plainly of one

  // Ratings.
  std::filesystem::path users{};    // a table of users and their side features
  std::filesystem::path history{};  // further ratings, beside those of training
  std::size_t recommend = 0;        // rank this many unseen items of each user, instead of the rows' items

  // What overrules a guess, or settles a doubt.
  std::string numeric{};
  std::optional<std::vector<std::string>>
      missing{};  // if set, NA among words is missing only if it is listed
  sdk::Decimal decimal = sdk::Decimal::unknown;
  std::string encoding{};  // as iconv names it; by default UTF-8
  std::optional<std::vector<std::size_t>>
      skip_lines{};  // if set and empty, every row below the header is data

  // Whether that many empty cells are a target, as they are of a set of labels. If not, their row is left
  // out. Unless this is set, the row stays, for the space to read or refuse.
  std::function<bool(std::size_t cells)> reads_empty_target{};
  bool exact_targets = false;  // see bary_traits
  TokenColumns token_columns{};
  std::string weight{};  // not a feature: how many times each row counts

  // Columns for encoders, beside those that are found unasked.
  std::string text{};
  std::string date{};
  std::string pictures{};                                // of the paths of files
  std::vector<std::string> encoders{};                   // each [COLS=]NAME or [COLS=]FOLDER
  std::map<std::string, std::string> encoder_options{};  // each by [COL.]KEY
  const Registry* registry = nullptr;                    // by default, one of the usual folders
  bool encodes =
      true;  // unless the space has parts that encoders cannot serve; such columns are then left out

  std::string baseline{};  // a prediction for each target, to compare with. They may be features too
  // Set if training needs the rows' times: TrainOptions::time, which may then name a column that is no input.
  std::optional<std::string> time{};
  std::string match{};  // the column that ties a row to its candidates; see candidates.hpp

  // For read_in_pieces without targets: a row that cannot be read is a piece of its own, with
  // Examples::fault.
  bool keeps_faults = false;
};

}  // namespace bary::io
