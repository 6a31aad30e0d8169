// CRFsuite's format: a label, then attributes as name or name:value, between tabs. In a name, \: is a colon
// and \\ a backslash.
#include <bary/io/columns/weights.hpp>
#include <bary/io/formats/sentences.hpp>

namespace bary::io {
namespace {

// Appends "\tname:value".
void append_attribute(const Sentences& file, std::size_t line, std::string_view item, std::string& list) {
  list += '\t';
  std::size_t at = 0;
  for (; at < item.size() && item[at] != ':'; ++at) {
    if (item[at] == '\\' && at + 1 < item.size() && (item[at + 1] == ':' || item[at + 1] == '\\')) ++at;
    list += item[at];
  }
  const std::string_view value = trim(item.substr(std::min(at + 1, item.size())));
  if (!value.empty() && std::isnan(to_number(value))) {
    throw file.error(line, concat("the value of the attribute ", quote(item),
                                  " is not a number; a colon in a name is written \\:"));
  }
  (list += ':') += value;
}

// Two columns: the attributes, as BARY_SEQUENCES spells them, and the label.
void read_crfsuite(Sentences& file) {
  file.width = 2;
  for_each_line(file.bytes, [&](std::string_view line, std::size_t number) {
    if (trim(line).empty()) return file.end_sentence();
    const std::string_view label = line.substr(0, line.find('\t'));
    if (trim(label).starts_with("@weight:")) {  // of the sentence
      const std::string_view text = trim(trim(label).substr(8));
      if (!is_weight(to_number(text))) throw file.error(number, not_a_weight(text));
      file.weights[file.size()] = to_number(text);
      return;
    }
    if (label.size() == line.size() && trim(label).find(' ') != std::string_view::npos)
      throw file.error(number, "CRFsuite's format has tabs between the label and the attributes");
    std::string& list = file.rewritten.emplace_back();
    for (const std::string_view item : split(line.substr(label.size()), "\t"))
      append_attribute(file, number, item, list);
    if (list.empty()) list = "\t";
    file.begin_token(number);
    file.cells.insert(file.cells.end(), {list, label});
  });
  file.end_sentence();
}

// Most attributes say name=value or name:value, or else the lines differ widely in length.
bool looks_like_crfsuite(const Clues& clues) {
  if (clues.expected.trained) return false;  // only a model of this format reads it, and that knows
  std::size_t attributes = 0;
  std::size_t valued = 0;
  std::set<std::size_t> widths;
  for_each_line(head_of(clues.start), [&](std::string_view line, std::size_t /*number*/) {
    const auto items = split(line.substr(std::min(line.find('\t'), line.size())), "\t");
    if (!items.empty()) widths.insert(items.size());
    attributes += items.size();
    for (const std::string_view item : items) valued += item.find_first_of("=:", 1) != std::string_view::npos;
  });
  return widths.size() > 3 || (widths.size() > 1 ? 4 * valued > attributes : 2 * valued > attributes);
}

std::string write_crfsuite(const Sentences& file, const PredictedTags& tags) {
  if (tags.each > 1) throw InputError(concat(file.name, ": CRFsuite's format has one label for a token"));
  return splice(file, {1}, [&](std::size_t token, std::size_t /*k*/) { return tags.texts[token]; });
}

}  // namespace

const FormatEntry kCrfsuite{.format = Format::crfsuite,
                            .name = "crfsuite",
                            .extensions = ".crfsuite",
                            .recognises = looks_like_crfsuite,
                            .parse = read_crfsuite,
                            .write = write_crfsuite,
                            .complete_length = up_to_empty_line,
                            .has_columns = false};

}  // namespace bary::io
