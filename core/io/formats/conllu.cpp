// CoNLL-U, the format of Universal Dependencies. Comments, ranges (1-2) and empty nodes (3.1) are not tokens.
#include <bary/io/formats/sentences.hpp>

namespace bary::io {
namespace {

constexpr std::array<std::string_view, 10> kConlluNames{"ID",    "FORM", "LEMMA",  "UPOS", "XPOS",
                                                        "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"};
enum ConlluColumn : std::size_t { kId, kForm, kLemma, kUpos, kXpos, kFeats, kHead, kDeprel, kDeps, kMisc };
constexpr std::string_view kTagKey = "Tag";  // in MISC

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

void add_word(Sentences& file, const std::vector<std::string_view>& fields, std::size_t line) {
  if (fields[kId] == "1") file.end_sentence();
  const std::size_t token = file.tokens();
  const auto position = static_cast<double>(token - file.starts.back() + 1);
  if (!file.misnumbered && parse_number(fields[kId]) != position) file.misnumbered = token;
  file.begin_token(line);
  file.cells.insert(file.cells.end(), fields.begin(), fields.end());
  if (fields[kUpos] != file.no_tag) return;
  for (const std::string_view item : split(fields[kMisc], "|")) {
    const std::size_t equals = item.find('=');
    if (equals != item.npos && item.substr(0, equals) == kTagKey)
      file.stray_tags[token] = item.substr(equals + 1);
  }
}

void read_conllu(Sentences& file) {
  file.width = kConlluNames.size();
  file.names.assign(kConlluNames.begin(), kConlluNames.end());
  file.word_column = kForm;
  file.tag_column = kUpos;
  file.reference_column = kHead;
  file.no_tag = "_";
  for_each_line(file.bytes, [&](std::string_view line, std::size_t number) {
    if (trim(line).empty()) return file.end_sentence();
    if (trim(line).starts_with('#')) return;
    const auto fields = fields_of(line);
    if (fields.size() != file.width) {
      throw file.error(number, concat("CoNLL-U has ", file.width, " columns between tabs, and this line has ",
                                      fields.size()));
    }
    if (!is_id(fields[kId]))
      throw file.error(number, concat(quote(fields[kId]), " is not the number of a word"));
    if (is_id(fields[kId], "0123456789")) add_word(file, fields, number);
  });
  file.end_sentence();
}

bool looks_like_conllu(const Clues& clues) {
  for (const std::string_view line : split(head_of(clues.start), "\n")) {
    if (line.starts_with('#')) continue;
    const auto fields = fields_of(line);
    return fields.size() == kConlluNames.size() && is_id(fields[kId]) &&
           (fields[kHead] == "_" || is_id(fields[kHead])) && !is_id(fields[kDeprel]);
  }
  return false;
}

// Without columns, the tags become Tag=…, or Tag1=…|Tag2=…, in MISC.
std::string write_conllu(const Sentences& file, const PredictedTags& tags) {
  if (!tags.columns.empty())
    return splice(file, tags.columns, [&](std::size_t token, std::size_t k) { return tags.of(token)[k]; });
  return splice(file, {kMisc}, [&](std::size_t token, std::size_t /*k*/) {
    const auto given = split(file.cell(token, kMisc), "|");
    std::vector<std::string> items(given.begin(), given.end());
    std::erase(items, "_");
    for (std::size_t k = 0; k < tags.each; ++k) {
      const std::string key = tags.name(kTagKey, k) + "=";
      std::erase_if(items, [&](const std::string& item) { return item.starts_with(key); });
      items.push_back(key + tags.of(token)[k]);
    }
    return join(items, "|");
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
