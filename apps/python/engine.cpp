#include "engine.hpp"

#include <future>

#include "examples.hpp"

namespace bary::python {

Engine::Engine(const py::object& python_space, const std::vector<std::string>& plugin_path,
               std::size_t threads, py::function tell)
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

void Engine::run(const std::function<void()>& work) {
  auto done = std::async(std::launch::async, [&] {
    use_threads(threads_ > 0 ? threads_ : available_threads());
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
  space_ = registry_.open(name, options, {monitor_, seed});
}

void Engine::fit(const py::handle& data, const TrainOptions& options) {
  Given given(data, registry_);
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

py::object Engine::predict(const py::handle& data) {
  Given given(data, registry_);
  std::vector<Cells> predictions;
  std::optional<std::string> text;
  run([&] {
    const io::Examples examples = given.for_prediction(schema_, monitor_);
    predictions = model().predict(examples.data, monitor_);
    if (examples.format) text = io::format_predictions(examples, predictions);
  });
  return text ? py::object(text_of(*text)) : batch_of(predictions);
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
  std::vector<Assessment> assessed;
  std::vector<std::vector<Cells>> written;  // for each example: its prediction, its set, and its best outputs
  run([&] {
    const Dataset examples = given.for_prediction(schema_, monitor_).data;
    assessed = Assessor(model(), questions, monitor_).assess(examples);
    for (std::size_t i = 0; i < assessed.size(); ++i) {
      std::vector outputs(1, assessed[i].prediction.output);
      std::ranges::copy(assessed[i].set, std::back_inserter(outputs));
      std::ranges::copy(outputs_of(assessed[i].top), std::back_inserter(outputs));
      written.push_back(
          model().space().write(pick(examples.inputs, std::vector(outputs.size(), i)), outputs));
    }
  });
  py::list results;
  for (std::size_t i = 0; i < assessed.size(); ++i) {
    const Assessment& one = assessed[i];
    py::list top;
    py::list reasons;
    for (const Decoded& output : one.top)
      top.append(py::make_tuple(output.objective, name_of(output.verdict)));
    for (const Reason& reason : one.explanation.reasons)
      reasons.append(py::make_tuple(reason.example, reason.weight));
    results.append(py::make_tuple(batch_of(written[i]), one.expected_loss, one.radius, one.bounds, top,
                                  reasons, one.explanation.far));
  }
  return results;
}

}  // namespace bary::python
