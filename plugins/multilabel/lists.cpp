#include "lists.hpp"

#include <algorithm>

#include <bary/sdk/text.hpp>

namespace bary::multilabel {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kListBlanks = " \t\r\n";

bool is_quote(char c) { return c == '\'' || c == '"'; }

// What is between `open` and `close`, if they enclose the whole text. "[a] b|c [d]" is not enclosed.
std::optional<std::string_view> enclosed(std::string_view text, std::string_view open, char close) {
  if (!text.starts_with(open) || !text.ends_with(close)) return std::nullopt;
  const std::string_view inner = trim(text.substr(open.size(), text.size() - open.size() - 1));
  const bool quoted = !inner.empty() && is_quote(inner.front());
  if (!quoted && inner.find(close) < inner.find(open.back())) return std::nullopt;
  return inner;
}

std::string_view without_brackets(std::string_view list) {
  list = trim(list);
  for (const std::string_view call : {"set(", "frozenset(", "c("}) {
    if (const auto inner = enclosed(list, call, ')'))
      return call == "c(" ? *inner : enclosed(*inner, "{", '}').value_or(*inner);
  }
  if (const auto inner = enclosed(list, "[", ']')) return *inner;
  if (const auto inner = enclosed(list, "{", '}')) return *inner;
  // A tuple has a comma or quotes, and "(none listed)" is a label.
  const auto inner = enclosed(list, "(", ')');
  const bool tuple = inner && (inner->empty() || is_quote(inner->front()) || inner->find(',') != kNowhere);
  return tuple ? *inner : list;
}

void append_utf8(char32_t code, std::string& text) {
  constexpr std::array<unsigned, 4> kLeads{0x00, 0xC0, 0xE0, 0xF0};
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(kLeads.at(more) | (code >> (6 * more)));
  for (int k = more - 1; k >= 0; --k) text += static_cast<char>(0x80 | ((code >> (6 * k)) & 0x3F));
}

// Takes \xe9, \u00e9 or \U000000e9 off the front of `rest`.
std::optional<char32_t> take_code(std::string_view& rest) {
  for (const auto& [escape, digits] : {std::pair("\\x", 2U), {"\\u", 4U}, {"\\U", 8U}}) {
    if (!rest.starts_with(escape) || rest.size() < 2 + digits) continue;
    const char* const last = rest.data() + 2 + digits;
    unsigned code = 0;
    if (std::from_chars(rest.data() + 2, last, code, 16).ptr != last || code == 0 || code > 0x10FFFF) break;
    rest.remove_prefix(2 + digits);
    return code;
  }
  return std::nullopt;
}

// Takes an escape of JSON or Python off the front of `rest`. A backslash that begins none stands for itself.
void take_escape(std::string_view& rest, std::string& label) {
  constexpr std::string_view kLetters = "\\'\"/bfnrt";
  constexpr std::string_view kMeanings = "\\'\"/\b\f\n\r\t";
  if (auto code = take_code(rest)) {
    // JSON spells a character beyond U+FFFF as two surrogates.
    const auto low = *code >= 0xD800 && *code < 0xDC00 ? take_code(rest) : std::nullopt;
    append_utf8(low ? 0x10000 + ((*code & 0x3FF) << 10) + (*low & 0x3FF) : *code, label);
    return;
  }
  const std::size_t letter = rest.size() > 1 ? kLetters.find(rest[1]) : kNowhere;
  label += letter == kNowhere ? '\\' : kMeanings[letter];
  rest.remove_prefix(letter == kNowhere ? 1 : 2);
}

// Takes a label in quotes off the front of `list`, if a separator or the end follows it. So the apostrophes
// of "'80s|'90s" are no quotes.
std::optional<std::string> take_quoted(std::string_view& list, std::string_view separators) {
  if (!is_quote(list.front())) return std::nullopt;
  const char quote = list.front();
  std::string_view rest = list.substr(1);
  std::string label;
  while (!rest.empty()) {
    if (rest.front() == '\\') {
      take_escape(rest, label);
      continue;
    }
    const bool doubled = rest.size() > 1 && rest[0] == quote && rest[1] == quote;
    if (rest.front() == quote && !doubled) break;
    label += rest.front();
    rest.remove_prefix(doubled ? 2 : 1);
  }
  if (rest.empty()) return std::nullopt;
  rest.remove_prefix(1);
  if (!trim(rest.substr(0, rest.find_first_of(separators))).empty()) return std::nullopt;
  list = rest;
  return label;
}

struct ListItem {
  std::string label;
  bool quoted;
  std::string_view gap;  // the separators and blanks that follow it
};

std::vector<ListItem> items_of(std::string_view list, std::string_view marks) {
  const std::string separators = concat(marks, marks.find(' ') != kNowhere ? kListBlanks : "");
  const std::string gaps = concat(marks, kListBlanks);
  const auto take_up_to = [&list](std::size_t end) {
    const std::string_view taken = list.substr(0, end);
    list.remove_prefix(taken.size());
    return taken;
  };
  list = without_brackets(list);
  std::vector<ListItem> items;
  // What comes before the first label is the gap of an empty one.
  items.push_back({"", true, take_up_to(list.find_first_not_of(gaps))});
  while (!list.empty()) {
    const auto quoted = take_quoted(list, separators);
    std::string label = quoted ? *quoted : std::string(trim(take_up_to(list.find_first_of(separators))));
    items.push_back({std::move(label), quoted.has_value(), take_up_to(list.find_first_not_of(gaps))});
  }
  return items;
}

std::vector<std::string> labels_of(std::vector<ListItem> items) {
  std::vector<std::string> labels;
  for (ListItem& item : items) {
    if (!item.label.empty()) labels.push_back(std::move(item.label));
  }
  return labels;
}

}  // namespace

std::vector<std::string> cut_list(std::string_view list, std::string_view separators) {
  return labels_of(items_of(list, separators));
}

std::optional<std::vector<std::string>> quoted_labels(std::string_view list) {
  auto items = items_of(list, kMarks);
  if (!std::ranges::all_of(items, &ListItem::quoted)) return std::nullopt;
  return labels_of(std::move(items));
}

std::set<char> marks_in(std::string_view list) {
  std::set<char> marks;
  for (const ListItem& item : items_of(list, kMarks)) {
    for (const char c : item.gap) marks.insert(kMarks.find(c) != kNowhere ? c : ' ');
  }
  return marks;
}

std::string quoted_list(const std::vector<std::string>& labels) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::vector<std::string> items;
  for (const std::string& label : labels) {
    std::string item;
    for (const char c : label) {
      if (c == '"' || c == '\\') item += '\\';
      const auto code = static_cast<unsigned char>(c);
      item += code < ' ' ? concat("\\u00", kDigits[code / 16], kDigits[code % 16]) : concat(c);
    }
    items.push_back(concat('"', item, '"'));
  }
  return concat("[", join(items, ", "), "]");
}

}  // namespace bary::multilabel
