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
  fixed.device = Device::open(settings["device"].cast<std::string>());
  return options;
}

py::dict describe(const ModelRecord& record) {
  using namespace py::literals;
  Options options;
  for (const auto& [name, setting] : record.space.settings) {
    if (!setting.value.empty()) options[name] = setting.value;
  }
  const Settings& found = record.settings;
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
                  "targets"_a = record.target_names,
                  "calibration_examples"_a = record.calibration ? record.calibration->misfits.size() : 0,
                  "expected_loss"_a = record.estimate ? std::optional(record.estimate->loss) : std::nullopt);
}

py::list importances_of(const ModelRecord& record) {
  py::list all;
  for (const auto& [column, rise, error] : record.estimate.value_or(Estimate()).importances)
    all.append(py::make_tuple(text_of(column), rise, error));
  return all;
}

// Without `rows`, it has only those that prediction needs.
Model to_be_saved(Engine& engine, bool rows) {
  Model model = engine.model();
  if (!rows) model.annotations().drop_kept_rows();
  return model;
}

void add_errors(py::module_& module) {
  const py::handle base = py::register_exception<Error>(module, "Error", PyExc_RuntimeError);
  const py::tuple bases = py::make_tuple(base, py::handle(PyExc_ValueError));
  py::register_exception<UsageError>(module, "UsageError", bases);
  py::register_exception<InputError>(module, "InputError", bases);
}

void add_engine(py::module_& module) {
  py::class_<Engine>(module, "Engine")
      .def(py::init<const py::object&, const std::vector<std::string>&, std::size_t, py::function>())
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
      .def("evaluate",
           [](Engine& engine, const py::handle& data) {
             const Evaluation evaluation = engine.evaluate(data);
             return std::pair(evaluation.loss, evaluation.metrics);
           })
      .def("weights", [](Engine& engine,
                         const py::handle& data) { return bytes_of<double>(engine.weights(data).span()); })
      .def("assess", [](Engine& engine, const py::handle& data, bool risk, std::optional<double> coverage,
                        std::size_t top, std::size_t explain) {
        return engine.assess(data, {risk, coverage, top, explain});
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
