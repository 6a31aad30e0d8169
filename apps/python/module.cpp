// The native half of the package; _core.pyi lists it.
#include "engine.hpp"

namespace bary::python {
namespace {

template <class Enum>
std::optional<Enum> choice(const py::dict& settings, const char* name,
                           std::span<const std::string_view> names) {
  const auto given = settings[name].cast<std::optional<std::string>>();
  if (!given || *given == "auto") return std::nullopt;
  const auto found = std::ranges::find(names, *given);
  if (found == names.end())
    throw UsageError(concat(name, " takes one of ", join(names, ", "), ", not '", *given, "'"));
  return static_cast<Enum>(found - names.begin());
}

TrainOptions train_options(const py::dict& settings) {
  const auto take = [&]<class T>(T& field, const char* name) {
    try {
      if (!settings[name].is_none()) field = settings[name].cast<T>();
    } catch (const py::cast_error&) {
      throw UsageError(concat(name, " cannot be ", std::string(py::repr(settings[name]))));
    }
  };
  const auto is_word = [&](const char* name, const char* word) {
    return py::isinstance<py::str>(settings[name]) && settings[name].cast<std::string>() == word;
  };
  TrainOptions options{.kernel = choice<Family>(settings, "kernel", kFamilyNames),
                       .scale = choice<Scale>(settings, "scale", kScaleNames),
                       .lambda_from_theory = is_word("lam", "theory"),
                       .split = choice<Split>(settings, "split", kSplitNames).value_or(Split::automatic)};
  options.metric = choice<Metric>(settings, "metric", kMetricNames);
  take(options.gamma, "gamma");
  if (!options.lambda_from_theory) take(options.lambda, "lam");
  take(options.time_limit, "time_limit");
  take(options.calibrate, "calibrate");
  take(options.half_life, "half_life");
  take(options.time, "time");
  take(options.keep_rows, "keep_rows");
  take(options.keep_outliers, "keep_outliers");
  take(options.balance, "balance");
  take(options.parts, "parts");
  take(options.learner, "learner");
  take(options.learner_options, "learner_options");
  take(options.block_weights, "block_weights");
  RidgeOptions& fixed = options.fixed;
  is_word("centers", "all") ? void(fixed.centers = kAllCenters) : take(fixed.centers, "centers");
  take(fixed.kernel.nu, "nu");
  take(fixed.kernel.degree, "degree");
  take(fixed.kernel.coef0, "coef0");
  take(fixed.intercept, "intercept");
  take(fixed.memory, "memory");
  take(fixed.seed, "random_state");
  fixed.precision = choice<Precision>(settings, "precision", kPrecisionNames).value_or(Precision::automatic);
  fixed.method = choice<Method>(settings, "solver", kMethodNames).value_or(Method::automatic);
  fixed.device = Device::open(settings["device"].cast<std::string>());
  return options;
}

py::dict describe(const ModelRecord& record) {
  using namespace py::literals;
  Options options;
  for (const auto& [name, setting] : record.space.settings) {
    if (!setting.value.empty()) options[name] = setting.value == kInMemory ? setting.contents : setting.value;
  }
  const Settings& found = record.settings;
  py::object baseline_loss = py::none();
  if (record.estimate && record.estimate->baseline)
    baseline_loss = py::float_(record.estimate->baseline->loss);
  py::list members;
  for (const auto& [name, share, loss, note] : record.estimate.value_or(Estimate()).members)
    members.append(py::dict("name"_a = name, "share"_a = share,
                            "loss"_a = std::isnan(loss) ? std::nullopt : std::optional(loss),
                            "note"_a = note));
  return py::dict("space"_a = record.space.name, "options"_a = options, "learner"_a = record.learner,
                  "learner_options"_a = found.options,
                  "kernel"_a = found.has_kernel ? std::optional(name_of(found.kernel.family)) : std::nullopt,
                  "gamma"_a = found.reads_gamma() ? std::optional(found.kernel.gamma) : std::nullopt,
                  "nu"_a = found.kernel.nu, "metric"_a = name_of(found.metric), "members"_a = members,
                  "degree"_a = found.kernel.degree, "coef0"_a = found.kernel.coef0,
                  "block_weights"_a = found.block_weights,
                  "lam"_a = found.has_kernel ? found.lambda : std::nullopt, "scale"_a = name_of(found.scale),
                  "examples"_a = record.examples, "rows_kept"_a = record.kept_rows.size() > 0,
                  "targets"_a = record.target_names, "intercept"_a = found.intercept,
                  "random_state"_a = record.space.seed, "half_life"_a = record.half_life,
                  "baseline_loss"_a = baseline_loss,
                  "calibration_examples"_a = record.calibration ? record.calibration->misfits.size() : 0,
                  "expected_loss"_a = record.estimate ? std::optional(record.estimate->loss) : std::nullopt);
}

py::list importances_of(const ModelRecord& record) {
  py::list all;
  for (const auto& [column, rise, error] : record.estimate.value_or(Estimate()).importances)
    all.append(py::make_tuple(text_of(column), rise, error));
  return all;
}

py::list texts_of(std::span<const std::string> names) {
  py::list texts;
  for (const std::string& name : names) texts.append(text_of(name));
  return texts;
}

// What scikit-learn would call the space's outputs; "" if they are none of these.
std::string_view kind_of(const Space& space) {
  if (sdk::has_labels(space)) return sdk::has_exclusive_labels(space) ? "classes" : "labels";
  return sdk::has_quantities(space) ? "numbers" : "";
}

// The number of columns that X has, and their names if they have any.
py::tuple inputs_of(const io::Schema& schema) {
  std::vector<std::string> names;
  for (std::size_t j = 0; j < schema.names.size(); ++j) {
    if (std::ranges::count(schema.targets, j) == 0) names.push_back(schema.names[j]);
  }
  return py::make_tuple(schema.width - schema.targets.size() - schema.index_base.value_or(0),
                        texts_of(names));
}

py::dict scores_of(const Scores& scores) {
  using namespace py::literals;
  py::dict figures("loss"_a = scores.evaluation.loss);
  for (const auto& [name, value] : scores.evaluation.metrics) figures[text_of(name)] = value;
  py::list labels;
  py::list confusion;
  const LabelScores all = scores.labels.value_or(LabelScores());
  for (const LabelScore& one : all.labels)
    labels.append(py::make_tuple(one.support, one.precision, one.recall, one.roc_auc, one.average_precision));
  for (const auto& [pair, count] : all.confusion) {
    if (pair.first != sdk::kUnknownLabel) confusion.append(py::make_tuple(pair.first, pair.second, count));
  }
  py::dict types;
  for (const SpanScore& one : scores.spans)
    types[text_of(one.type)] = py::make_tuple(one.support, one.precision(), one.recall(), one.f1());
  return py::dict("figures"_a = figures, "labels"_a = labels, "confusion"_a = confusion, "types"_a = types);
}

// A list of tuples for each of the lists.
template <class Lists, class Fields>
py::list tuples_of(const Lists& lists, Fields fields) {
  py::list all;
  for (const auto& list : lists) {
    py::list own;
    for (const auto& item : list) own.append(fields(item));
    all.append(own);
  }
  return all;
}

// Without `rows`, it has only those that prediction needs.
Model to_be_saved(Engine& engine, bool rows) {
  Model model = engine.model();
  if (!rows) model.annotations().drop_kept_rows();
  return model;
}

// Its message is reworded as it is raised.
template <class Fault>
py::handle add_error(py::module_& module, const char* name, py::handle bases) {
  static const py::handle type = py::exception<Fault>(module, name, bases).release();
  py::register_local_exception_translator(
      [](std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
        try {
          if (thrown) std::rethrow_exception(thrown);
        } catch (const Fault& fault) {
          py::set_error(type, py::module_::import("bary._messages").attr("in_python")(text_of(fault.what())));
        }
      });
  return type;
}

void add_errors(py::module_& module) {
  const py::handle base = add_error<Error>(module, "Error", PyExc_RuntimeError);
  const py::tuple bases = py::make_tuple(base, py::handle(PyExc_ValueError));
  add_error<UsageError>(module, "UsageError", bases);
  add_error<InputError>(module, "InputError", bases);
}

void add_engine(py::module_& module) {
  using Keys = std::vector<std::string>;
  py::class_<Engine>(module, "Engine")
      .def(py::init<const py::object&, const std::vector<std::string>&, int, py::function>())
      .def("spaces", [](const Engine& engine) { return engine.registry().names(); })
      .def("encoders", [](const Engine& engine) { return engine.registry().names(PluginKind::encoder); })
      .def("choices",
           [](const Engine& engine, const std::string& space, const std::string& name) {
             const Plugin plugin = engine.registry().find(space);
             for (const bary_option& option : plugin.options()) {
               if (option.name == name) return std::string(option.values);
             }
             return std::string();
           })
      .def("open", &Engine::open)
      .def("form", [](const Engine& engine) { return name_of(engine.form()); })
      .def("kind", [](const Engine& engine) { return kind_of(engine.space()); })
      .def("inputs", [](const Engine& engine) { return inputs_of(engine.schema()); })
      .def("columns", [](Engine& engine) { return texts_of(engine.model().predicted_columns()); })
      .def("labels",
           [](Engine& engine) {
             const Model& model = engine.model();
             return texts_of(sdk::label_names(model.space(), model.record().target_names));
           })
      .def("fit", [](Engine& engine, const py::handle& data,
                     const py::dict& settings) { engine.fit(data, train_options(settings)); })
      .def("use", [](Engine& engine, const std::string& device) { engine.model().use(Device::open(device)); })
      .def("load", &Engine::load)
      .def("dump",
           [](Engine& engine, bool rows) { return py::bytes(encode_model(to_be_saved(engine, rows))); })
      .def("save", [](Engine& engine, const std::string& path,
                      bool rows) { save_model(to_be_saved(engine, rows), path); })
      .def("describe", [](Engine& engine) { return describe(engine.model().record()); })
      .def("importances", [](Engine& engine) { return importances_of(engine.model().record()); })
      .def("sources", [](Engine& engine) { return engine.model().record().sources.numbers; })
      .def("attach", [](Engine& engine, const std::string& name,
                        std::string text) { engine.model().attach(name, std::move(text)); })
      .def("attachment",
           [](Engine& engine, const std::string& name) {
             const auto& all = engine.model().record().attachments;
             return all.contains(name) ? all.at(name) : "";
           })
      .def("predict", &Engine::predict)
      .def("answer", &Engine::answer)
      .def("probabilities", &Engine::probabilities)
      .def("evaluate",
           [](Engine& engine, const py::handle& data) { return scores_of({engine.evaluate(data)}); })
      .def("score",
           [](Engine& engine, const py::handle& data, std::optional<double> coverage,
              std::optional<double> abstain) {
             return scores_of(engine.score(data, {coverage, abstain}));
           })
      .def("report",
           [](Engine& engine, const py::handle& data, std::optional<double> coverage,
              std::optional<double> abstain, const std::string& title, const std::string& baseline) {
             const auto [scores, conclusion, page] =
                 engine.report(data, {title, {coverage, abstain}, baseline});
             return py::make_tuple(scores_of(scores), text_of(conclusion), text_of(page));
           })
      .def("weights", [](Engine& engine,
                         const py::handle& data) { return bytes_of<double>(engine.weights(data).span()); })
      .def("retrieve",
           [](Engine& engine, const py::handle& data, const py::handle& candidates, const Keys& query_keys,
              const Keys& keys, std::size_t top) {
             return tuples_of(
                 engine.retrieve(data, {cells_of(candidates), keys}, query_keys, top),
                 [](const ScoredCandidate& one) { return py::make_tuple(one.candidate, one.score); });
           })
      .def("score_candidates",
           [](Engine& engine, const py::handle& data, const py::handle& candidates, const Keys& query_keys,
              const Keys& keys) {
             return scores_of({engine.score_candidates(data, {cells_of(candidates), keys}, query_keys)});
           })
      .def("spans",
           [](Engine& engine, const py::handle& data, std::vector<std::string> texts) {
             return tuples_of(engine.spans(data, std::move(texts)), [](const io::Entity& one) {
               return py::make_tuple(text_of(one.type), one.text, one.start, one.end, one.probability);
             });
           })
      .def("assess",
           [](Engine& engine, const py::handle& data, bool risk, std::optional<double> coverage,
              std::size_t top, std::size_t explain, bool probabilities, std::optional<double> abstain) {
             return engine.assess(data, {risk, coverage, top, explain, probabilities, abstain});
           });
}

}  // namespace
}  // namespace bary::python

PYBIND11_MODULE(_core, module) {  // NOLINT: the macro's own code
  module.attr("version") = BARY_VERSION;
  module.def("learners", [] {
    std::vector<std::string_view> names;
    for (const bary::Learner* learner : bary::learners()) names.push_back(learner->name);
    return names;
  });
  bary::python::add_errors(module);
  bary::python::add_engine(module);
}
