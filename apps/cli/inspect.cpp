// The commands that describe: spaces, encoders, learners and info.
#include <bary/model/file.hpp>
#include <bary/sdk/blocks.hpp>

#include "child.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "report.hpp"

namespace bary::cli {
namespace {

constexpr double kSecondsToLoad = 10;

std::string abilities_of(const Plugin& plugin) {
  const auto names = capabilities_of(plugin);
  return names.empty() ? "a loss alone" : join(names, ", ");
}

std::string abilities_of(const EncoderPlugin& plugin) {
  std::vector<std::string_view> names;
  for (const sdk::Content content : sdk::kContents) {
    if (sdk::takes(plugin.descriptor(), content)) names.push_back(sdk::plural_of(content));
  }
  return join(names, ", ") + (plugin.descriptor().needs_folder != 0 ? "; with a folder" : "");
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

// In full, or as an entry of a list.
template <class Loaded>
std::string describe_plugin(const Loaded& plugin, bool in_full) {
  constexpr bool kIsSpace = std::is_same_v<Loaded, Plugin>;
  const std::string title =
      concat(plugin.name(), " ", plugin.descriptor().version, ": ", plugin.descriptor().summary);
  if (!in_full) return concat(title, "\n    ", abilities_of(plugin), "\n    ", plugin.path().string(), "\n");
  return concat(
      title, "\n\n", describe_options(kIsSpace ? "--set" : "--encoder-set", plugin.options()), "\n",
      aligned({{kIsSpace ? "capabilities" : "takes", abilities_of(plugin)}, {"library", plugin.path()}}));
}

// In a child process, after a warning for each file that it shadows.
Outcome inspect(const Context& context, PluginKind kind, const std::string& name, bool in_full) {
  const Registry& registry = context.registry;
  const auto describe = [&] {
    return kind == PluginKind::space ? describe_plugin(registry.find(name), in_full)
                                     : describe_plugin(registry.find_encoder(name), in_full);
  };
  const auto files = registry.files(name, kind);
  if (files.empty()) describe();  // says which there are
  for (std::size_t k = 1; k < files.size(); ++k)
    context.monitor.warn(concat(files[k].string(), " is shadowed by ", files[0].string()));
  Outcome outcome = in_child(describe, kSecondsToLoad);
  if (outcome.text.starts_with("it ") && !outcome.succeeded)
    outcome.text = concat(files[0].string(), " is refused as a plugin: ", outcome.text);
  return outcome;
}

void show_plugins(const Context& context, PluginKind kind) {
  if (const auto& names = context.arguments.operands(); !names.empty()) {
    const Outcome outcome = inspect(context, kind, names.front(), true);
    if (!outcome.succeeded) throw Error(outcome.text);
    return print(outcome.text);
  }
  std::string text;
  for (const std::string& name : context.registry.names(kind)) {
    const Outcome outcome = inspect(context, kind, name, false);
    outcome.succeeded ? void(text += outcome.text) : context.monitor.warn(outcome.text);
  }
  print(text);
}

}  // namespace

void run_spaces(const Context& context) { show_plugins(context, PluginKind::space); }
void run_encoders(const Context& context) { show_plugins(context, PluginKind::encoder); }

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
  const ModelRecord record = load_record(context.arguments.required("model"));
  print(context.arguments.has("json") ? report(record, true)
                                      : report(record, false) + report_importances(record));
}

}  // namespace bary::cli
