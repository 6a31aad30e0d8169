// The commands that decode: predict, eval and decode.
#include <bary/confidence/spans.hpp>
#include <bary/data/files.hpp>
#include <bary/io/attachment.hpp>
#include <bary/io/formats/table_reader.hpp>
#include <bary/io/forms/forms.hpp>
#include <bary/io/stream.hpp>
#include <bary/model/file.hpp>
#include <bary/report/report.hpp>
#include <bary/sdk/bound.hpp>
#include <bary/select/retrieval_card.hpp>

#include "answers.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "destination.hpp"
#include "report.hpp"
#include "shortlists.hpp"

namespace bary::cli {
namespace {

void for_each_piece(const Model& model, const Context& context, bool with_targets,
                    const std::function<void(const io::Examples&)>& visit) {
  const auto guarded = [&](const io::Examples& piece) {
    require_pictures_apart(context, piece);
    visit(piece);
  };
  io::read_in_pieces(context.arguments.operands().front(), io::schema_of(model), with_targets,
                     io::options_for(model.space(), context.read_options()), guarded, context.monitor);
}

std::vector<Array> predictions_in(std::span<const Assessment> assessed) {
  std::vector<Array> outputs(assessed.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = assessed[i].prediction.output;
  return outputs;
}

struct PredictionWriter {
  const Context& context;
  const Model& model;
  Answers answers{context, model};
  Drawings drawings{context, model.space()};

  // `assessed` stays empty unless something was asked.
  std::vector<Cells> predict(const io::Examples& examples, std::vector<Assessment>& assessed,
                             const Monitor& monitor) {
    const Dataset& data = examples.data;
    if (answers.asked()) assessed = answers.assess(data);
    const auto outputs = answers.asked() ? predictions_in(assessed) : outputs_of(model.decode(data, monitor));
    drawings.add(examples, outputs);
    return data.blame([&] { return model.space().write(data.inputs, outputs); });
  }

  std::string text_of(io::Examples piece) {
    if (piece.data.inputs.empty())
      piece.schema.target_names = sdk::predicted_columns(model.space(), piece.schema.target_names);
    std::vector<Assessment> assessed;
    const auto predictions = predict(piece, assessed, context.monitor);
    if (answers.asked()) return answers.format(std::move(piece), assessed, predictions);
    return io::format_predictions(piece, predictions, context.formulas());
  }

  // One at a time, so that memory does not grow with the folder.
  void write_files(const io::FormEntry& form) {
    const io::Schema schema = io::schema_of(model);
    const auto inputs = form.list_files(context.arguments.operands().front());
    const auto paths = picture_destinations(context, inputs, schema.picture.extension);
    std::vector<std::filesystem::path> written;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      context.monitor.progress("predicting", i, inputs.size());
      io::Examples one = io::read_examples(inputs[i], schema, false, context.read_options());
      one.continues = i > 0;
      one.predicted_columns = nullptr;
      std::vector<Assessment> assessed;
      const auto predictions = predict(one, assessed, context.monitor.muted());
      const bool abstains = answers.asked() && assessed[0].abstains;
      if (!abstains) {
        replace_file(paths[i], form.encode(predictions[0], schema, paths[i]));
        written.push_back(paths[i]);
      }
      if (answers.asked()) print(answers.format(std::move(one), assessed, {Cells{paths[i].string()}}));
    }
    context.monitor.progress("predicting", 1, 1);
    if (written.empty()) return;
    context.monitor.note(concat("wrote ", written[0].string(),
                                written.size() > 1 ? concat(" and ", written.size() - 1, " more") : ""));
  }
};

Model open_model(const Context& context) {
  Model model = load_model(context.arguments.required("model"), context.registry, context.monitor);
  model.use(context.device());
  return model;
}

void predict_candidates(const Context& context, const Model& model) {
  Shortlists shortlists(context, model);
  TextOutput output(context);
  for_each_piece(model, context, false,
                 [&](const io::Examples& piece) { output.append(shortlists.format(piece)); });
  output.finish();
  shortlists.finish();
}

void predict_spans(const Context& context, const Model& model) {
  refuse_beside(context.arguments, "spans",
                {"probabilities", "risk", "abstain", "coverage", "top", "explain", "draw", "keep"});
  const SpanFinder finder(model, context.monitor);
  TextOutput output(context);
  const auto answer = [&](const io::Passages& piece) {
    output.append(json_lines_of(piece.texts, piece.locate(finder.find(piece.sentences))));
  };
  io::read_passages(context.arguments.operands().front(), io::schema_of(model),
                    io::options_for(model.space(), context.read_options()), answer, context.monitor);
  output.finish();
}

void evaluate_candidates(const Context& context, const Model& model) {
  const Shortlists shortlists(context, model);
  RetrievalCard card(shortlists.retriever(), context.arguments.count("top", 1).value_or(1));
  for_each_piece(model, context, true, [&](const io::Examples& piece) { card.add(piece.data, piece.keys); });
  print(report(Scores{card.finish()}, context.arguments.has("json")));
}

std::vector<double> given_weights(const Arguments& arguments, std::size_t count) {
  auto weights = arguments.has("weights") ? arguments.numbers("weights")
                                          : std::vector(count, 1 / static_cast<double>(count));
  if (weights.size() == count) return weights;
  throw UsageError(concat("--weights has ", weights.size(), " numbers for ", count, " outputs"));
}

}  // namespace

void run_predict(const Context& context) {
  const Model model = open_model(context);
  if (context.arguments.has("candidates")) return predict_candidates(context, model);
  if (context.arguments.has("spans")) return predict_spans(context, model);
  PredictionWriter writer{context, model};
  const io::FormEntry& form = io::entry_of(model.space().traits().form);
  if (form.encode != nullptr) return writer.write_files(form);
  TextOutput output(context);
  for_each_piece(model, context, false,
                 [&](const io::Examples& piece) { output.append(writer.text_of(piece)); });
  output.finish();
}

void run_eval(const Context& context) {
  const Arguments& arguments = context.arguments;
  const Model model = open_model(context);
  if (arguments.has("candidates")) return evaluate_candidates(context, model);
  if (arguments.has("top")) throw UsageError("--top has no effect on eval without --candidates");
  Drawings drawings(context, model.space());
  const Scoring scoring{arguments.number("coverage"), arguments.number("abstain"), arguments.has("balance")};
  const auto add_all_to = [&](auto& judge) {
    for_each_piece(model, context, true,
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
