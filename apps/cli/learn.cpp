// The commands that learn: train and cv.
#include <bary/algebra/machine.hpp>
#include <bary/io/attachment.hpp>
#include <bary/io/stream.hpp>
#include <bary/model/file.hpp>
#include <bary/select/streaming.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "destination.hpp"
#include "forms.hpp"
#include "job.hpp"
#include "memory.hpp"
#include "report.hpp"

namespace bary::cli {
namespace {

// Every option is checked before the data is read.
struct TrainingInput {
  explicit TrainingInput(const Context& context)
      : context(context),
        space(open_space_for_any(context, open_forms(context))),
        options(context.train_options()) {
    reading = io::options_for(space, reading);
    reading.other_forms = open_forms(context);
    if (options.needs_times()) reading.time = options.time;
    if (options.fixed.memory != 0 && options.fixed.device.is_host())
      watch = keep_within(options.fixed.memory);
  }

  // The time limit counts the reading too.
  const TrainOptions& options_from_now() {
    if (options.time_limit > 0) options.time_limit = std::max(deadline.seconds_left(), 1e-3);
    return options;
  }

  void read_validation() {
    if (!context.arguments.has("validation")) return;
    io::ReadOptions own = reading;
    own.weight.clear();
    own.skip_lines.reset();  // they are those of the training file
    if (!own.outputs.empty()) own.outputs = context.arguments.required("validation-outputs");
    options.validation =
        io::read_examples(context.arguments.text("validation"), schema, true, own, context.monitor).data;
  }

  Problem pose(const std::filesystem::path& path) {
    io::Examples examples = io::read_training(path, reading, context.monitor);
    schema = examples.schema;
    if (schema.form != reading.form) space = open_space_for(context, schema.form);
    read_validation();
    return Problem::pose(space, std::move(examples.data));
  }

  // Several files, several processes, or a file that would crowd the memory are read in pieces. Tuning and a
  // metric make copies of the rows.
  std::optional<Stream> open_stream(const io::Shards& shards) {
    const auto memory = static_cast<double>(memory_bound(options.fixed.memory));
    const bool shared = shards.files.size() > 1 || job().team.size > 1;
    if (!shared && io::fits_in_memory(shards.files[0], reading, memory / 3)) return std::nullopt;
    const auto piece = static_cast<std::size_t>(std::clamp(memory / 200, 0x1p16, 0x1p23));
    auto opened = io::open_training(shards, reading, job().team, piece, context.monitor);
    if (!opened && shared)
      throw UsageError("only examples that are the rows of a table can come from several files or processes");
    if (!opened) return std::nullopt;
    schema = std::move(opened->schema);
    read_validation();
    return std::move(opened->stream);
  }

  const Context& context;
  Space space;
  TrainOptions options;
  Deadline deadline{options.time_limit};
  std::jthread watch;
  io::ReadOptions reading = context.read_options();
  io::Schema schema;
};

}  // namespace

void run_train(const Context& context) {
  const std::string path = context.arguments.required("model");
  const Team& team = job().team;
  if (team.leads()) require_output(context, "model", path);
  // A table may name it as an input, which a stream would show too late.
  if (std::error_code absent; io::is_picture_extension(path) && std::filesystem::exists(path, absent))
    throw UsageError(concat("--model ", path, " would overwrite a picture"));
  TrainingInput input(context);
  // The processes share one plan, which must fit the smallest machine.
  if (team.size > 1) input.options.fixed.memory = team.least(memory_bound(input.options.fixed.memory));
  io::Shards shards{context.data_files()};
  if (!input.reading.outputs.empty()) shards.outputs = io::expand(input.reading.outputs);
  if (shards.files.size() < team.size)
    context.monitor.note(
        concat("only ", shards.files.size(), " of the ", team.size, " processes have a file to read"));

  const auto stream = input.open_stream(shards);
  std::optional<Model> model;
  if (stream) {
    model = train(input.space, *stream, input.options_from_now(), context.monitor);
  } else {
    Problem problem = input.pose(shards.files[0]);
    model = train(std::move(problem), input.options_from_now(), context.monitor);
  }
  if (!model) return;
  if (stream) input.schema.target_names = model->record().target_names;
  if (context.arguments.has("gamma") && !model->record().settings.reads_gamma())
    context.monitor.warn("--gamma has no effect with this kernel and learner");
  io::attach_schema(*model, input.schema);
  save_model(*model, path);
  context.monitor.note(report(model->record(), false) + "saved " + path);
}

void run_cv(const Context& context) {
  const std::size_t folds = context.arguments.count("folds", 2).value_or(10);
  TrainingInput input(context);
  Problem problem = input.pose(context.arguments.operands().front());
  print(report(cross_validate(std::move(problem), folds, input.options_from_now(), context.monitor),
               context.arguments.has("json")));
}

}  // namespace bary::cli
