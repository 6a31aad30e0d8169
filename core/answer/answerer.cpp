#include <bary/algebra/machine.hpp>
#include <bary/answer/assessors.hpp>
#include <bary/answer/fields.hpp>
#include <bary/confidence/spans.hpp>
#include <bary/data/lazy.hpp>
#include <bary/io/attachment.hpp>
#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/faults.hpp>
#include <bary/io/forms/words.hpp>
#include <bary/io/records/layout.hpp>
#include <bary/loader/registry.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

// The messages of files begin with a place, which a record does not have.
constexpr std::string_view kRecordPlace = "record";

std::string without_place(std::string_view message) {
  const std::string place = concat(kRecordPlace, ": ");
  return std::string(message.starts_with(place) ? message.substr(place.size()) : message);
}

io::RecordContext context_of(const Model& model, AnswerOptions& options) {
  io::Schema schema = options.schema ? std::move(*options.schema) : io::schema_of(model);
  io::RecordContext context{.schema = io::with_missing_codes(std::move(schema), options.reading),
                            .options = options.reading,
                            .limits = options.limits,
                            .names_files = options.names_files,
                            .has_labels = sdk::has_labels(model.space()),
                            .outputs = model.predicted_columns()};
  if (sdk::has_exclusive_labels(model.space())) {
    std::set<std::string> labels;
    for (const std::string& label : sdk::label_names(model.space())) labels.insert(lower_case(label));
    context.has_truths = labels == std::set<std::string>{"false", "true"};
  }
  const auto own_names = split(io::entry_of(context.schema.form).predicted, ",");
  if (!own_names.empty()) context.outputs.assign(own_names.begin(), own_names.end());
  for (const std::string_view name : split(options.reading.keep, ",")) context.kept.emplace_back(name);
  for (const std::size_t j : context.schema.kept) {
    if (options.reading.keep.empty()) context.kept.push_back(context.schema.name_of({.position = j}));
  }
  return context;
}

// Tags of another set would be read as unknown ones, and give a poor parse in silence.
void require_tagger_suits(const Answerer& tagger, const io::Schema& schema) {
  const io::Schema& own = tagger.schema();
  const bool takes_sentences =
      (schema.form == Form::sequences || schema.form == Form::trees) && schema.group.empty();
  if (!takes_sentences || (!schema.features.empty() && schema.features.size() != 2))
    throw UsageError("--tagger is for a model that takes a word and one tag for each token");
  if (own.form != Form::sequences || own.features.size() > 1 || own.token_columns.target_count > 1 ||
      !own.group.empty())
    throw UsageError("--tagger needs a model that gives a tag for each word, from the words alone");
  if (schema.features.empty() || schema.features[1].categories.empty()) return;
  const std::vector<std::string>& known = schema.features[1].categories;
  const auto is_known = [&](const std::string& tag) { return std::ranges::binary_search(known, tag); };
  if (2 * std::ranges::count_if(tagger.labels(), is_known) < std::ssize(tagger.labels()))
    throw UsageError(
        concat("--tagger gives other tags than the model has learned, such as ", io::quote(known.back())));
}

}  // namespace

class Answerer::State {
 public:
  State(const Model& model, AnswerOptions options)
      : model(model),
        monitor(options.monitor),
        context(context_of(model, options)),
        assessors(model, monitor),
        has_rows(io::entry_of(context.schema.form).streams),
        marks_spans(sdk::marks_spans(model.space()) && sdk::has_exclusive_labels(model.space())) {
    if (options.reading.registry != nullptr)
      context.options.registry = &registry_.emplace(*options.reading.registry);
    if (options.tagger == nullptr) return;
    require_tagger_suits(*options.tagger, context.schema);
    context.tag = [tagger = options.tagger->state_.get()](const std::vector<Cells>& words) {
      tagger->form();  // which opens its encoders
      Dataset sentences{.inputs = words};
      io::encode_words(sentences, tagger->context.schema, tagger->monitor);
      return tagger->model.predict(sentences, tagger->monitor);
    };
  }

