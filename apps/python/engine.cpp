#include "engine.hpp"

#include <future>

#include <bary/algebra/thread_scope.hpp>
#include <bary/io/columns/spelling.hpp>

#include "examples.hpp"

namespace bary::python {
namespace {

// As the targets of training were.
Candidates respelled(Candidates candidates, const io::Schema& schema) {
  for (Cells& target : candidates.targets) {
    if (!CellsView(target).has_text()) continue;
    Cells own;
    for (std::size_t k = 0; k < target.size(); ++k)
      own.add(io::respelled(target.text(k), schema.target_column(k).spelling), target.numbers()[k]);
    target = std::move(own);
  }
  return candidates;
}

}  // namespace

Engine::Engine(const py::object& python_space, const std::vector<std::string>& plugin_path, int threads,
               py::function tell)
    : registry_({plugin_path.begin(), plugin_path.end()}), threads_(threads), tell_(std::move(tell)) {
  monitor_.on_message = [this](Level level, const std::string& message) {
    const std::scoped_lock lock(mutex_);
    messages_.emplace_back(level, message);
  };
  monitor_.is_cancelled = [this] { return interrupted_.load(); };
  if (python_space.is_none()) return;
  plugin_ = std::make_unique<PythonPlugin>(python_space);
  registry_.add(plugin_->descriptor());
}

void Engine::deliver() {
  std::unique_lock lock(mutex_);
  const auto messages = std::exchange(messages_, {});
  lock.unlock();
  for (const auto& [level, message] : messages) tell_(level == Level::warning, text_of(message));
}

// OpenMP keeps a limit for each thread, and threadpoolctl sets that of the caller's.
std::size_t Engine::thread_count() const {
  if (threads_ > 0) return threads_;
  const auto spared = static_cast<std::size_t>(std::max(-1 - threads_, 0));
  return std::max(available_threads(), spared + 1) - spared;
}

void Engine::run(const std::function<void()>& work) {
  auto done = std::async(std::launch::async, [&, threads = thread_count()] {
    use_threads(threads);
    work();
  });
  const auto finishes = [&] {
    const py::gil_scoped_release release;
    return done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  try {
    while (!finishes()) {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      deliver();
    }
  } catch (...) {
    interrupted_ = true;
    while (!finishes()) continue;
    interrupted_ = false;
    throw;
  }
  deliver();
  if (plugin_) plugin_->rethrow();
  done.get();
}

void Engine::open(const std::string& name, const Options& options, std::uint64_t seed) {
  SpaceSettings settings;
  for (const auto& [key, value] : options) {
    const bool is_file = value.find('\n') != std::string::npos;
    settings[key] = is_file ? Setting{kInMemory, value, true} : Setting{value, "", true};
  }
  const auto find = [registry = registry_](const std::string& plugin) { return registry.find(plugin); };
  space_.emplace(name, std::move(settings), find, SpaceContext{monitor_, seed});
}

void Engine::fit(const py::handle& data, const TrainOptions& options) {
  Given given(data, registry_);
  if (options.needs_times()) given.ask_for_times(options.time);
  run([&] {
    io::Examples examples = given.for_training(space_.value(), monitor_);
    model_ = train(space_.value(), std::move(examples.data), options, monitor_);
    io::attach_schema(*model_, schema_ = std::move(examples.schema));
  });
}

void Engine::load(std::string_view bytes) {
  run([&] {
    model_ = decode_model(bytes, registry_, monitor_);
    space_ = model_->space();
    schema_ = io::schema_of(*model_);
  });
}

Model& Engine::model() {
  if (!model_) throw UsageError("there is no model yet");
  return *model_;
}

Answerer Engine::answerer() { return Answerer(model(), {.schema = schema_, .monitor = monitor_}); }

py::str Engine::answer(const std::string& request, const std::vector<std::string>& encoders) {
  // Below this size, a thread of its own would take longer than the work.
  constexpr std::size_t kShortRequest = 1 << 12;
  if (!for_records_) {
    const io::ReadOptions reading{.encoders = encoders, .registry = &registry_};
    Answerer opened(model(), {.reading = reading, .schema = schema_, .monitor = monitor_});
    opened.describe();  // which throws if a network is not found, so that another call may name it
    for_records_.emplace(std::move(opened));
  }
  std::string reply;
  const auto work = [&] { reply = answer_request(*for_records_, request).json; };
  if (plugin_ || request.size() > kShortRequest) {
    run(work);
  } else {
    const py::gil_scoped_release release;
    const ThreadScope threads(1);
    work();
  }
  deliver();
  return text_of(reply);
}

py::object Engine::predict(const py::handle& data) {
  Given given(data, registry_);
  std::vector<Cells> predictions;
  std::optional<std::string> text;
  run([&] {
    const io::Examples examples = given.for_prediction(schema_, monitor_);
    for (Answer& answer : answerer().answer_examples(examples.data))
      predictions.push_back(std::move(answer.prediction));
    if (examples.format) text = io::format_predictions(examples, predictions);
  });
  return text ? py::object(text_of(*text)) : batch_of(predictions);
}

py::tuple Engine::probabilities(const py::handle& data) {
  Given given(data, registry_);
  std::vector<Cells> tables;
  run([&] {
    const Dataset examples = given.for_prediction(schema_, monitor_).data;
    for (const Answer& answer : answerer().answer_examples(examples, {.probabilities = true}))
      tables.emplace_back(answer.details->assessment.probabilities);
  });
  return batch_of(tables);
}

Scores Engine::score(const py::handle& data, const Scoring& scoring) {
  Given given(data, registry_);
  Scores scores;
  run([&] {
    Scorecard card(model(), scoring, monitor_);
    card.add(given.for_evaluation(schema_, model().space(), monitor_).data);
    scores = card.finish();
  });
  return scores;
}

Engine::Reported Engine::report(const py::handle& data, const ReportOptions& options) {
  Given given(data, registry_);
  Reported reported;
  run([&] {
    Report findings(model(), options, monitor_);
    findings.add(given.for_evaluation(schema_, model().space(), monitor_).data);
    reported = {findings.scores(), findings.conclusion(), findings.page()};
  });
  return reported;
}

Evaluation Engine::evaluate(const py::handle& data) {
  Given given(data, registry_);
  Evaluation evaluation;
  run([&] {
    evaluation = model().evaluate(given.for_evaluation(schema_, model().space(), monitor_).data, monitor_);
  });
  return evaluation;
}

Matrix<double> Engine::weights(const py::handle& data) {
  if (!io::entry_of(form()).streams)
    throw UsageError("the weights of this model are on parts; `assess` with explain= sums them by example");
  Given given(data, registry_);
  Matrix<double> alpha;
  run([&] { alpha = model().weights(given.for_prediction(schema_, monitor_).data.features); });
  return alpha;
}

py::list Engine::assess(const py::handle& data, const Questions& questions) {
  Given given(data, registry_);
  std::vector<Answer> answers;
  run([&] { answers = answerer().answer_examples(given.for_prediction(schema_, monitor_).data, questions); });
  py::list results;
  const Details none{};
  for (const Answer& answer : answers) {
    const Details& details = answer.details ? *answer.details : none;
    const Assessment& one = details.assessment;
    std::vector outputs(1, answer.prediction);
    std::ranges::copy(details.set, std::back_inserter(outputs));
    std::ranges::copy(details.top, std::back_inserter(outputs));
    py::list top;
    py::list reasons;
    for (const Decoded& output : one.top)
      top.append(py::make_tuple(output.objective, name_of(output.verdict)));
    for (const Reason& reason : one.explanation.reasons)
      reasons.append(py::make_tuple(reason.example, reason.weight));
    py::list intervals;
    for (const auto& [lower, upper] : one.intervals) intervals.append(py::make_tuple(lower, upper));
    using namespace py::literals;
    results.append(py::dict("outputs"_a = batch_of(outputs), "expected_loss"_a = one.expected_loss,
                            "radius"_a = one.radius, "bounds"_a = one.bounds, "scores"_a = top,
                            "reasons"_a = reasons, "far"_a = one.explanation.far, "intervals"_a = intervals,
                            "probabilities"_a = details.probabilities, "abstains"_a = one.abstains));
  }
  return results;
}

std::vector<Shortlist> Engine::retrieve(const py::handle& data, Candidates candidates,
                                        const std::vector<std::string>& keys, std::size_t wanted) {
  Given given(data, registry_);
  std::vector<Shortlist> lists;
  run([&] {
    const Retriever retriever(model(), respelled(std::move(candidates), schema_), monitor_);
    lists = retriever.best(given.for_prediction(schema_, monitor_).data, keys, wanted);
  });
  return lists;
}

Evaluation Engine::score_candidates(const py::handle& data, Candidates candidates,
                                    const std::vector<std::string>& keys) {
  Given given(data, registry_);
  Evaluation evaluation;
  run([&] {
    const Retriever retriever(model(), respelled(std::move(candidates), schema_), monitor_);
    const Dataset test = given.for_evaluation(schema_, model().space(), monitor_).data;
    RetrievalCard card(retriever);
    card.add(test, test.origins.empty() ? keys : pick(keys, test.origins));
    evaluation = card.finish();
  });
  return evaluation;
}

std::vector<io::Entities> Engine::spans(const py::handle& data, std::vector<std::string> texts) {
  const Given given(data, registry_);
  std::vector<io::Entities> entities;
  run([&] {
    const Answerer finder = answerer();
    finder.prepare_entities();
    entities = finder.entities(io::passages_of(std::move(texts), schema_, given.options(), monitor_));
  });
  return entities;
}

}  // namespace bary::python
