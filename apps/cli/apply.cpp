// The commands that decode: predict, eval and decode.
#include <bary/data/files.hpp>
#include <bary/io/attachment.hpp>
#include <bary/io/pictures/album.hpp>
#include <bary/io/records.hpp>
#include <bary/io/stream.hpp>
#include <bary/model/examination.hpp>
#include <bary/model/file.hpp>
#include <bary/sdk/bound.hpp>

#include "../page/page.hpp"
#include "answers.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "destination.hpp"
#include "report.hpp"

namespace bary::cli {
namespace {

void for_each_piece(const Model& model, const Context& context, bool with_targets,
                    const std::function<void(const io::Examples&)>& visit) {
  io::read_in_pieces(context.arguments.operands().front(), io::schema_of(model), with_targets,
                     context.read_options(), visit, context.monitor);
}

std::vector<Array> predictions_in(std::span<const Assessment> assessed) {
  std::vector<Array> outputs(assessed.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = assessed[i].prediction.output;
  return outputs;
}

struct Predictor {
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

  std::string for_spreadsheets(std::string csv) const {
    return context.arguments.has("no-formulas") ? io::without_formulas(csv) : std::move(csv);
  }

  std::string text_of(const io::Examples& piece) {
    std::vector<Assessment> assessed;
    const auto predictions = predict(piece, assessed, context.monitor);
    if (answers.asked()) return for_spreadsheets(answers.format(piece, assessed, predictions));
    if (context.arguments.has("no-formulas") && io::has_tokens(piece.schema.form) &&
        piece.schema.group.empty())
      throw UsageError("--no-formulas applies to CSV, and sentences are written in their own format");
    return for_spreadsheets(io::format_predictions(piece, predictions));
  }

  // One at a time, so that memory does not grow with the folder.
  void write_pictures() {
    const io::Schema schema = io::schema_of(model);
    const auto inputs = io::list_pictures(context.arguments.operands().front());
    const auto paths = picture_destinations(context, inputs, schema.picture.extension);
    io::PictureFormat format = schema.picture;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      context.monitor.progress("predicting", i, inputs.size());
      io::Examples one = io::read_album(inputs[i], "", schema.form);
      one.continues = i > 0;
      std::vector<Assessment> assessed;
      const auto pictures = predict(one, assessed, context.monitor.muted());
      format.extension = lower_case(paths[i].extension().string());
      replace_file(paths[i], io::encode_picture(pictures[0].numbers(), format, io::meaning_of(schema.form)));
      if (answers.asked())
        print(for_spreadsheets(answers.format(std::move(one), assessed, {Cells{paths[i].string()}})));
    }
    context.monitor.progress("predicting", 1, 1);
    context.monitor.note(concat("wrote ", paths[0].string(),
                                paths.size() > 1 ? concat(" and ", paths.size() - 1, " more") : ""));
  }
};

Model open_model(const Context& context) {
  Model model = load_model(context.arguments.required("model"), context.registry, context.monitor);
  model.use(context.device());
  return model;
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
  Predictor predictor{context, model};
  if (io::is_picture(model.space().traits().form)) return predictor.write_pictures();
  const std::string path = context.arguments.text("output");
  std::optional<Replacement> file;
  if (!path.empty() && path != "-") {
    context.require_output("output", path);
    file.emplace(path);
  }
  for_each_piece(model, context, false, [&](const io::Examples& piece) {
    const std::string text = predictor.text_of(piece);
    file ? file->append(text) : print(text);
  });
  if (file) file->finish();
}

void run_eval(const Context& context) {
  const Model model = open_model(context);
  Drawings drawings(context, model.space());
  const std::string path = context.arguments.text("report");
  if (!path.empty()) context.require_output("report", path);
  page::Findings findings(model);
  Examination examination(model.space());
  for_each_piece(model, context, true, [&](const io::Examples& piece) {
    const Dataset& data = piece.data;
    const auto truths = read_outputs(model.space(), data);
    auto decoded = model.decode(data, context.monitor);
    if (!path.empty()) data.blame([&] { findings.add(data, decoded, truths); });
    const auto outputs = outputs_of(std::move(decoded));
    drawings.add(piece, outputs);
    examination.add(data, outputs, truths);
  });
  const Evaluation evaluation = examination.finish();
  if (!path.empty()) {
    const std::string title =
        concat(context.arguments.text("model"), " on ", context.arguments.operands().front());
    replace_file(path, page::write(title, evaluation, summary_of(model.record()), findings));
    context.monitor.note("wrote " + path);
  }
  print(report(evaluation, context.arguments.has("json")));
}

void run_decode(const Context& context) {
  Space space = context.open_space();
  if (space.traits().form != Form::table) {
    throw UsageError(concat("the outputs of the space '", space.name(),
                            "' depend on an input, so they have no barycentre alone"));
  }
  const io::Table table =
      io::read_table(context.arguments.operands().front(), {.header = false, .spaces_may_be_text = true});
  const auto weights = given_weights(context.arguments, table.size());
  const Problem problem = Problem::pose(space, {.targets = table.cells(indices(table.width())),
                                                .inputs = std::vector<Cells>(table.size()),
                                                .locate = table.locator()});
  const Decoded result = sdk::Bound(problem.space, problem.outputs).decode(weights);
  print(io::csv_line(io::texts_of(problem.space.write({}, {&result.output, 1}).front())));
  context.monitor.note(concat("objective ", result.objective, " (", name_of(result.verdict), ")"));
}

}  // namespace bary::cli
