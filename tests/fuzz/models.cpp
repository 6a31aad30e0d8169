// These begin from the frozen models. The first byte of an input chooses one, and so its data and its
// settings.
#include <zlib.h>

#include <bary/bary.hpp>
#include <bary/data/files.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/marginals.hpp>

#include "targets.hpp"

namespace bary::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kEnvelope = 24;         // bytes before a model's payload
constexpr std::size_t kLongestSeed = 20'000;  // in a longer model, nearly every change only alters a weight
constexpr std::size_t kFewExamples = 3;

const Registry& registry() {
  static const Registry shared;
  return shared;
}

struct Fixture {
  explicit Fixture(const fs::path& path) : bytes(read_bytes(path)), model(decode_model(bytes, registry())) {
    for (const fs::path& file : files_below(path.parent_path())) {
      if (file.stem() == "data") data = file;
      if (file.stem() == "truth") reading.outputs = file;
    }
  }

  io::Examples read(const io::Schema& schema, bool with_targets) const {
    return io::read_examples(data, schema, with_targets, with_targets ? reading : io::ReadOptions());
  }

  std::string bytes;
  Model model;
  fs::path data;
  io::ReadOptions reading;
};

using Fixtures = std::vector<std::shared_ptr<const Fixture>>;

std::uint8_t take_byte(std::string_view& bytes) {
  if (bytes.empty()) throw InputError("too short");
  return std::exchange(bytes, bytes.substr(1))[0];
}

Dataset first_few(const Dataset& data) { return data.select(indices(std::min(data.size(), kFewExamples))); }

// ---- The loader ----

std::string sealed(const Fixture& fixture, std::string_view payload) {
  ByteWriter head;
  head(payload.size(), static_cast<std::uint32_t>(
                           crc32_z(0, reinterpret_cast<const Bytef*>(payload.data()), payload.size())));
  return concat(fixture.bytes.substr(0, 12), head.take(), payload);
}

void load_and_predict(const Fixture& fixture, std::string_view payload) {
  const Model model = decode_model(sealed(fixture, payload), registry());
  const io::Schema schema = io::schema_of(model);
  const Dataset data = first_few(fixture.read(schema, false).data);
  model.predict(data);
  const auto& estimate = model.record().estimate;
  const bool can_abstain = estimate && estimate->risk && !estimate->risk->doubt_quantiles.empty();
  const Questions questions{.risk = true,
                            .coverage = model.record().calibration ? std::optional(0.5) : std::nullopt,
                            .top = 2,
                            .explain = 1,
                            .probabilities = sdk::has_labels(model.space()),
                            .abstain = can_abstain ? std::optional(0.5) : std::nullopt};
  for (const Assessment& assessed : Assessor(model, questions).assess(data.select(indices(1)))) {
    for (const Decoded& next : assessed.top) model.space().write(data.inputs, {&next.output, 1});
  }
}

// ---- The spaces ----

sdk::Queries random_values(const Dataset& data, std::size_t width) {
  return {1, width, data.inputs,
          [width](std::size_t /*query*/, std::span<const std::size_t> parts, double* values) {
            Random random(parts.size());
            std::generate_n(values, parts.size() * width, [&] { return random.uniform(); });
          }};
}

// Every capability, once.
void exercise(const Space& space, const Dataset& all) {
  constexpr std::size_t kWidest = 2000;
  const Dataset data = first_few(all);
  const Problem problem{space, data, read_outputs(space, data)};
  const auto& outputs = problem.outputs;
  space.write(data.inputs, outputs);
  space.metrics(data.inputs, outputs, outputs);
  space.losses(outputs, outputs);
  const CellsView input = data.inputs.empty() ? CellsView() : data.inputs[0];
  if (space.draws()) space.draw(input, outputs[0]);
  if (space.layout().value_or(Layout()).width > kWidest) return;

  const auto use = [&](const std::vector<Decoded>& decoded) {
    space.write(data.inputs, {&decoded[0].output, 1});
    space.losses({&decoded[0].output, 1}, {outputs.data(), 1});
  };
  if (const auto widths = sdk::score_widths(space);
      widths && widths->block > 0 && widths->block + widths->shared < kWidest) {
    Parts::whole(problem);
    sdk::joint_terms(space, input, outputs[0]);
    const std::vector<double> shared(widths->shared);
    use(sdk::search(space, random_values(data, widths->block), shared, Mode::margin, outputs));
  }
  if (sdk::has_parts(space) && !sdk::has_part_outputs(space)) return;
  const Parts parts = Parts::of(problem, {.most = 4});
  use(sdk::Bound(space, parts.outputs).decode(random_values(data, parts.size())));
}

