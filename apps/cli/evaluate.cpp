// `eval`: the figures of a model on examples with targets, and its report.
#include <bary/io/attachment.hpp>
#include <bary/report/report.hpp>
#include <bary/select/retrieval_card.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "destination.hpp"
#include "pieces.hpp"
#include "report.hpp"
#include "shortlists.hpp"

namespace bary::cli {
namespace {

void for_each_test_piece(const Context& context, const Model& model,
                         const std::function<void(const io::Examples&)>& visit) {
  for_each_piece(context, context.arguments.operands().front(), io::schema_of(model), true,
                 io::options_for(model.space(), context.read_options()), visit);
}

void evaluate_candidates(const Context& context, const Model& model) {
  const Shortlists shortlists(context, model);
  RetrievalCard card(shortlists.retriever(), context.arguments.count("top", 1).value_or(1));
  for_each_test_piece(context, model, [&](const io::Examples& piece) { card.add(piece.data, piece.keys); });
  print(report(Scores{card.finish()}, context.arguments.has("json")));
}

}  // namespace

void run_eval(const Context& context) {
  const Arguments& arguments = context.arguments;
  const Model model = open_model(context);
  if (arguments.has("candidates")) return evaluate_candidates(context, model);
  if (arguments.has("top")) throw UsageError("--top has no effect on eval without --candidates");
  Drawings drawings(context, model.space());
  const Scoring scoring{arguments.number("coverage"), arguments.number("abstain"), arguments.has("balance")};
  const auto add_all_to = [&](auto& judge) {
    for_each_test_piece(context, model,
                        [&](const io::Examples& piece) { drawings.add(piece, judge.add(piece.data)); });
  };
  const std::string path = arguments.text("report");
  if (path.empty()) {
    Scorecard card(model, scoring, context.monitor);
    add_all_to(card);
    return print(report(card.finish(), arguments.has("json")));
  }
  require_output(context, "report", path);
  Report findings(model,
                  {.title = concat(arguments.text("model"), " on ", arguments.operands().front()),
                   .scoring = scoring,
                   .baseline = concat("the column “", context.read_options().baseline, "”")},
                  context.monitor);
  add_all_to(findings);
  replace_file(path, findings.page());
  context.monitor.note("wrote " + path);
  print(report(findings.scores(), arguments.has("json")));
}

}  // namespace bary::cli
