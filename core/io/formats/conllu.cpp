// CoNLL-U, the format of Universal Dependencies. Comments, ranges (1-2) and empty nodes (3.1) are not tokens.
#include <bary/io/formats/sentences.hpp>

namespace bary::io {
namespace {

constexpr std::array<std::string_view, 10> kConlluNames{"ID",    "FORM", "LEMMA",  "UPOS", "XPOS",
                                                        "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"};

bool is_id(std::string_view cell, std::string_view characters = "0123456789-.") {
  return !cell.empty() && cell.find_first_not_of(characters) == std::string_view::npos;
}

// An editor may have turned the tabs into blanks.
std::vector<std::string_view> fields_of(std::string_view line) {
  std::vector<std::string_view> fields;
  append_cells(line, line.find('\t') != std::string_view::npos, fields);
  for (std::string_view& field : fields) field = trim(field);
  while (fields.size() > kConlluNames.size() && fields.back().empty()) fields.pop_back();
  return fields;
}

void read_conllu(Sentences& file) {
  file.width = kConlluNames.size();
  file.names.assign(kConlluNames.begin(), kConlluNames.end());
  file.word_column = 1;
  file.tag_column = 3;
  file.no_tag = "_";
  for_each_line(file.bytes, [&](std::string_view line, std::size_t number) {
    if (trim(line).empty()) return file.end_sentence();
    if (trim(line).starts_with('#')) return;
    const auto fields = fields_of(line);
    if (fields.size() != file.width) {
      throw file.error(number, concat("CoNLL-U has ", file.width, " columns between tabs, and this line has ",
                                      fields.size()));
    }
    if (!is_id(fields[0])) throw file.error(number, concat(quote(fields[0]), " is not the number of a word"));
    if (!is_id(fields[0], "0123456789")) return;
    if (fields[0] == "1") file.end_sentence();
    file.begin_token(number);
    file.cells.insert(file.cells.end(), fields.begin(), fields.end());
  });
  file.end_sentence();
}

bool looks_like_conllu(const Clues& clues) {
  for (const std::string_view line : split(head_of(clues.start), "\n")) {
    if (line.starts_with('#')) continue;
    const auto fields = fields_of(line);
    return fields.size() == kConlluNames.size() && is_id(fields[0]) &&
           (fields[6] == "_" || is_id(fields[6])) && !is_id(fields[7]);
  }
  return false;
}

// Without a column, the tags become Tag=… in MISC.
std::string write_conllu(const Sentences& file, const std::vector<std::string>& tags,
                         std::optional<std::size_t> column) {
  const auto place = [&](std::size_t token) { return file.cell(token, column.value_or(file.width - 1)); };
  return splice(file, place, [&](std::size_t token) {
    if (column) return tags[token];
    auto items = split(place(token), "|");
    std::erase_if(items, [](std::string_view item) { return item == "_" || item.starts_with("Tag="); });
    return concat(join(items, "|"), items.empty() ? "" : "|", "Tag=", tags[token]);
  });
}

}  // namespace

const FormatEntry kConllu{.format = Format::conllu,
                          .name = "conllu",
                          .extensions = ".conllu",
                          .recognises = looks_like_conllu,
                          .parse = read_conllu,
                          .write = write_conllu,
                          .complete_length = up_to_empty_line};

}  // namespace bary::io
