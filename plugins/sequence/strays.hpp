// Slips among chunk tags, such as 0 for O or B_PER for B-PER. One of them would change the scheme that all
// the other tags follow, or hide it.
#pragma once

#include "tags.hpp"

namespace bary::sequence {

class Strays {
 public:
  Strays() = default;
  explicit Strays(const TagPairs& pairs);

  // Throws if the tag is a slip of the training data, or is new and not of their form.
  void refuse(const std::string& tag) const;

 private:
  bool is_malformed(const std::string& tag) const;
  bool is_suspect(const std::string& tag) const;
  // The usual tag that differs only in case, in its separator, or as O does from 0; or "".
  std::string twin_of(const std::string& tag) const;

  std::map<std::string, std::size_t> counts_;  // of each tag's tokens
  std::map<std::string, std::string> usual_;   // the commonest tag of each loose spelling
  char separator_ = 0;                         // the commonest after a prefix; 0 if most prefixes are bare
  bool ends_are_rare_ = false;                 // beside beginnings, of which BIOES has as many
  bool has_scheme_ = false;                    // apart from the strays
  std::set<std::string> strays_;
};

}  // namespace bary::sequence
