// The commands that describe: spaces, learners and info.
#include <bary/model/file.hpp>

#include "child.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "report.hpp"

namespace bary::cli {
namespace {

constexpr double kSecondsToLoad = 10;

std::string capabilities_of(const Plugin& plugin) {
  const auto names = plugin.capabilities();
  return names.empty() ? "a loss alone" : join(names, ", ");
}

// describe(plugin), in a child process, after a warning for each file that it shadows.
Outcome inspect(const Context& context, const std::string& name, std::string (*describe)(const Plugin&)) {
  const auto files = context.registry.files(name);
  if (files.empty()) context.registry.find(name);  // says which there are
  for (std::size_t k = 1; k < files.size(); ++k)
    context.monitor.warn(concat(files[k].string(), " is shadowed by ", files[0].string()));
  Outcome outcome = in_child([&] { return describe(context.registry.find(name)); }, kSecondsToLoad);
  if (outcome.text.starts_with("it ") && !outcome.succeeded)
    outcome.text = concat(files[0].string(), " is refused as a plugin: ", outcome.text);
  return outcome;
}

std::string list_spaces(const Context& context) {
  std::string text;
  for (const std::string& name : context.registry.names()) {
    const Outcome outcome = inspect(context, name, [](const Plugin& plugin) {
      return concat(plugin.name(), " ", plugin.descriptor().version, ": ", plugin.descriptor().summary,
                    "\n    ", capabilities_of(plugin), "\n    ", plugin.path().string(), "\n");
    });
    outcome.succeeded ? void(text += outcome.text) : context.monitor.warn(outcome.text);
  }
  return text;
}

std::string describe_options(std::string_view flag, std::span<const bary_option> options) {
  constexpr std::array<std::string_view, 5> kPlaceholders{"", "NUMBER", "INTEGER", "TEXT", "FILE"};
  std::string text;
  for (const bary_option& option : options) {
    const auto values = concat(option.values, "|", kPlaceholders.at(option.type));
    text += concat("  ", flag, " ", option.name, "=", join(split(values, "|"), "|"),
                   *option.fallback == '\0' ? "" : concat("  (default ", option.fallback, ")"),
                   *option.candidates == '\0' ? "" : "  (tuned unless given)", "\n      ", option.help, "\n");
  }
  return text;
}

std::string describe_space(const Plugin& plugin) {
  return concat(plugin.name(), " ", plugin.descriptor().version, ": ", plugin.descriptor().summary, "\n\n",
                describe_options("--set", plugin.options()), "\n",
                aligned({{"capabilities", capabilities_of(plugin)}, {"library", plugin.path()}}));
}

}  // namespace

void run_spaces(const Context& context) {
  const auto& names = context.arguments.operands();
  if (names.empty()) return print(list_spaces(context));
  const Outcome outcome = inspect(context, names.front(), describe_space);
  if (!outcome.succeeded) throw Error(outcome.text);
  print(outcome.text);
}

void run_learners(const Context& context) {
  if (const auto& names = context.arguments.operands(); !names.empty()) {
    const Learner& learner = find_learner(names.front());
    return print(concat(learner.name, ": ", learner.summary, "\n\n",
                        describe_options("--learner-set", learner.options), "\nA space needs ", learner.needs,
                        ".\n"));
  }
  std::vector<std::vector<std::string>> rows;
  for (const Learner* known : learners()) {
    const Learner& learner = *known;
    std::vector<std::string> options;
    for (const bary_option& option : learner.options) options.emplace_back(option.name);
    rows.push_back({std::string(learner.name),
                    concat(learner.summary, options.empty() ? "" : concat(" (", join(options, ", "), ")"))});
  }
  print(aligned(rows));
}

void run_info(const Context& context) {
  print(report(load_record(context.arguments.required("model")), context.arguments.has("json")));
}

}  // namespace bary::cli
