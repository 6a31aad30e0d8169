#include "arguments.hpp"

#include <boost/program_options.hpp>

namespace bary::cli {
namespace {

namespace po = boost::program_options;

std::vector<po::option> parse(const std::vector<std::string>& words, std::span<const OptionGroup> groups) {
  po::options_description known;
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      const std::string name(option.name);
      option.value.empty() ? known.add_options()(name.c_str(), "")
                           : known.add_options()(name.c_str(), po::value<std::string>(), "");
    }
  }
  try {
    const auto style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(known).style(style).run().options;
  } catch (const po::error& fault) {
    throw UsageError(fault.what());
  }
}

}  // namespace

Arguments::Arguments(const std::vector<std::string>& words, std::span<const OptionGroup> groups) {
  for (const po::option& option : parse(words, groups)) {
    const std::string value = option.value.empty() ? "" : option.value.front();
    if (option.string_key.empty()) {
      operands_.push_back(value);
      continue;
    }
    // Boost takes the next option for the value of one that lacks it.
    const bool swallowed =
        value.starts_with("--") || (value.size() == 2 && value[0] == '-' && value[1] > '9');
    if (swallowed) throw UsageError(concat("--", option.string_key, " needs a value"));
    values_[option.string_key].push_back(value);
  }
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      const std::string name(split(option.name, ",").front());
      if (!option.repeatable && all(name).size() > 1) throw UsageError(concat("--", name, " is given twice"));
      if (!option.value.empty() && !option.may_be_empty && std::ranges::count(all(name), "") > 0)
        throw UsageError(concat("--", name, " needs a value"));
    }
  }
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::string Arguments::required(const std::string& name) const {
  if (!has(name)) throw UsageError(concat("--", name, " is required"));
  return text(name);
}

std::map<std::string, std::string> Arguments::pairs(const std::string& name) const {
  std::map<std::string, std::string> found;
  for (const std::string& pair : all(name)) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      throw UsageError(concat("--", name, " takes key=value, not '", pair, "'"));
    found[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return found;
}

std::vector<double> Arguments::numbers(const std::string& name) const {
  const std::string list = text(name);
  std::vector<double> values;
  for (const auto word : split(list, ", ")) {
    values.push_back(parse_number(word));
    if (std::isnan(values.back())) throw bad_value(name, "numbers separated by commas");
  }
  return values;
}

std::optional<double> Arguments::number(const std::string& name) const {
  if (!has(name) || text(name) == "auto") return std::nullopt;
  const double value = parse_number(text(name));
  if (!(value >= 0)) throw bad_value(name, "a number that is not negative");
  return value;
}

std::optional<std::size_t> Arguments::count(const std::string& name, std::size_t least) const {
  if (!has(name) || text(name) == "auto") return std::nullopt;
  const double value = parse_number(text(name));
  if (!(value >= static_cast<double>(least) && value <= 0x1p53) || value != std::floor(value)) {
    throw bad_value(name, concat("a whole number, ", least, " or more"));
  }
  return static_cast<std::size_t>(value);
}

std::optional<std::size_t> Arguments::bytes(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::string given = lower_case(text(name));
  const std::size_t end = std::min(given.find_first_of("kmgtb"), given.size());
  const std::string_view unit = std::string_view(given).substr(end);
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
  const double value = std::ldexp(parse_number(trim(given.substr(0, end))), static_cast<int>(10 * power));
  const bool known = unit.size() <= 1 || unit.substr(1) == "b" || unit.substr(1) == "ib";
  if (!known || !(value >= 1 && value <= 0x1p60)) throw bad_value(name, "a size such as 512M or 4G");
  return static_cast<std::size_t>(value);
}

}  // namespace bary::cli
