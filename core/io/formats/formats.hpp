// The formats of tables and of sentences. A new one is a file that defines an entry, and a line in the list.
#pragma once

#include <set>

#include <bary/io/table.hpp>
#include <bary/io/text/text_pieces.hpp>

namespace bary::io {

struct Sentences;
struct PredictedTags;

// Whether a record must have the field of a column. An input is optional if training had gaps in it.
enum class Need : std::uint8_t { none, optional, required };

// What a model, or the files before, say of a file. It settles what the file alone does not.
struct Expectation {
  bool trained = false;  // a model reads the file, so its rows have no say in what they are
  std::vector<std::string> names{};
  std::vector<std::size_t> widths{};
  std::set<std::string, std::less<>> words{};  // that occur as categories or tags
  bool targets = false;                        // alone, so that a line of words is one cell
  bool second_header = false;                  // stood below the names
  bool one_decimal_comma = false;              // the only input has one, so that 1,5 is one cell
  std::string lone_input{};                    // the name of the only one, if it is for an encoder
  // Its place among the columns, unless there are targets. A whole line may then be that cell.
  std::optional<std::size_t> lone_text{};
  std::vector<Need> needs{};  // of each of the names, or none
};

// What a format is recognised by.
struct Clues {
  std::string_view start;  // a few bytes of a binary format, and otherwise the text so far
  std::string_view extension;
  const Expectation& expected;
};

// A file that a parser reads.
struct OpenFile {
  Input& input;
  ReadOptions options;
  Expectation expected;
  std::size_t piece_bytes;
  Monitor monitor;
  std::optional<TextPieces> text{};  // unless it is binary

  // With a second file. Blank lines, and the empty rows at the end, are then rows until they are counted.
  bool is_paired() const { return !options.outputs.empty(); }
};

// Gives the next rows of a binary file, or takes the whole rows of the text so far; perhaps there are none.
using TableParser = std::function<Table()>;

struct FormatEntry {
  Format format;
  std::string_view name;
  std::string_view extensions{};  // that settle it
  bool (*recognises)(const Clues&) = nullptr;
  bool binary = false;

  // Of a table.
  TableParser (*open)(OpenFile&) = nullptr;

  // Of sentences.
  void (*parse)(Sentences&) = nullptr;
  std::string (*write)(const Sentences&, const PredictedTags&) = nullptr;  // the file with those tags
  // The length of the lines up to the end of the last sentence that is sure to be complete.
  std::size_t (*complete_length)(std::string_view text) = nullptr;
  bool has_columns = true;  // for options to choose from, and for another format to supply
};

extern const FormatEntry kCsv, kTsv, kText, kRatingsText, kLibsvm, kArff, kNpy, kIdx, kJsonLines, kParquet,
    kArrow;
extern const FormatEntry kConll, kConllu, kCrfsuite, kPenn, kPlain;

const FormatEntry& entry_of(Format format);

// Of the formats that `suits` admits, the first that the clues show; null if there is none.
const FormatEntry* recognise(const Clues& clues, bool (*suits)(const FormatEntry&));

}  // namespace bary::io
