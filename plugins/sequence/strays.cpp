#include "strays.hpp"

namespace bary::sequence {
namespace {

constexpr std::size_t kRare = 20;  // one in so many

using Role = Tags::Role;

Role role_of(const std::string& tag) { return Tags::mark_of(tag).role; }
bool has_prefix(const std::string& tag) {
  return role_of(tag) != Role::outside && role_of(tag) != Role::other;
}
char separator_of(const std::string& tag) { return tag.size() > 1 ? tag[1] : '\0'; }

// The same for "B-PER", "b_per" and "BPER", and for "O", "o" and "0".
std::string loose_spelling(const std::string& tag) {
  if (tag == "0") return "o";
  std::string loose = lower_case(tag);
  if (loose.find_first_of("-_.: ", 1) == 1) loose.erase(1, 1);
  return loose;
}

}  // namespace

Strays::Strays(const TagPairs& pairs) {
  for (const auto& [pair, count] : pairs) {
    if (!pair.second.empty()) counts_[pair.second] += count;
  }
  std::map<char, std::size_t> separators;
  std::map<Role, std::size_t> roles;
  for (const auto& [tag, count] : counts_) {
    roles[role_of(tag)] += count;
    if (has_prefix(tag)) separators[separator_of(tag)] += count;
  }
  if (roles[Role::begin] + roles[Role::inside] == 0) return;
  separator_ =
      std::ranges::max_element(separators, {}, [](const auto& entry) { return entry.second; })->first;
  ends_are_rare_ = kRare * roles[Role::end] <= roles[Role::begin];
  usual_["o"] = "O";
  for (const auto& [tag, count] : counts_) {
    if (tag == "O" || is_malformed(tag)) continue;
    std::string& usual = usual_[loose_spelling(tag)];
    if (usual.empty() || count > counts_.at(usual)) usual = tag;
  }

  std::set<std::string> suspects;
  std::size_t tokens = 0;
  std::size_t suspected = 0;
  std::size_t in_chunks = 0;
  for (const auto& [tag, count] : counts_) {
    tokens += count;
    if (is_suspect(tag)) {
      suspects.insert(tag);
      suspected += count;
    } else if (has_prefix(tag)) {
      in_chunks += count;
    }
  }
  // Many tags outside the scheme mean that there is none, unless each has a twin inside it.
  const bool rare = kRare * suspected <= tokens && suspected <= in_chunks;
  const bool twins = std::ranges::none_of(suspects, [&](const auto& tag) { return twin_of(tag).empty(); });
  if (!rare && !(twins && separator_ != 0)) return;

  // Bare letters may be just letters, so the steps between the other tags must prove a scheme.
  TagPairs sound = pairs;
  std::erase_if(sound, [&](const auto& entry) {
    return suspects.contains(entry.first.first) || suspects.contains(entry.first.second);
  });
  const bool has_spans = roles[Role::inside] + roles[Role::end] > 0;
  has_scheme_ = separator_ != 0 || (has_spans && !sound.empty() && Tags(sound, true).mark_chunks());
  if (has_scheme_) strays_ = std::move(suspects);
}

void Strays::refuse(const std::string& tag) const {
  if (!has_scheme_) return;
  const bool stray =
      counts_.contains(tag) ? strays_.contains(tag) : is_malformed(tag) || !twin_of(tag).empty();
  if (!stray) return;
  const std::string twin = twin_of(tag);
  throw InputError(concat("the tag '", tag, "' does not fit the chunk scheme of training tags such as '",
                          usual_.begin()->second, "'; ",
                          twin.empty() ? "correct it" : concat("write '", twin, "'"),
                          ", or train with scheme=none to take all tags as they are"));
}

bool Strays::is_malformed(const std::string& tag) const {
  return role_of(tag) == Role::other || (has_prefix(tag) && separator_of(tag) != separator_);
}

bool Strays::is_suspect(const std::string& tag) const {
  if (is_malformed(tag) || (role_of(tag) == Role::end && ends_are_rare_)) return true;
  const std::string twin = twin_of(tag);
  return !twin.empty() && kRare * counts_.at(tag) <= counts_.at(twin);
}

std::string Strays::twin_of(const std::string& tag) const {
  const auto usual = usual_.find(loose_spelling(tag));
  return usual == usual_.end() || usual->second == tag ? "" : usual->second;
}

}  // namespace bary::sequence
