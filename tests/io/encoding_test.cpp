// Encoders in a host: what they are shown, and how often.
#include <fstream>

#include <unistd.h>

#include <bary/bary.hpp>
#include <bary/encoder.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

constexpr std::size_t kSpiedRows = 60;

struct Sightings {
  std::mutex mutex;
  std::vector<std::set<std::string>> observed;  // by each encoder that was frozen
  std::map<std::string, int> encoded;
};

Sightings& sightings() {
  static Sightings all;
  return all;
}

// The number in a cell such as "n17".
Features number_in(CellsView cell) { return {.values = {std::stof(cell.text(0).substr(1))}}; }

struct Learning {
  static constexpr sdk::EncoderAbout about{.name = "learning"};
  void observe(CellsView cell) { seen.insert(cell.text(0)); }
  void save(ByteWriter& state) const { state(seen); }
  void merge(ByteReader& state) { state(seen); }
  void freeze() const { sightings().observed.push_back(seen); }
  static std::vector<sdk::Block> blocks() { return {{.width = 1}}; }
  static std::vector<Features> encode(CellsView cell) { return {number_in(cell)}; }

  std::set<std::string> seen;
};

struct Costly {
  static constexpr sdk::EncoderAbout about{.name = "costly", .costly = true};
  static std::vector<sdk::Block> blocks() { return {{.width = 1}}; }
  static std::vector<Features> encode(CellsView cell) {
    const std::scoped_lock lock(sightings().mutex);
    ++sightings().encoded[cell.text(0)];
    return {number_in(cell)};
  }
};

// The target is the sum of the numbers in the columns a and b, of which b repeats.
struct Spied {
  Spied() {
    registry.add(sdk::kEncoder<Learning>);
    registry.add(sdk::kEncoder<Costly>);
    sightings().observed.clear();
    sightings().encoded.clear();
    for (const std::size_t i : Random(0).permutation(kSpiedRows))
      cells.insert(cells.end(), {concat("n", i), concat("m", i % 7), concat(i + i % 7)});
  }
  io::Table table() const {
    io::Table table = io::Table::of("memory", std::vector(3, io::Declared::nothing), cells);
    table.names = {"a", "b", "y"};
    return table;
  }

  Registry registry;
  std::vector<std::string> cells;
  io::ReadOptions reading{.encoders = {"a=learning", "b=costly"}, .registry = &registry};
  TrainOptions line{.kernel = Family::linear, .lambda = 1e-12};
};

}  // namespace

TEST_CASE("a host's own encoders read a table in memory, and travel with the model") {
  const Spied spied;
  const io::Examples examples = io::read_training(spied.table(), spied.reading);
  Model model = train(spied.registry.open("vector"), examples.data, spied.line);
  io::attach_schema(model, examples.schema);

  const Model loaded = decode_model(encode_model(model), spied.registry);
  const io::Table query = io::Table::of("query", std::vector(2, io::Declared::text), {"n100", "m20"});
  const Dataset data =
      io::read_examples(query, io::schema_of(loaded), false, {.registry = &spied.registry}).data;
  CHECK(loaded.predict(data)[0].numbers()[0] == doctest::Approx(120).epsilon(1e-5));
  CHECK_FAILS_WITH(io::read_examples(query, io::schema_of(loaded), false), "needs the encoder 'learning'");
}

TEST_CASE(
    "in cross-validation an encoder observes each fold's training rows alone, and a costly one runs once") {
  constexpr std::size_t kFolds = 3;
  const Spied spied;
  const Dataset data = io::read_training(spied.table(), spied.reading).data;
  TrainOptions options = spied.line;
  options.split = Split::random;
  CHECK(cross_validate(Problem::pose(spied.registry.open("vector"), data), kFolds, options).pooled.loss <
        1e-6);

  const auto& observed = sightings().observed;
  REQUIRE(observed.size() == 1 + kFolds);
  for (const std::string& cell : observed[0]) {
    const auto saw = [&](const std::set<std::string>& seen) { return seen.contains(cell); };
    CHECK(std::count_if(observed.begin() + 1, observed.end(), saw) == kFolds - 1);
  }
  CHECK(sightings().encoded.size() == 7);
  for (const auto& [cell, times] : sightings().encoded) CHECK(times == 1);
}

TEST_CASE("the passes of a stream do not ask a costly encoder again") {
  const Spied spied;
  const auto path = std::filesystem::temp_directory_path() / concat("bary-spied-", getpid(), ".csv");
  std::ofstream file(path);
  file << "a,b,y\n";
  for (std::size_t k = 0; k < spied.cells.size(); ++k) file << spied.cells[k] << (k % 3 == 2 ? '\n' : ',');
  file.close();
  const io::ReadOptions reading{.ignore = "b", .encoders = {"a=costly"}, .registry = &spied.registry};
  const Stream stream = io::open_training({{path}}, reading, {}, 100).value_or(io::TrainingStream()).stream;
  for (int pass = 0; pass < 3; ++pass) {
    std::size_t row = 0;
    stream.replay(true, [&](const Batch& batch) {
      for (std::size_t i = 0; i < batch.data.size(); ++i)
        CHECK(concat("n", batch.data.features.at(i, 0)) == spied.cells[3 * row++]);
    });
    CHECK(row == kSpiedRows);
  }
  std::filesystem::remove(path);
  CHECK(sightings().encoded.size() == kSpiedRows);
  for (const auto& [cell, times] : sightings().encoded) CHECK(times == 1);
}
