#include "options.hpp"

#include <climits>

#include <bary/algebra/machine.hpp>
#include <bary/io/stream.hpp>
#include <bary/model/file.hpp>
#include <bary/sdk/records.hpp>

#include "console.hpp"
#include "job.hpp"

namespace bary::cli {
namespace {

std::vector<std::filesystem::path> paths(const std::vector<std::string>& words) {
  return {words.begin(), words.end()};
}

// Of the settings of another model, those that this learner reads.
void keep_those_of(const Learner& learner, TrainOptions& options) {
  if (!learner.can_take("lambda")) options.lambda.reset();
  if (!learner.can_take("intercept")) options.fixed.intercept = true;
  if (learner.can_take("kernel")) return;
  options.kernel.reset();
  options.gamma.reset();
  options.scale.reset();
  options.metric.reset();
}

// C follows from λ, so only one of them is taken.
TrainOptions settings_of(const ModelRecord& model) {
  const Settings& earlier = model.settings;
  TrainOptions options{earlier.kernel.family, earlier.kernel.gamma, earlier.lambda, earlier.scale};
  options.fixed.kernel = earlier.kernel;
  options.fixed.intercept = earlier.intercept;
  options.learner = model.learner;
  options.earlier_weights = earlier.block_weights;
  options.learner_options = earlier.options;
  options.metric = earlier.metric;
  if (earlier.options.contains("C")) options.lambda.reset();
  keep_those_of(find_learner(model.learner), options);
  return options;
}

std::optional<std::vector<std::string>> missing_codes(const Arguments& arguments) {
  if (!arguments.has("missing")) return std::nullopt;
  const std::string list = join(arguments.all("missing"), ",");
  std::vector<std::string> codes;
  sdk::RecordReader(list, ',').next(codes);
  std::erase(codes, "");
  return codes;
}

sdk::Decimal decimal_mark(const Arguments& arguments) {
  constexpr std::array<std::string_view, 2> kMarks{"point", "comma"};
  const auto is_comma = arguments.choice<bool>("decimal", kMarks);
  if (!is_comma) return sdk::Decimal::unknown;
  return *is_comma ? sdk::Decimal::comma : sdk::Decimal::point;
}

std::optional<std::vector<std::size_t>> lines_to_skip(const Arguments& arguments) {
  if (!arguments.has("skip-lines")) return std::nullopt;
  std::vector<std::size_t> lines;
  if (arguments.text("skip-lines") == "none") return lines;
  for (const double line : arguments.numbers("skip-lines")) {
    if (line < 1 || line > 0x1p53 || line != std::floor(line))
      throw arguments.bad_value("skip-lines", "the numbers of lines, from 1, or none");
    lines.push_back(static_cast<std::size_t>(line));
  }
  return lines;
}

}  // namespace

Option device_option() { return {"device", "NAME", "cpu or cuda"}; }
Option weight_option() { return {"weight", "COL", "how many times each row counts; not an input"}; }
Option network_option() { return {"encoder", "DIR", "the folder of the model's network; repeatable", true}; }
Option baseline_option() {
  return {"baseline", "COLS", "compare with these predictions, such as the last observation", true};
}
Option balance_option() { return {"balance", "", "weigh the classes equally"}; }

OptionGroup general_options() {
  return {"General",
          {{"plugin-path", "DIR", "look here first for spaces and encoders; repeatable", true},
           {"threads", "N", "by default, all that this process may use"},
           {"quiet,q", "", "no notes and no progress; warnings stay"},
           {"help,h", "", "show this help"}}};
}

OptionGroup space_options() {
  return {"Output space",
          {{"space", "NAME", "`bary spaces` lists them"},
           {"set", "KEY=VALUE", "an option of the space; repeatable", true},
           {"seed", "N", "of every random choice (0)"}}};
}

OptionGroup file_options() {
  static const std::string formats = join(io::format_names(), ", ");
  return {"Files (`-` is standard input; any may be packed, as .gz, .zst, .xz or .bz2)",
          {{"outputs", "PATH", "the targets are in this second file, or folder of pictures"},
           {"format", "NAME", formats},
           {"encoding", "NAME", "of text that is not UTF-8, such as windows-1252 or utf-16"},
           {"inputs", "COLS", "the columns of sentences to read, the word first", true},
           {"users", "FILE", "with ratings: a table of users and their side features"},
           {"header", "yes|no", "whether the first row holds names; detected by default"},
           {"skip-lines", "N,...|none",
            "lines that are no data; with none, no row is taken for a total or for units"},
           {"decimal", "point|comma", "how to read 1.234 and 1,234, where the file does not show it"},
           {"missing", "VALUES",
            "that mean unknown in inputs, targets and pixels, as -999,NA; or '' for none", true, true}}};
}

OptionGroup column_options() {
  return {"Columns (names, positions from 1, ranges as a..b, last:6)",
          {{"target", "COLS", "what to predict; by default the last column", true},
           {"ignore", "COLS", "not inputs", true},
           {"keep", "COLS", "not inputs, but copied into predictions", true},
           {"group", "COL", "rows that share this value are one sequence or query"},
           weight_option(),
           {"categorical", "COLS", "categories, though they look like numbers", true},
           {"numeric", "COLS", "numbers, though they look like identifiers or categories", true},
           {"text", "COLS", "text, though it looks like categories or identifiers", true},
           {"date", "COLS", "dates or times, though they look like numbers or words", true},
           {"pictures", "COLS", "the paths of pictures, from the table's folder", true},
           {"encoder", "[COL=]NAME|DIR",
            "an encoder that `bary encoders` lists, or a network's folder; repeatable", true},
           {"encoder-set", "[COL.]KEY=VALUE", "an option of an encoder; repeatable", true}}};
}

OptionGroup learning_options() {
  return {
      "Learning (the first five are tuned unless given)",
      {{"kernel", "NAME", "gaussian, laplacian, matern, linear, polynomial or precomputed"},
       {"gamma", "X", "the Gaussian is exp(-gamma |x - x'|^2)"},
       {"lambda", "X,...|theory", "scikit-learn's alpha is n lambda; of a list, the best; theory is n^-1/2"},
       {"scale", "NAME", "auto, standard, ranks or none"},
       {"metric", "NAME", "auto, none, relevance or full: what to learn of the distance"},
       {"block-weight", "NAME=X", "of a block of features, as `bary info` names them; repeatable", true},
       {"learner", "NAME", "`bary learners` lists them; auto for a table"},
       {"learner-set", "KEY=VALUE", "an option of the learner; repeatable", true},
       {"nu", "X", "of the Matern kernel: 0.5, 1.5 or 2.5 (1.5)"},
       {"degree", "N", "of the polynomial kernel (3)"},
       {"coef0", "X", "of the polynomial kernel (1)"},
       balance_option(),
       {"keep-outliers", "", "take wild inputs and targets as they are"},
       {"no-intercept", "", "let the weights vanish far from the data"},
       {"centers", "M|all", "Nystrom with M centres, or the whole system; chosen by size and gain"},
       {"parts", "N", "learn from at most this many patches or tokens"},
       {"precision", "NAME", "auto, single or double"},
       {"solver", "NAME", "auto, direct for a factor, or cg for conjugate gradients"},
       {"memory", "SIZE", "that training may take, as 4G; a larger table is streamed"},
       device_option(),
       {"split", "NAME", "how rows are held out: auto, random, blocks, or forward in time"},
       {"half-life", "ROWS", "a row weighs half as much for each so many that are newer"},
       {"time", "COL|rows", "what orders the rows in time; by default their dates, or else the file"},
       baseline_option(),
       {"split-by", "COL", "hold out together the rows that share this column's value"},
       {"validation", "DATA", "tune on this file instead of held-out rows"},
       {"validation-outputs", "PATH", "its targets, if they are in a second file"},
       {"time-limit", "SECONDS", "for tuning and fitting; 0 fits the first guess in full"},
       {"settings-from", "MODEL", "reuse its settings, and those of its space"}}};
}

Context::Context(Arguments given)
    : arguments(std::move(given)),
      monitor(console_monitor(arguments.has("quiet") || !job().team.leads())),
      registry(paths(arguments.all("plugin-path"))) {
  use_threads(arguments.count("threads", 1).value_or(available_threads()));
}

Space Context::open_space(Options given) const {
  if (!arguments.has("space"))
    throw UsageError("--space is required; there are " + join(registry.names(), ", "));
  const std::string name = arguments.text("space");
  given.merge(arguments.pairs("set"));
  SpaceSettings settings;
  if (arguments.has("settings-from")) {
    SpaceRecord earlier = load_record(arguments.text("settings-from")).space;
    if (earlier.name == name) settings = std::move(earlier.settings);
    for (auto& [key, setting] : settings) setting.given = true;
  }
  for (const auto& [key, value] : given) settings[key] = {value, "", true};
  const auto find = [registry = registry](const std::string& plugin) { return registry.find(plugin); };
  return {name, std::move(settings), find, {monitor, arguments.count("seed").value_or(0)}};
}

Device Context::device() const {
  return arguments.has("device") ? Device::open(arguments.text("device"), job().team) : Device();
}

std::vector<std::filesystem::path> Context::data_files() const {
  std::vector<std::filesystem::path> files;
  for (const std::string& operand : arguments.operands())
    std::ranges::move(io::expand(operand), std::back_inserter(files));
  return files;
}

io::ReadOptions Context::read_options() const {
  constexpr std::array<std::string_view, 2> kAnswers{"no", "yes"};
  const auto columns = [this](const char* name) { return join(arguments.all(name), ","); };
  return {
      .format = arguments.choice<io::Format>("format", io::format_names()).value_or(io::Format::automatic),
      .header = arguments.choice<bool>("header", kAnswers),
      .target = columns("target"),
      .ignore = columns("ignore"),
      .categorical = columns("categorical"),
      .keep = columns("keep"),
      .split_by = columns("split-by"),
      .outputs = arguments.text("outputs"),
      .group = columns("group"),
      .inputs = columns("inputs"),
      .users = arguments.text("users"),
      .history = arguments.text("history"),
      .recommend = arguments.count("recommend", 1).value_or(0),
      .numeric = columns("numeric"),
      .missing = missing_codes(arguments),
      .decimal = decimal_mark(arguments),
      .encoding = arguments.text("encoding"),
      .skip_lines = lines_to_skip(arguments),
      .weight = columns("weight"),
      .text = columns("text"),
      .date = columns("date"),
      .pictures = columns("pictures"),
      .encoders = arguments.all("encoder"),
      .encoder_options = arguments.pairs("encoder-set"),
      .registry = &registry,
      .baseline = columns("baseline"),
      .match = matched_columns().first};
}

std::pair<std::string, std::string> Context::matched_columns() const {
  if (!arguments.has("match")) return {};
  if (!arguments.has("candidates")) throw UsageError("--match has no effect without --candidates");
  const std::string given = arguments.text("match");
  const std::size_t sign = given.find('=');
  std::pair columns(given.substr(0, sign), sign == std::string::npos ? given : given.substr(sign + 1));
  if (columns.first.empty() || columns.second.empty())
    throw arguments.bad_value("match", "a column, or the queries' and the candidates' as COL=COL");
  return columns;
}

io::Formulas Context::formulas() const {
  if (arguments.has("allow-formulas") && arguments.has("no-formulas"))
    throw UsageError("--allow-formulas and --no-formulas contradict each other");
  return arguments.has("allow-formulas") ? io::Formulas::allowed : io::Formulas::escaped;
}

TrainOptions Context::train_options() const {
  TrainOptions options;
  if (arguments.has("settings-from")) options = settings_of(load_record(arguments.text("settings-from")));
  if (arguments.has("learner") && find_learner(arguments.text("learner")).name != options.learner) {
    const Learner& learner = find_learner(arguments.text("learner"));
    options.learner = learner.name;
    options.learner_options.clear();
    keep_those_of(learner, options);
  }
  // Either takes the place of the other, where that came from another model.
  if (arguments.has("lambda")) options.learner_options.erase("C");
  if (arguments.pairs("learner-set").contains("C")) options.lambda.reset();
  for (const auto& [key, value] : arguments.pairs("learner-set")) options.learner_options[key] = value;
  if (!options.learner.empty()) find_learner(options.learner).complete(options.learner_options);
  const auto take = [](auto& field, const auto& given) {
    if (given) field = *given;
  };
  take(options.kernel, arguments.choice<Family>("kernel", kFamilyNames));
  take(options.gamma, arguments.number("gamma"));
  take(options.scale, arguments.choice<Scale>("scale", kScaleNames));
  take(options.metric, arguments.choice<Metric>("metric", kMetricNames));
  options.lambda_from_theory = arguments.text("lambda") == "theory";
  if (arguments.text("lambda").find(',') != std::string::npos) {
    options.lambdas = arguments.numbers("lambda");
    if (options.lambdas.size() < 2 || std::ranges::min(options.lambdas) <= 0)
      throw arguments.bad_value("lambda", "a number with a decimal point, or a list of them above 0");
  } else if (!options.lambda_from_theory) {
    take(options.lambda, arguments.number("lambda"));
  }
  for (const auto& [name, value] : arguments.pairs("block-weight")) {
    options.block_weights[name] = parse_number(value);
    if (!(parse_number(value) >= 0))
      throw arguments.bad_value("block-weight", "NAME=X, with a number of 0 or more");
  }
  take(options.split, arguments.choice<Split>("split", kSplitNames));
  take(options.time_limit, arguments.number("time-limit"));
  options.time = arguments.text("time");
  options.half_life = arguments.number("half-life");
  if (options.half_life && !(*options.half_life >= 1))
    throw arguments.bad_value("half-life", "a number of rows, of 1 or more");

  options.calibrate = arguments.number("calibrate");
  if (options.calibrate && !(*options.calibrate > 0 && *options.calibrate < 1))
    throw arguments.bad_value("calibrate", "a share between 0 and 1, such as 0.2");
  if (arguments.has("validation-outputs") && !arguments.has("validation"))
    throw UsageError("--validation-outputs has no effect without --validation");
  options.keep_rows = arguments.has("keep-rows");
  options.keep_outliers = arguments.has("keep-outliers");
  options.balance = arguments.has("balance");
  take(options.parts, arguments.count("parts", 1));

  RidgeOptions& fixed = options.fixed;
  take(fixed.kernel.nu, arguments.number("nu"));
  take(fixed.kernel.coef0, arguments.number("coef0"));
  if (const auto degree = arguments.count("degree", 1))
    fixed.kernel.degree = std::min<std::size_t>(*degree, UINT_MAX);
  take(fixed.centers, arguments.text("centers") == "all" ? kAllCenters : arguments.count("centers", 1));
  take(fixed.precision, arguments.choice<Precision>("precision", kPrecisionNames));
  take(fixed.method, arguments.choice<Method>("solver", kMethodNames));
  fixed.device = device();
  take(fixed.memory, arguments.bytes("memory"));
  take(fixed.seed, arguments.count("seed"));
  if (arguments.has("no-intercept")) fixed.intercept = false;

  const auto only_with = [&](const char* name, Family family) {
    if (!arguments.has(name) || options.kernel == family) return;
    throw UsageError(concat("--", name, " needs --kernel ", name_of(family)));
  };
  only_with("nu", Family::matern);
  only_with("degree", Family::polynomial);
  only_with("coef0", Family::polynomial);
  return options;
}

}  // namespace bary::cli