  const io::RecordForm& form() const {
    return *form_.get([this] {
      const io::FormEntry& entry = io::entry_of(context.schema.form);
      const io::ReadOptions given{.recommend = context.options.recommend};
      io::require_options_apply(entry.options, given, concat("the form '", name_of(entry.form), "'"));
      io::open_encoders(context.schema, context.options);
      return entry.open_records(context);
    });
  }

  std::span<const std::string> labels() const {
    if (!context.has_labels) return {};
    return labels_.get([this] { return sdk::label_names(model.space(), model.record().target_names); });
  }

  const SpanFinder& finder() const {
    return finder_.get([this] { return SpanFinder(model, monitor); });
  }

  Record record_of(const Dataset& data, std::size_t i, const Answer& answer, const Questions& questions,
                   Draw draw, Record kept) const {
    const io::RecordForm& writer = form();
    const CellsView input = data.inputs.empty() ? CellsView() : data.inputs[i];
    Record prediction = writer.write(answer.prediction);
    for (Field& field : prediction) {
      if (answer.abstains()) field.value = nullptr;
    }
    Record others;
    if (answer.details) others = confidence_fields(*answer.details, questions, labels(), writer);
    if (draw == Draw::yes && !answer.abstains())
      others.add("drawing", svg_document(model.space().draw(input, answer.output)));
    Record fields = writer.echo(input);
    fields.append(std::move(prediction));
    return joined_fields(std::move(fields), std::move(others), std::move(kept));
  }

  // Of one record, or of any number of rows.
  std::vector<Record> answer(std::span<const Value> records, const Questions& questions, Draw draw) const {
    io::Reading reading = form().read(records, monitor);
    Dataset& data = reading.data;
    data.locate = [](std::size_t /*example*/) { return std::string(kRecordPlace); };
    const std::vector<Answer> answers =
        data.size() > 0 ? assessors.answer(data, questions) : std::vector<Answer>();
    std::vector<Record> results;
    results.reserve(answers.size());
    for (std::size_t i = 0; i < answers.size(); ++i)
      results.push_back(
          record_of(data, i, answers[i], questions, draw, has_rows ? kept_of(records[i]) : Record()));
    if (has_rows) return results;
    return {
        joined_fields({}, whole_answer(std::move(reading), std::move(results)), kept_of(records.front()))};
  }

  const Model& model;
  Monitor monitor;
  io::RecordContext context;
  Assessors assessors;
  bool has_rows;  // each record is one example, and many are read at once
  bool marks_spans;

 private:
  // From those to its examples, of which a raw text has one for each sentence.
  Record whole_answer(io::Reading reading, std::vector<Record> answers) const {
    Record whole = std::move(reading.fields);
    if (marks_spans && context.schema.group.empty()) {
      const io::Passages passages =
          reading.passages ? *reading.passages : io::passages_of_tokens(reading.data);
      whole.add("entities", entities_as_values(passages.locate(finder().find(reading.data)).front()));
    }
    if (reading.passages) {
      whole.add("sentences",
                Value::List(std::move_iterator(answers.begin()), std::move_iterator(answers.end())));
    } else {
      whole.append(std::move(answers.front()));
    }
    return whole;
  }

  // A field that was asked for by name shows as null if it is absent.
  Record kept_of(const Value& record) const {
    Record kept;
    if (context.kept.empty()) return kept;
    io::RecordLayout::Found found{std::vector<const Value*>(context.kept.size()), {}};
    if (record.is_record()) kept_layout_.find(record.record(), found);
    for (std::size_t k = 0; k < context.kept.size(); ++k) {
      const Value* whole = io::given_field(record, context.kept[k]);  // which may be an object
      const Value* value = whole != nullptr ? whole : found.cells[k];
      if (value != nullptr || !context.options.keep.empty())
        kept.add(context.kept[k], value != nullptr ? *value : Value());
    }
    return kept;
  }

  io::RecordLayout kept_layout_{context.kept, {}};
  std::optional<Registry> registry_;
  Lazy<std::unique_ptr<io::RecordForm>> form_;
  Lazy<std::vector<std::string>> labels_;
  Lazy<SpanFinder> finder_;
};

