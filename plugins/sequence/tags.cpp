#include "tags.hpp"

#include <bary/sdk/hashing.hpp>

namespace bary::sequence {
namespace {

constexpr std::size_t kRoles = 6;
constexpr std::size_t kMostTags = 2000;

sdk::Labels labels_in(const TagPairs& pairs) {
  std::set<std::string> names;
  for (const auto& entry : pairs) names.insert({entry.first.first, entry.first.second});
  names.erase("");
  if (names.empty()) throw InputError("there are no tags to learn from");
  if (names.size() > kMostTags) {
    throw InputError(concat("there are ", names.size(), " different tags, and at most ", kMostTags,
                            " are allowed; is the target the right column?"));
  }
  return sdk::Labels::sorted(names);
}

}  // namespace

Tags::Tags(const TagPairs& pairs, bool constrained) : labels_(labels_in(pairs)) {
  bool typed = false;
  for (const std::string& name : labels_.names()) {
    marks_.push_back(mark_of(name));
    typed = typed || name.size() > 1;
  }
  const Scheme likeliest = likeliest_scheme(pairs);
  // Bare letters may be just letters, so they must prove to be a scheme.
  mark_chunks_ =
      !has(Role::other) && (typed || (likeliest != Scheme::none && violations(likeliest, pairs) == 0));
  if (mark_chunks_ && constrained) scheme_ = likeliest;
  illegal_steps_ = violations(scheme_, pairs);
  std::vector<Mark> with_edge = marks_;
  with_edge.emplace_back();
  for (const Mark before : with_edge) {
    for (const Mark after : with_edge) barriers_.push_back(allows(scheme_, before, after) ? 0 : -kInfinity);
  }
  lenient_barriers_ = barriers_;
  const auto position = [this](const std::string& name) { return labels_.find(name).value_or(size()); };
  for (const auto& [pair, count] : pairs)
    lenient_barriers_[position(pair.first) * (size() + 1) + position(pair.second)] = 0;
}

double Tags::code(const std::string& name) const {
  if (const auto position = labels_.find(name)) return *position;
  const Mark mark = mark_of(name);
  return size() + mark.type * kRoles + static_cast<std::size_t>(mark.role);
}

const std::string& Tags::name(double code) const {
  if (!known(code)) throw InputError("a tag that training never saw cannot be written");
  return labels_.name(static_cast<std::size_t>(code));
}

std::string_view Tags::scheme_name() const {
  constexpr std::array<std::string_view, 4> kNames{"none", "BIO", "IOB1", "BIOES"};
  return kNames.at(static_cast<std::size_t>(scheme_));
}

std::vector<Chunk> Tags::chunks(ArrayView codes) const {
  std::vector<Chunk> found;
  Mark before;
  for (std::size_t t = 0; t < codes.size(); ++t) {
    const Mark mark = mark_at(codes[t]);
    if (continues(before, mark)) {
      ++found.back().end;
    } else if (mark.role != Role::outside) {
      found.push_back({t, t + 1, mark.type});
    }
    before = mark;
  }
  return found;
}

bool Tags::begins_chunk(std::size_t before, std::size_t tag) const {
  return marks_[tag].role != Role::outside && !continues_chunk(before, tag);
}

bool Tags::continues_chunk(std::size_t before, std::size_t tag) const {
  return before < size() && continues(marks_[before], marks_[tag]);
}

std::string Tags::type_name(const Chunk& chunk) const {
  constexpr std::size_t kPrefix = 2;
  for (std::size_t tag = 0; tag < size(); ++tag) {
    if (marks_[tag].role == Role::outside || marks_[tag].type != chunk.type) continue;
    const std::string& name = labels_.name(tag);
    return name.size() > kPrefix ? name.substr(kPrefix) : "chunk";
  }
  return "(unseen)";
}

// A type is 48 bits of a hash, so that a code is exact as a double.
Tags::Mark Tags::mark_of(std::string_view name) {
  constexpr std::string_view kLetters = "BIMELSU";
  constexpr std::array kMeanings{Role::begin, Role::inside, Role::inside, Role::end,
                                 Role::end,   Role::single, Role::single};
  if (name.empty() || name == "O") return {};
  const std::size_t letter = kLetters.find(name[0]);
  const bool prefixed = name.size() == 1 || name[1] == '-' || name[1] == '_';
  if (letter == std::string_view::npos || !prefixed) return {Role::other, sdk::hash_of(name) >> 16};
  return {kMeanings.at(letter), sdk::hash_of(name.substr(1)) >> 16};
}

Tags::Mark Tags::mark_at(double code) const {
  const auto number = static_cast<std::size_t>(code);
  if (number < size()) return marks_[number];
  return {static_cast<Role>((number - size()) % kRoles), (number - size()) / kRoles};
}

bool Tags::continues(Mark before, Mark after) {
  return (before.role == Role::begin || before.role == Role::inside) &&
         (after.role == Role::inside || after.role == Role::end) && before.type == after.type;
}

bool Tags::allows(Scheme scheme, Mark before, Mark after) {
  if (scheme == Scheme::none || continues(before, after)) return true;
  if (scheme == Scheme::iob1)
    return after.role != Role::begin || continues(before, {Role::inside, after.type});
  const bool left_open = before.role == Role::begin || before.role == Role::inside;
  return after.role != Role::inside && after.role != Role::end && !(scheme == Scheme::bioes && left_open);
}

std::size_t Tags::violations(Scheme scheme, const TagPairs& pairs) {
  std::size_t total = 0;
  for (const auto& [pair, count] : pairs) {
    if (!allows(scheme, mark_of(pair.first), mark_of(pair.second))) total += count;
  }
  return total;
}

bool Tags::has(Role role) const {
  return std::any_of(marks_.begin(), marks_.end(), [role](Mark mark) { return mark.role == role; });
}

// Only a scheme under which these tags can label a sequence of any length.
Tags::Scheme Tags::likeliest_scheme(const TagPairs& pairs) const {
  if (!has(Role::begin)) return Scheme::none;
  if (has(Role::end)) return has(Role::outside) || has(Role::single) ? Scheme::bioes : Scheme::none;
  const bool iob1 = has(Role::inside) && violations(Scheme::iob1, pairs) < violations(Scheme::bio, pairs);
  return iob1 ? Scheme::iob1 : Scheme::bio;
}

}  // namespace bary::sequence
