// The words of one command, parsed and checked. Every fault is a UsageError that names its option.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::cli {

struct Option {
  std::string_view name;   // "model,m" has the short form -m
  std::string_view value;  // as the help shows it; empty for a flag
  std::string_view help;
  bool repeatable = false;
  bool may_be_empty = false;
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

class Arguments {
 public:
  Arguments(const std::vector<std::string>& words, std::span<const OptionGroup> groups);

  const std::vector<std::string>& operands() const { return operands_; }
  bool has(const std::string& name) const { return values_.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  // Empty if it is not given.
  std::string text(const std::string& name) const { return has(name) ? all(name).front() : ""; }
  std::string required(const std::string& name) const;
  // Pairs given as key=value.
  std::map<std::string, std::string> pairs(const std::string& name) const;

  std::optional<double> number(const std::string& name) const;
  // Of either sign, separated by commas.
  std::vector<double> numbers(const std::string& name) const;
  std::optional<std::size_t> count(const std::string& name, std::size_t least = 0) const;
  // As 512M or 1.5GiB.
  std::optional<std::size_t> bytes(const std::string& name) const;

  // The enumerators follow the order of `names`. "auto" gives nothing, unless it is among them.
  template <class Enum>
  std::optional<Enum> choice(const std::string& name, std::span<const std::string_view> names) const {
    const std::string given = lower_case(text(name));
    const auto found = std::find(names.begin(), names.end(), given);
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    if (!has(name) || given == "auto") return std::nullopt;
    throw bad_value(name, "one of " + join(names, ", "));
  }

  UsageError bad_value(const std::string& name, std::string_view expected) const {
    return UsageError(concat("--", name, " takes ", expected, ", not '", text(name), "'"));
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
};

}  // namespace bary::cli
