#include "notation.hpp"

#include "lists.hpp"

namespace bary::multilabel {
namespace {

bool bit_in(CellsView target, std::size_t j) {
  const std::string text = lower_case(sdk::canonical_label(target.text(j)));
  if (text == "1" || text == "true" || text == "yes") return true;
  if (text == "0" || text == "-1" || text == "false" || text == "no") return false;
  throw InputError(
      concat("target column ", j + 1, text.empty() ? " is empty" : " holds '" + target.text(j) + "'",
             ", and a label's column takes 0 or 1; if the cells name labels, set encoding=list"));
}

std::set<std::string> respelled(const std::set<std::string>& labels) {
  std::set<std::string> plain;
  for (const std::string& label : labels) plain.insert(sdk::canonical_label(label));
  return plain;
}

// `pairs` lists an opening and a closing character, then the next two.
std::string_view unwrapped(std::string_view text, std::string_view pairs) {
  text = trim(text);
  for (std::size_t p = 0; p < pairs.size() && text.size() >= 2; p += 2) {
    if (text.front() == pairs[p] && text.back() == pairs[p + 1]) return text.substr(1, text.size() - 2);
  }
  return text;
}

// As version 1 did, within quotes too. Its models know the pieces as their labels.
std::vector<std::string> cut_at_every_mark(std::string_view list, std::string_view marks) {
  std::vector<std::string> labels;
  for (const std::string_view item : split(unwrapped(list, "[]{}"), marks)) {
    if (const auto label = trim(unwrapped(item, "''\"\"")); !label.empty()) labels.emplace_back(label);
  }
  return labels;
}

// [0, 1, 1] would be the labels 0 and 1, but no list of labels repeats one.
void require_no_indicators(const std::string& list) {
  if (list.find_first_not_of("01.,;| []()") != std::string::npos) return;
  const auto items = split(list, ",;| []()");
  const auto is_bit = [](std::string_view item) {
    return parse_number(item) == 0 || parse_number(item) == 1;
  };
  if (!std::ranges::all_of(items, is_bit) || std::set(items.begin(), items.end()).size() == items.size())
    return;
  throw InputError(concat(
      "'", list, "' looks like a 0 or 1 for each label; give each its own column, or list the labels"));
}

std::string separator_advice(char mark) {
  return concat("set separator='", mark,
                "' if only that separates labels, or list every character that does");
}

}  // namespace

char Notation::mark() const { return marks_.empty() ? ' ' : *marks_.rbegin(); }

Notation::Lists Notation::lists_in(CellsView target) const {
  if (encoding_ == Encoding::automatic) target.expect(1, "a list of labels");
  Lists lists;
  for (std::size_t j = 0; j < target.size(); ++j) lists.emplace_back(trim(target.text(j)));
  return lists;
}

// A later file may use a mark that training never saw.
std::vector<std::string> Notation::labels_in(const std::string& list) const {
  if (version_one_) {
    const std::string_view usual = marks_.empty() ? "|;, \t" : "|;,";
    return cut_at_every_mark(list, separator_.empty() ? usual : std::string_view(separator_));
  }
  if (auto labels = quoted_labels(list)) return std::move(*labels);
  if (!separator_.empty()) return cut_list(list, separator_);
  const std::set<char> own = marks_in(list);
  const char strongest = own.empty() ? ' ' : *own.rbegin();
  const bool is_new = strongest != ' ' && !marks_.contains(strongest);
  return cut_list(list, concat(is_new && !labels_.find(list) ? strongest : mark()));
}

Notation::Names Notation::names_of(const Lists& lists) const {
  Names names;
  for (const std::string& list : lists) {
    for (std::string& label : labels_in(list)) names.insert(std::move(label));
  }
  return version_one_ ? respelled(names) : names;
}

Notation::Names Notation::names_in(CellsView target) const {
  if (columns_ == 0) return names_of(lists_in(target));
  target.expect(columns_, "0 or 1");
  Names names;
  for (std::size_t j = 0; j < columns_; ++j) {
    if (bit_in(target, j)) names.insert(std::to_string(j));
  }
  return names;
}

void Notation::add(const Names& names, Seen& seen) const {
  seen.labels.insert(names.begin(), names.end());
  seen.sizes.insert(names.size());
  if (keeps_sets_) seen.sets.insert(names);
}

void Notation::observe(CellsView target) {
  const bool in_columns =
      encoding_ == Encoding::automatic ? target.size() > 1 : encoding_ == Encoding::columns;
  if (seen_.sizes.empty() && pending_.empty() && in_columns) columns_ = target.size();
  for (std::size_t j = 0; j < columns_; ++j) seen_.labels.insert(std::to_string(j));
  if (columns_ > 0 || !separator_.empty()) return add(names_in(target), seen_);

  // Where cells or quotes set the labels apart, blanks do not.
  Lists lists = lists_in(target);
  if (lists.size() > 1) marks_.insert(',');
  bool all_quoted = true;
  for (const std::string& list : lists) {
    require_no_indicators(list);
    const auto quoted = quoted_labels(list);
    if (quoted && !quoted->empty()) marks_.insert(',');
    if (!quoted) marks_.merge(marks_in(list));
    all_quoted = all_quoted && quoted;
  }
  if (all_quoted) return add(names_in(target), seen_);
  pending_.insert(std::move(lists));
  // So many different lists are no labels, so the mark is known by now, and memory stays bounded.
  if (pending_.size() > sdk::Labels::kMost) cut_pending();
}

void Notation::require_one_mark(char mark) const {
  if (cut_at_ == 0 || mark == 0 || cut_at_ == mark) return;
  throw InputError(concat("some lists have '", cut_at_, "' between their labels, and others '", mark, "'; ",
                          separator_advice(cut_at_)));
}

void Notation::cut_pending() {
  if (pending_.empty()) return;
  require_one_mark(mark());
  cut_at_ = mark();
  Names labels;
  for (const Lists& lists : pending_) labels.merge(names_of(lists));
  // A host respells a column of whole numbers, but does not look inside a cell.
  const bool whole = std::ranges::all_of(labels, sdk::Labels::is_whole) &&
                     std::ranges::all_of(seen_.labels, sdk::Labels::is_whole);
  for (const Lists& lists : pending_) add(whole ? respelled(names_of(lists)) : names_of(lists), seen_);
  find_doubtful(labels);
  pending_.clear();
}

// "a,b" beside "c|d" may be one label or two. It is taken for one, unless a and b are labels too, or lists
// such as the second are so rare that their mark may well be part of a label, as in AC|DC.
void Notation::find_doubtful(const Names& labels) {
  constexpr std::size_t kRareMark = 10;  // one list in so many
  const std::string_view weaker = trim(kMarks.substr(kMarks.find(mark()) + 1));
  if (weaker.empty()) return;
  std::size_t marked = 0;
  std::size_t weakly_marked = 0;
  for (const Lists& lists : pending_) {
    const std::string text = join(lists, " ");
    if (text.find(mark()) != std::string::npos) {
      ++marked;
    } else if (text.find_first_of(weaker) != std::string::npos) {
      ++weakly_marked;
    }
  }
  const bool rare = kRareMark * marked < weakly_marked;
  const auto is_label = [&](std::string_view piece) { return seen_.labels.contains(std::string(piece)); };
  for (const std::string& label : labels) {
    const auto pieces = split(label, weaker);
    if (pieces.size() > 1 && (rare || std::ranges::all_of(pieces, is_label))) doubtful_.insert(label);
  }
}

void Notation::save(ByteWriter& state) const {
  state(columns_, marks_, seen_.labels, seen_.sizes, seen_.sets, pending_, cut_at_, version_one_);
}

void Notation::merge(ByteReader& state) {
  const auto columns = state.read<std::size_t>();
  const bool first = seen_.sizes.empty() && pending_.empty();
  Seen other;
  state(marks_, other.labels, other.sizes, other.sets);
  for (const char c : marks_) ByteReader::require(kMarks.find(c) != std::string_view::npos);
  if (state.version() >= 2) {
    state(pending_);
    const char cut_at = state.read<char>();
    require_one_mark(cut_at);
    cut_at_ = std::max(cut_at_, cut_at);
  }
  version_one_ |= state.version() < 2 || state.read<bool>();
  if (!other.sizes.empty()) {
    ByteReader::require(first || columns == columns_);
    ByteReader::require(columns == 0 || columns == other.labels.size());
    ByteReader::require(*other.sizes.rbegin() <= other.labels.size() && other.sets.empty() != keeps_sets_);
    for (const Names& set : other.sets) {
      ByteReader::require(std::includes(other.labels.begin(), other.labels.end(), set.begin(), set.end()));
    }
    columns_ = columns;
    seen_.labels.merge(other.labels);
    seen_.sizes.merge(other.sizes);
    seen_.sets.merge(other.sets);
  }
  ByteReader::require(columns_ == 0 || pending_.empty());
}

void Notation::freeze() {
  cut_pending();
  require_one_mark(mark());
  if (seen_.labels.empty()) throw InputError("there are no labels to learn from");
  labels_ = sdk::Labels::sorted(seen_.labels);
  quotes_ = !version_one_ && std::ranges::any_of(labels_.names(), [&](const std::string& label) {
    return labels_in(label) != std::vector{label};
  });
}

Set Notation::positions_of(const Names& names) const {
  std::set<std::size_t> positions;
  std::size_t unknown = labels();
  for (const std::string& name : names) {
    const auto position = labels_.find(name);
    positions.insert(position ? *position : unknown++);
  }
  return {positions.begin(), positions.end()};
}

Set Notation::read(CellsView target) const {
  const Names names = names_in(target);
  for (const std::string& name : names) {
    if (!doubtful_.contains(name)) continue;
    throw InputError(concat("'", name, "' may be one label or several, since other lists have '", mark(),
                            "' between theirs; ", separator_advice(mark())));
  }
  return positions_of(names);
}

std::vector<Set> Notation::sets() const {
  std::vector<Set> sets;
  sets.reserve(seen_.sets.size());
  for (const Names& names : seen_.sets) sets.push_back(positions_of(names));
  std::sort(sets.begin(), sets.end());
  return sets;
}

Cells Notation::write(const Set& set) const {
  if (columns_ > 0) {
    Array bits = Array::filled({1, columns_});
    for (const std::size_t label : set) {
      if (label < columns_) bits[label] = 1;
    }
    return Cells(bits);
  }
  std::vector<std::string> names;
  for (const std::size_t label : set) names.push_back(label < labels() ? labels_.name(label) : "?");
  // Even labels that read back alone may not do so together, as "(a" and "b)".
  const std::string plain = plain_list(names);
  const bool reads_back = version_one_ || (!quotes_ && labels_in(plain) == names);
  return {reads_back ? plain : quoted_list(names)};
}

std::string Notation::plain_list(const std::vector<std::string>& names) const {
  if (!separator_.empty()) return join(names, separator_.substr(0, 1));
  return join(names, concat(marks_.empty() ? ',' : mark()));
}

Cells Notation::spell(const std::vector<double>& bits) const {
  if (encoding_ != Encoding::list && separator_.empty()) return Cells(Array(bits));
  std::vector<std::string> names;
  for (std::size_t j = 0; j < bits.size(); ++j) {
    if (bits[j] != 0) names.push_back(concat("label", j));
  }
  return {plain_list(names)};
}

}  // namespace bary::multilabel
