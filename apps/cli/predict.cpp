// `predict`: from a file of examples or of records, to their answers in its own format, CSV or JSON Lines.
#include <bary/io/attachment.hpp>
#include <bary/io/forms/forms.hpp>
#include <bary/io/records/json_lines.hpp>
#include <bary/io/stream.hpp>

#include "answers.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "destination.hpp"
#include "pieces.hpp"
#include "shortlists.hpp"

namespace bary::cli {
namespace {

OnError on_error_of(const Arguments& arguments) {
  constexpr std::array<std::string_view, 2> kChoices{"stop", "row"};
  return arguments.choice<OnError>("on-error", kChoices).value_or(OnError::stop);
}

// Whether JSON Lines or CSV is asked for, by the option or by the name of the output.
std::optional<bool> wants_json(const Arguments& arguments) {
  constexpr std::array<std::string_view, 2> kFormats{"csv", "jsonl"};
  if (const auto given = arguments.choice<bool>("output-format", kFormats)) return given;
  const std::string extension = io::extension_of(arguments.text("output"));
  if (extension == ".jsonl" || extension == ".ndjson") return true;
  return extension == ".csv" ? std::optional(false) : std::nullopt;
}

void append_line(const Value& record, std::string& lines) {
  append_json(record, lines);
  lines += '\n';
}

// A cell that is spelled as JSON would spell it is a number, so 007 stays a string.
Record kept_fields(const io::Examples& piece, std::size_t row) {
  Record fields;
  for (std::size_t j = 0; j < piece.kept_names.size(); ++j) {
    const std::string text = piece.kept[row].text(j);
    const double number = parse_number(text);
    const bool is_number = std::isfinite(number) && text == spell(number);
    fields.add(piece.kept_names[j], text.empty() ? Value() : is_number ? Value(number) : Value(text));
  }
  return fields;
}

class Prediction {
 public:
  explicit Prediction(const Context& context)
      : context_(context),
        arguments_(context.arguments),
        file_(arguments_.operands().front()),
        model_(open_model(context)),
        form_(io::entry_of(model_.space().traits().form)),
        questions_(questions_of(arguments_)),
        on_error_(on_error_of(arguments_)),
        options_(io::options_for(model_.space(), context.read_options())) {
    options_.keeps_faults = on_error_ == OnError::row;
  }

  void run() {
    if (arguments_.has("candidates")) return choose_candidates();
    if (arguments_.has("spans"))
      refuse_beside(arguments_, "spans",
                    {"probabilities", "risk", "abstain", "coverage", "top", "explain", "draw"});
    const bool has_records = io::holds_json_lines(file_, options_);
    if (has_records) options_.format = io::Format::jsonl;
    const bool writes_json = wants_json(arguments_).value_or(has_records || arguments_.has("spans"));
    if (arguments_.has("tagger") && !(has_records && writes_json))
      throw UsageError("--tagger is for JSON Lines; pipe any other file through the tagger first");
    open_answerer(has_records && writes_json);
    if (arguments_.has("spans") && !writes_json) throw UsageError("--spans writes JSON Lines, and no CSV");
    if (has_records && writes_json) {
      answer_records();
    } else if (arguments_.has("spans")) {
      find_spans();
    } else if (form_.encode != nullptr && !has_records && !writes_json) {
      write_pictures();
    } else {
      require_examples_suit(has_records, writes_json);
      answer_examples(writes_json);
    }
    if (errors_ > 0)
      context_.monitor.warn(concat(errors_, " of ", answered_, " got an error in place of an answer"));
  }

 private:
  void open_answerer(bool of_records) {
    if (arguments_.has("tagger")) {
      tagger_model_.emplace(open_model(context_, "tagger"));
      tagger_.emplace(*tagger_model_, AnswerOptions{.reading = {.registry = &context_.registry}});
    }
    Monitor monitor = of_records ? io::without_repeats(context_.monitor) : context_.monitor;
    if (form_.encode != nullptr) monitor.on_progress = nullptr;  // it is counted in files
    answerer_.emplace(model_, AnswerOptions{.reading = options_,
                                            .names_files = true,
                                            .tagger = tagger_ ? &*tagger_ : nullptr,
                                            .monitor = monitor});
    answerer_->prepare(questions_);
  }

  // The lines of some files are not their examples, so their answers do not turn into each other.
  void require_examples_suit(bool has_records, bool writes_json) const {
    const io::Schema& schema = answerer_->schema();
    const bool has_sentences =
        (schema.form == Form::sequences || schema.form == Form::trees) && schema.group.empty();
    if (has_records && (has_sentences || form_.encode != nullptr))
      throw UsageError("the answers to these records are no rows of CSV; write them as JSON Lines");
    if (writes_json && !form_.streams && !has_sentences)
      throw UsageError(
          "this model writes JSON Lines only if it reads them, with a whole example on each line");
  }

  void count(std::string_view error) {
    ++answered_;
    errors_ += error.empty() ? 0 : 1;
  }