// With its own columns. A picture is its own target.
Dataset read_as_training(const Fixture& fixture, const Space& space, std::string_view bytes) {
  const MemoryFile file(bytes);
  const io::Schema schema = io::schema_of(fixture.model);
  const bool several =
      schema.form == Form::table && schema.targets.size() == schema.width - 2 && !schema.index_base;
  return io::read_training(file.path(), {.form = space.traits().form,
                                         .target = several ? "3..last" : "",
                                         .outputs = fixture.reading.outputs.empty() ? "" : file.path(),
                                         .token_columns = schema.token_columns})
      .data;
}

// Names, values and the contents of files, each ended by a zero byte.
std::string spell_settings(const SpaceSettings& settings) {
  std::string text;
  for (const auto& [name, setting] : settings)
    text += concat(name, '\0', setting.value, '\0', setting.contents, '\0');
  return text;
}

SpaceSettings parse_settings(std::string_view text) {
  const auto next = [&] {
    std::string field(text.substr(0, text.find('\0')));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
  };
  SpaceSettings settings;
  while (!text.empty()) {
    Setting& setting = settings[next()];
    setting = {next(), next()};
  }
  return settings;
}

enum Piece : char { kData, kState, kSettings, kPieces };

// The second byte says what the rest replaces.
void try_space(const Fixture& fixture, std::string_view bytes) {
  const int piece = take_byte(bytes) % kPieces;
  SpaceRecord record = fixture.model.record().space;
  if (piece == kState) record.state.bytes = bytes;
  if (piece == kSettings) record.settings = parse_settings(bytes);
  const auto find = [](const std::string& name) { return registry().find(name); };
  const Space space =
      piece == kState ? registry().restore(record) : Space(record.name, record.settings, find, {});
  const Dataset data = piece == kData ? read_as_training(fixture, space, bytes)
                                      : fixture.read(io::schema_of(fixture.model), true).data;
  if (space.traits().form != fixture.model.space().traits().form) return;
  exercise(piece == kState ? space : Problem::pose(space, data).space, data);
  if (piece == kData) exercise(fixture.model.space(), data);  // as `eval` would
}

template <class Run>
auto choosing_among(const Fixtures& fixtures, Run run) {
  return [=](std::string_view bytes) {
    const Fixture& fixture = *fixtures[take_byte(bytes) % fixtures.size()];
    run(fixture, bytes);
  };
}

Target space_target(const Fixtures& fixtures) {
  Target target{choosing_among(fixtures, try_space), {}};
  for (std::size_t k = 0; k < fixtures.size(); ++k) {
    const Fixture& fixture = *fixtures[k];
    const SpaceRecord& record = fixture.model.record().space;
    const auto add = [&](Piece piece, const std::string& bytes) {
      target.seeds.push_back(concat(static_cast<char>(k), static_cast<char>(piece), bytes));
    };
    add(kData, read_bytes(fixture.reading.outputs.empty() ? fixture.data : fixture.reading.outputs));
    add(kState, record.state.bytes);
    // With each value of each choice, some of which do not suit the data.
    add(kSettings, spell_settings(record.settings));
    for (const bary_option& option :
         std::span(fixture.model.space().plugin().options, fixture.model.space().plugin().option_count)) {
      const auto values =
          option.type == BARY_OPTION_CHOICE ? split(option.values, "|") : std::vector<std::string_view>{"2"};
      for (const auto value : k == 0 ? values : decltype(values)()) {
        SpaceSettings changed = record.settings;
        changed[option.name] = {std::string(value),
                                option.type == BARY_OPTION_FILE ? "0,1,2\n1,0,1\n2,1,0\n" : ""};
        add(kSettings, spell_settings(changed));
      }
    }
  }
  return target;
}

}  // namespace

Targets model_targets() {
  Fixtures all;
  std::map<std::string, Fixtures> by_space;
  std::set<std::pair<fs::path, std::string>> distinct;
  auto paths = files_below(tests_folder() / "frozen/v1/models", ".bary");
  std::ranges::copy(files_below(tests_folder() / "frozen/v2/models", ".bary"), std::back_inserter(paths));
  for (const fs::path& path : paths) {
    const auto fixture = all.emplace_back(std::make_shared<const Fixture>(path));
    const SpaceRecord& space = fixture->model.record().space;
    if (distinct.emplace(path.parent_path().filename(), spell_settings(space.settings)).second)
      by_space[space.name].push_back(fixture);
  }
  Targets targets{{"model", {choosing_among(all, load_and_predict), {}}}};
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (all[k]->bytes.size() > kLongestSeed) continue;
    targets["model"].seeds.push_back(static_cast<char>(k) + all[k]->bytes.substr(kEnvelope));
  }
  for (const auto& [name, fixtures] : by_space) targets[name] = space_target(fixtures);
  return targets;
}

}  // namespace bary::fuzz
