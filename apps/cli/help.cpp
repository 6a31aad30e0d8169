#include "help.hpp"

#include "report.hpp"

namespace bary::cli {
namespace {

std::string spelling_of(const Option& option) {
  const auto names = split(option.name, ",");
  return concat(names.size() > 1 ? concat("-", names[1], ", ") : "", "--", names[0], " ", option.value);
}

// One line.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char c : trim(text))
    line += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  return line + "\n";
}

std::string roff(const OptionGroup& group) {
  std::string text;
  for (const Option& option : group.options)
    text += concat(".TP\n.B\n", roff(spelling_of(option)), roff(option.help));
  return text;
}

}  // namespace

std::string synopsis(const Command& command) {
  return join(split(concat("bary ", command.name, " ", command.operand, " ", command.usage), " "), " ");
}

std::string overview(const std::vector<Command>& all) {
  std::vector<std::vector<std::string>> rows;
  std::string examples;
  for (const Command& command : all) {
    rows.push_back({synopsis(command), std::string(command.summary)});
    examples += concat("  ", command.examples.front(), "\n");
  }
  return concat("bary learns to predict structured outputs, such as angles and rankings.\n\nCommands:\n",
                aligned(rows, "  "), "\nExamples:\n", examples,
                "\n`bary COMMAND --help` lists a command's options, and `bary --version` the version.\n");
}

std::string help(const Command& command) {
  std::string text = concat("Usage: ", synopsis(command), "\n  ", command.summary, "\n");
  for (const OptionGroup& group : command.groups) {
    std::vector<std::vector<std::string>> rows;
    for (const Option& option : group.options)
      rows.push_back({spelling_of(option), std::string(option.help)});
    text += concat("\n", group.title, ":\n", aligned(rows, "  "));
  }
  return concat(text, "\nExamples:\n  ", join(command.examples, "\n  "), "\n");
}

std::string manual_page(const std::vector<Command>& all) {
  std::string page = ".TH BARY 1 \"\" \"bary " BARY_VERSION
                     "\"\n.SH NAME\nbary \\- learn to predict structured outputs\n.SH SYNOPSIS\n.nf\n";
  for (const Command& command : all) page += roff(synopsis(command));
  page += ".fi\n.SH COMMANDS\n";
  for (const Command& command : all) {
    page += concat(".SS\n", roff(synopsis(command)), roff(command.summary), ".PP\n.EX\n");
    for (const std::string& example : command.examples) page += roff(example);
    page += ".EE\n";
    for (const OptionGroup& group : command.groups)
      page += concat(".PP\n.I\n", roff(group.title), roff(group));
  }
  return concat(page, ".SH GENERAL OPTIONS\n", roff(general_options()),
                ".SH ENVIRONMENT\n.TP\n.B BARY_PLUGIN_PATH\nFolders of plugins, separated by colons.\n",
                ".TP\n.B XDG_DATA_HOME\nIts folder bary/plugins holds the installed plugins, and "
                "bary/networks the networks; by default "
                "~/.local/share.\n",
                ".SH EXIT STATUS\n0 for success, 1 for a failure, and 2 for wrong usage.\n");
}

}  // namespace bary::cli