  void answer_records() {
    if (arguments_.has("draw")) throw UsageError("--draw does not apply to records; add --output-format csv");
    // A record may name a picture, which this would then overwrite.
    if (io::is_picture_extension(arguments_.text("output")))
      throw UsageError(
          concat("--output ", arguments_.text("output"), " names a picture, and the answers are JSON Lines"));
    if (arguments_.has("spans")) answerer_->prepare_entities();
    TextOutput output(context_);
    io::read_json_lines(file_, options_, [&](const io::JsonLines& piece) {
      std::vector<Record> answers = answerer_->answer_all(piece.records, questions_);
      std::string lines;
      for (std::size_t i = 0; i < answers.size(); ++i) {
        std::string error;
        if (const Value* own = answers[i].find("error"))
          error = concat(piece.places.place(i), ": ", own->text());
        if (piece.places.faults.contains(i)) error = piece.places.faults.at(i);
        if (!error.empty() && on_error_ == OnError::stop) throw InputError(error);
        count(error);
        append_line(error.empty() ? std::move(answers[i]) : Record{{"error", error}}, lines);
      }
      output.append(lines);
    });
    output.finish();
  }

  void answer_examples(bool writes_json) {
    AnswerTable table(context_, *answerer_, on_error_);
    Drawings drawings(context_, model_.space());
    TextOutput output(context_);
    for_each_piece(context_, file_, answerer_->schema(), false, options_, [&](const io::Examples& piece) {
      std::vector<Answer> answers = piece.fault.empty()
                                        ? answerer_->answer_examples(piece.data, questions_, on_error_)
                                        : std::vector<Answer>{{.error = piece.fault}};
      for (const Answer& answer : answers) count(answer.error);
      drawings.add(piece, answers);
      if (!writes_json) return output.append(table.format(piece, std::move(answers)));
      std::string lines;
      for (std::size_t i = 0; i < answers.size(); ++i)
        append_line(answerer_->record_of(piece.data, i, answers[i], questions_, kept_fields(piece, i)),
                    lines);
      output.append(lines);
    });
    output.finish();
  }

  // One at a time, so that memory does not grow with the folder.
  void write_pictures() {
    const io::Schema& schema = answerer_->schema();
    const auto inputs = form_.list_files(file_.path);
    const auto paths = picture_destinations(context_, inputs, schema.picture.extension);
    AnswerTable table(context_, *answerer_, OnError::stop);
    Drawings drawings(context_, model_.space());
    std::vector<std::filesystem::path> written;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      context_.monitor.progress("predicting", i, inputs.size());
      io::Examples one;
      std::vector<Answer> answers;
      try {
        one = io::read_examples(inputs[i], schema, false, context_.read_options());
        answers = answerer_->answer_examples(one.data, questions_);
      } catch (const InputError& fault) {
        if (on_error_ == OnError::stop) throw;
        context_.monitor.warn(fault.what());
        count(fault.what());
        continue;
      }
      one.continues = answered_ > errors_;
      one.predicted_columns = nullptr;
      count("");
      drawings.add(one, answers);
      if (!answers[0].abstains()) {
        replace_file(paths[i], form_.encode(answers[0].prediction, schema, paths[i]));
        written.push_back(paths[i]);
      }
      answers[0].prediction = Cells{paths[i].string()};
      if (questions_.any()) print(table.format(std::move(one), std::move(answers)));
    }
    context_.monitor.progress("predicting", 1, 1);
    if (written.empty()) return;
    context_.monitor.note(concat("wrote ", written[0].string(),
                                 written.size() > 1 ? concat(" and ", written.size() - 1, " more") : ""));
  }

  void find_spans() {
    refuse_beside(arguments_, "spans", {"keep", "on-error"});
    answerer_->prepare_entities();
    TextOutput output(context_);
    const auto answer = [&](const io::Passages& piece) {
      const std::vector<io::Entities> entities = answerer_->entities(piece);
      std::string lines;
      for (std::size_t i = 0; i < entities.size(); ++i)
        append_line(Record{{"text", piece.texts[i]}, {"entities", entities_as_values(entities[i])}}, lines);
      output.append(lines);
    };
    io::read_passages(file_, answerer_->schema(), options_, answer, context_.monitor);
    output.finish();
  }

  void choose_candidates() {
    refuse_beside(arguments_, "candidates", {"on-error", "tagger"});
    if (wants_json(arguments_) == true) throw UsageError("--candidates writes CSV, and no JSON Lines");
    Shortlists shortlists(context_, model_);
    TextOutput output(context_);
    for_each_piece(context_, file_, io::schema_of(model_), false, options_,
                   [&](const io::Examples& piece) { output.append(shortlists.format(piece)); });
    output.finish();
    shortlists.finish();
  }

  const Context& context_;
  const Arguments& arguments_;
  io::InputPath file_;
  Model model_;
  const io::FormEntry& form_;
  Questions questions_;
  OnError on_error_;
  io::ReadOptions options_;
  std::optional<Model> tagger_model_;
  std::optional<Answerer> tagger_;
  std::optional<Answerer> answerer_;
  std::size_t answered_ = 0;
  std::size_t errors_ = 0;
};

}  // namespace

void run_predict(const Context& context) { Prediction(context).run(); }

}  // namespace bary::cli
