// `decode`: the barycentre of some outputs.
#include <bary/io/formats/table_reader.hpp>
#include <bary/io/forms/forms.hpp>
#include <bary/sdk/bound.hpp>

#include "commands.hpp"
#include "console.hpp"

namespace bary::cli {
namespace {

std::vector<double> given_weights(const Arguments& arguments, std::size_t count) {
  auto weights = arguments.has("weights") ? arguments.numbers("weights")
                                          : std::vector(count, 1 / static_cast<double>(count));
  if (weights.size() == count) return weights;
  throw UsageError(concat("--weights has ", weights.size(), " numbers for ", count, " outputs"));
}

}  // namespace

void run_decode(const Context& context) {
  Space space = context.open_space();
  if (!io::entry_of(space.traits().form).streams) {
    throw UsageError(concat("the outputs of the space '", space.name(),
                            "' depend on an input, so they have no barycentre alone"));
  }
  const io::Table table =
      io::read_table(context.arguments.operands().front(), {.header = false}, {.targets = true});
  const auto weights = given_weights(context.arguments, table.size());
  const Problem problem = Problem::pose(space, {.targets = table.cells(indices(table.width())),
                                                .inputs = std::vector<Cells>(table.size()),
                                                .locate = table.locator()});
  const Decoded result = sdk::Bound(problem.space, problem.outputs).decode(weights);
  print(io::csv_line(io::texts_of(problem.space.write({}, {&result.output, 1}).front()), context.formulas()));
  context.monitor.note(concat("objective ", result.objective, " (", name_of(result.verdict), ")"));
}

}  // namespace bary::cli
