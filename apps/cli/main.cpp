#include <csignal>

#include <bary/algebra/blas.hpp>
#include <bary/model/file.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "destination.hpp"
#include "help.hpp"
#include "job.hpp"

namespace bary::cli {
namespace {

void run(Command command, const std::vector<std::string>& words) {
  command.groups.push_back(general_options());
  Arguments arguments(words, command.groups);
  if (arguments.has("help")) return print(help(command));
  const auto& operands = arguments.operands();
  if (operands.size() > (command.operand.empty() ? 0 : 1) && !command.operand.ends_with("...") &&
      command.run != run_plugin) {
    throw UsageError(concat("'", operands.back(), "' is not expected in `", synopsis(command), "`"));
  }
  if (operands.empty() && !command.operand.empty() && !command.operand.starts_with('[')) {
    throw UsageError(concat(command.operand, " is missing from `", synopsis(command), "`"));
  }
  if (command.run == run_train) join_job();
  const Context context(std::move(arguments));
  if (command.run != run_plugin) require_inputs_apart_from_stdout(context);  // its operands are not data
  command.run(context);
}

void dispatch(std::vector<std::string> words) {
  const auto all = commands();
  if (words.empty()) throw UsageError("a command is needed\n\n" + overview(all));
  if (words[0] == "help" && words.size() > 1) words = {words[1], "--help"};
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") return print(overview(all));
  if (words[0] == "--man") return print(manual_page(all));
  if (words[0] == "--version") {
    return print(concat("bary " BARY_VERSION "\nmodel format ", kModelFormat, ", plugin interface ",
                        BARY_INTERFACE_MAJOR, ".", BARY_INTERFACE_MINOR, "\n", describe_blas(), "\n"));
  }
  for (const Command& command : all) {
    if (command.name == words[0]) return run(command, {words.begin() + 1, words.end()});
  }
  throw UsageError(concat("there is no command '", words[0], "'; `bary --help` lists them"));
}

int status_of(std::vector<std::string> words) {
  const auto fail = [](std::string_view message, int status) {
    const Team& team = job().team;
    print_error(concat(team.size > 1 ? concat("rank ", team.rank, ": ") : "", message));
    return status;
  };
  try {
    dispatch(std::move(words));
    return 0;
  } catch (const UsageError& fault) {
    return fail(fault.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory; a lower --memory or fewer --centers needs less", 1);
  } catch (const std::exception& fault) {
    return fail(fault.what(), 1);
  }
}

}  // namespace
}  // namespace bary::cli

int main(int count, char** words) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then an error like a full disk
  const int status = bary::cli::status_of({words + 1, words + count});
  status == 0 ? bary::cli::job().finish() : bary::cli::job().abort(status);
  return status;
}
