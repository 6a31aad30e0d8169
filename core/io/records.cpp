#include <algorithm>

#include <bary/io/limits.hpp>
#include <bary/io/records.hpp>
#include <bary/sdk/text.hpp>

namespace bary::io {
namespace {

std::string_view trim_cell(std::string_view cell) {
  // No-break, narrow, ideographic and of zero width.
  constexpr std::array<std::string_view, 4> kSpaces{"\u00a0", "\u202f", "\u3000", "\u200b"};
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  if (cell.empty() || (is_visible(cell.front()) && is_visible(cell.back()))) return cell;
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    cell = trim(cell);
    for (const std::string_view space : kSpaces) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return cell;
}

}  // namespace

bool RecordReader::at_blank() const {
  return at_ < text_.size() && (text_[at_] == ' ' || (text_[at_] == '\t' && delimiter_ != '\t'));
}

bool RecordReader::at_cell_end() const {
  if (at_ == text_.size()) return true;
  const char c = text_[at_];
  return c == delimiter_ || c == '\n' || (c == '\t' && delimiter_ == kBlanks);
}

void RecordReader::read_quoted(std::string& cell) {
  while (at_ < text_.size() && text_[at_] == '"') {
    const std::size_t close = text_.find('"', at_ + 1);
    unclosed_ = close == std::string_view::npos;
    const auto piece = text_.substr(at_ + 1, close - at_ - 1);
    lines_ += std::count(piece.begin(), piece.end(), '\n');
    cell += piece;
    at_ = unclosed_ ? text_.size() : close + 1;
    if (at_ < text_.size() && text_[at_] == '"') cell += '"';
  }
}

bool RecordReader::next(std::vector<std::string>& cells) {
  if (at_ >= text_.size()) return false;
  lines_ = 1;
  std::size_t count = 0;
  for (bool more = true; more; more = at_ < text_.size() && text_[at_++] != '\n') {
    while (at_blank()) ++at_;
    if (delimiter_ == kBlanks && at_cell_end()) continue;
    if (count > kMostColumns) --count;
    std::string& cell = count < cells.size() ? cells[count] : cells.emplace_back();
    ++count;
    cell.clear();
    read_quoted(cell);
    const std::size_t rest = at_;
    while (!at_cell_end()) ++at_;
    if (cell.empty()) {
      cell = trim_cell(text_.substr(rest, at_ - rest));
    } else {
      cell = std::string(trim_cell(cell.append(text_.substr(rest, at_ - rest))));
    }
  }
  cells.resize(count);
  return true;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::vector<std::string> spelled;
  for (const std::string& cell : cells) {
    const bool plain =
        cell.find_first_of(",;\t\"\r\n") == std::string::npos && (cells.size() > 1 || !cell.empty());
    std::string& text = spelled.emplace_back(plain ? cell : "\"");
    if (plain) continue;
    for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
    text += '"';
  }
  return join(spelled, ",") + "\n";
}

std::string without_formulas(std::string_view csv) {
  std::string text;
  RecordReader reader(csv, ',');
  for (std::vector<std::string> cells; reader.next(cells); text += csv_line(cells)) {
    for (std::string& cell : cells) {
      if (cell.find_first_of("=+-@") == 0 && std::isnan(parse_number(cell))) cell.insert(0, 1, '\'');
    }
  }
  return text;
}

}  // namespace bary::io