Answerer::Answerer(const Model& model, AnswerOptions options)
    : state_(std::make_unique<State>(model, std::move(options))) {}
Answerer::Answerer(Answerer&&) noexcept = default;
Answerer::~Answerer() = default;

const Model& Answerer::model() const { return state_->model; }
const io::Schema& Answerer::schema() const { return state_->context.schema; }
std::span<const std::string> Answerer::labels() const { return state_->labels(); }

Record Answerer::describe() const {
  const Space& space = model().space();
  const std::vector<std::string>& outputs = state_->context.outputs;
  Record fields{{"space", space.name()}, {"form", name_of(schema().form)}};
  fields.append(state_->form().describe());
  fields.add("outputs", Value::List(outputs.begin(), outputs.end()));
  fields.add("offers", Record{{"probabilities", state_->context.has_labels},
                              {"coverage", model().record().calibration.has_value()},
                              {"draw", space.draws()}});
  return fields;
}

void Answerer::prepare(const Questions& questions, Draw draw) const {
  if (draw == Draw::yes && !model().space().draws())
    throw UsageError(concat("the space '", model().space().name(), "' does not draw its outputs"));
  if (questions.any()) state_->assessors.find(questions);
}

Record Answerer::answer(const Value& record, const Questions& questions, Draw draw) const {
  prepare(questions, draw);
  try {
    return std::move(state_->answer({&record, 1}, questions, draw).front());
  } catch (const InputError& fault) {
    throw InputError(without_place(fault.what()));
  }
}

Record Answerer::answer(std::initializer_list<Field> record, const Questions& questions, Draw draw) const {
  return answer(Value(Record(record)), questions, draw);
}

std::vector<Record> Answerer::answer_all(std::span<const Value> records, const Questions& questions,
                                         Draw draw) const {
  prepare(questions, draw);
  state_->form();  // an encoder that cannot be opened is no fault of a record
  std::vector<Record> answers(records.size());
  const auto answer_run = [&](std::size_t next, std::size_t count) {
    io::isolate_faults(
        next, count,
        [&](std::size_t first, std::size_t size) {
          return state_->answer(records.subspan(first, size), questions, draw);
        },
        [&](std::vector<Record>& run) {
          for (Record& one : run) answers[next++] = std::move(one);
        },
        [&](std::size_t /*record*/, const Error& fault) {
          answers[next++].add("error", without_place(fault.what()));
        });
  };
  if (state_->has_rows) {
    answer_run(0, records.size());
  } else {
    parallel_for(records.size(), [&](std::size_t i) { answer_run(i, 1); });
  }
  return answers;
}

std::vector<Answer> Answerer::answer_examples(const Dataset& data, const Questions& questions,
                                              OnError on_error) const {
  if (on_error == OnError::stop) return state_->assessors.answer(data, questions);
  std::vector<Answer> answers;
  io::isolate_faults(
      0, data.size(),
      [&](std::size_t first, std::size_t count) {
        return state_->assessors.answer(count == data.size() ? data : data.select(indices(count, first)),
                                        questions);
      },
      [&](std::vector<Answer>& run) { std::ranges::move(run, std::back_inserter(answers)); },
      [&](std::size_t /*example*/, const Error& fault) { answers.push_back({.error = fault.what()}); });
  return answers;
}

Record Answerer::record_of(const Dataset& data, std::size_t example, const Answer& answer,
                           const Questions& questions, Record kept) const {
  if (!answer.error.empty()) return {{"error", answer.error}};
  return state_->record_of(data, example, answer, questions, Draw::no, std::move(kept));
}

Dataset Answerer::blank_row() const {
  const Value blank = schema().index_base ? Value(Record()) : Value(Value::List(schema().features.size()));
  return state_->form().read({&blank, 1}, {}).data;
}

void Answerer::prepare_entities() const { state_->finder(); }

std::vector<io::Entities> Answerer::entities(const io::Passages& passages) const {
  return passages.locate(state_->finder().find(passages.sentences));
}

}  // namespace bary
