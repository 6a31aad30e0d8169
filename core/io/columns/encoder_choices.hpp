// What --encoder and --encoder-set ask for, and the opening of encoders by them.
#pragma once

#include <set>

#include <bary/io/schema.hpp>
#include <bary/loader/registry.hpp>

namespace bary::io {

// One --encoder: [COLS=]NAME, [COLS=]FOLDER for a network, or [COLS=]NAME:FOLDER.
struct EncoderChoice {
  static EncoderChoice parse(const std::string& text, const Registry& registry);

  std::string text;
  std::string columns{};  // none for every column of text or pictures that it takes
  std::string name{};
  std::filesystem::path folder{};
};

// For training.
class EncoderChoices {
 public:
  // `heading` has the columns that the options may name.
  EncoderChoices(const ReadOptions& options, const Table& heading);

  // Those that some --encoder names.
  std::set<std::size_t> named_columns() const;
  // The encoders of a column, which have observed nothing. One with a folder stands beside the `usual` one,
  // which may be empty, and any other takes its place. `is_open` if a choice without columns may serve it.
  std::vector<Encoder> open(std::size_t column, sdk::Content content, const std::string& usual, bool is_open);
  // Throws if a choice or an option has found no column.
  void require_all_used() const;

 private:
  struct Choice : EncoderChoice {
    std::vector<std::size_t> positions{};
    bool used = false;
    std::string refusal{};  // why it would not serve a column
  };
  struct Option {
    std::string text;
    std::vector<std::size_t> positions;  // none for all
    std::string key;
    std::string value;
    bool used = false;
  };

  Encoder open_one(std::size_t column, sdk::Content content, const EncoderChoice& choice);

  Registry registry_;
  std::vector<Choice> choices_;
  std::vector<Option> options_;
};

// For a later file: opens those of the schema that are not open yet. A network is looked for among the
// --encoder, and then in the user's data folder.
void open_encoders(const Schema& schema, const ReadOptions& options);

}  // namespace bary::io
