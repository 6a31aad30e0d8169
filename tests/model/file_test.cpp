#include <future>

#include <bary/model/file.hpp>
#include <bary/model/serialize.hpp>
#include <bary/space.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

Dataset angles(Rows rows) {
  Dataset data{.features = std::move(rows)};
  for (std::size_t i = 0; i < data.size(); ++i) data.targets.emplace_back(Array{10.0 * i});
  return data;
}

Model fit(const Registry& registry, const std::string& space, const Options& options, const Dataset& data,
          const FitOptions& settings = {}) {
  return Model::fit(Problem::pose(registry.open(space, options), data), settings);
}

// Only what every space must have.
struct Bare {
  static constexpr sdk::About about{.name = "bare"};
  static Array read(CellsView target) { return {target.number(0)}; }
  static Cells write(ArrayView output) { return Cells(output); }
  static double loss(ArrayView z, ArrayView y) { return z[0] > y[0] ? z[0] - y[0] : 3 * (y[0] - z[0]); }
};

// Its loss is the version under which its option was set.
template <std::uint32_t kVersion>
struct Dated : Bare {
  static constexpr sdk::About about{.name = "dated", .state_version = kVersion};
  static constexpr std::array options{sdk::choice("unit", "m|km", "m", "")};
  explicit Dated(const sdk::Settings& settings) : version(settings.version("unit")) {}
  double loss(ArrayView /*z*/, ArrayView /*y*/) const { return version; }
  double version;
};

struct Faulty : Bare {
  static constexpr sdk::About about{.name = "faulty"};
  static constexpr std::array options{sdk::choice("fault", "throws|nan|shape", "throws", "")};
  explicit Faulty(const sdk::Settings& settings) : fault(settings.text("fault")) {}
  static int bind(std::span<const ArrayView> /*outputs*/) { return 0; }
  Decoded decode(int /*cache*/, std::span<const double> /*weights*/) const {
    if (fault == "throws") throw std::logic_error("no luck");
    return {fault == "nan" ? Array{kNaN} : Array{1, 2}};
  }
  std::string fault;
};

}  // namespace

TEST_CASE("a saved model predicts as it did, whatever its solver, rows and decoder") {
  const Scratch scratch;
  const Registry registry;
  const Matrix<double> dense = random_matrix(30, 5, 1, 0.5);
  for (const Rows& rows : {Rows(dense), Rows(Matrix<float>(dense.view())), sparse_rows(dense)}) {
    for (const RidgeOptions& ridge : {RidgeOptions{.scale = Scale::standard}, RidgeOptions{.centers = 8},
                                      RidgeOptions{.kernel = {Family::linear}}}) {
      for (const char* loss : {"arc", "chordal"}) {
        const Dataset data = angles(rows);
        const Model model = fit(registry, "circle", {{"loss", loss}}, data, {ridge, true});
        save_model(model, scratch.path("model"));
        const Model loaded = load_model(scratch.path("model"), registry);
        CHECK(outputs_of(loaded.decode(data)) == outputs_of(model.decode(data)));
        CHECK(gap(loaded.weights(rows), model.weights(rows)) == 0);
      }
    }
  }
}

TEST_CASE("an option keeps the version under which it was set, however often its model is saved") {
  Registry earlier;
  Registry later;
  earlier.add(sdk::kPlugin<Dated<3>>);
  later.add(sdk::kPlugin<Dated<4>>);
  const Dataset data = angles(random_matrix(5, 2, 1));
  const auto version_in = [&](const Model& model) {
    const Model again = decode_model(encode_model(decode_model(encode_model(model), later)), later);
    const std::vector outputs{Array{0.0}};
    return again.space().losses(outputs, outputs)[0];
  };
  CHECK(version_in(fit(earlier, "dated", {}, data)) == 3);
  CHECK(version_in(fit(later, "dated", {}, data)) == 4);
}

TEST_CASE("a model that has just been opened predicts on many threads at once") {
  const Registry registry;
  const Dataset data = angles(random_matrix(30, 5, 1));
  for (const char* loss : {"arc", "chordal"}) {
    const Model model = fit(registry, "circle", {{"loss", loss}}, data);
    const Model loaded = decode_model(encode_model(model), registry);
    std::vector<std::future<std::vector<Cells>>> answers(4);
    for (auto& answer : answers)
      answer = std::async(std::launch::async, [&] { return loaded.predict(data); });
    for (auto& answer : answers) CHECK(answer.get() == model.predict(data));
  }
}

TEST_CASE("one space serves two trainings, and the first model stays as it was") {
  const Space space = Registry().open("classes");
  const Rows rows = random_matrix(2, 5, 1);
  const Dataset first{.features = rows, .targets = {{"m"}, {"n"}}};
  const Dataset second{.features = rows, .targets = {{"a"}, {"b"}}};
  const Model one = Model::fit(Problem::pose(space, first), {});
  const Model two = Model::fit(Problem::pose(space, second), {});
  CHECK(one.predict(first) == first.targets);
  CHECK(two.predict(second) == second.targets);
}

TEST_CASE("a file that is cut short, altered or newer is refused") {
  const Scratch scratch;
  save_model(fit(Registry(), "circle", {}, angles(random_matrix(3, 1, 1))), scratch.path("model"));
  const std::string bytes = scratch.read("model");
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] ^= 0x10;
    CHECK_FAILS_WITH(load_record(scratch.write("bad", flipped)), "cannot load");
    CHECK_FAILS_WITH(load_record(scratch.write("bad", bytes.substr(0, i))),
                     i < 8 ? "not a bary model" : "truncated");
  }
  std::string newer = bytes;
  newer[8] = 7;
  CHECK_FAILS_WITH(load_record(scratch.write("bad", newer)),
                   "version 7, and this bary reads up to version 2");
}

TEST_CASE("damage behind the checksum is an error or harmless, never a crash") {
  const Registry registry;
  const Dataset data = angles(sparse_rows(random_matrix(4, 2, 1)));
  std::size_t refused = 0;
  for (const char* loss : {"arc", "chordal"}) {
    const std::string bytes = to_bytes(fit(registry, "circle", {{"loss", loss}}, data).record());
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      std::string flipped = bytes;
      flipped[i] ^= 0x41;
      refused += !error_of([&] {
                    const auto record = from_bytes<ModelRecord>(flipped);
                    Model(registry.restore(record.space), record).predict(data);
                  }).empty();
    }
  }
  CHECK(refused > 500);
}

TEST_CASE("a space with a loss alone is decoded by search, prediction first") {
  Registry registry;
  registry.add(sdk::kPlugin<Bare>);
  // Equal rows get equal weights, and this loss is least at the upper quartile.
  const Dataset data = angles(Matrix<double>(9, 1));
  CHECK(fit(registry, "bare", {}, data).predict(data)[0].text(0) == "60");
}

TEST_CASE("a faulty plugin is named, and the host lives on") {
  Registry registry;
  registry.add(sdk::kPlugin<Faulty>);
  const Dataset data = angles(random_matrix(5, 1, 1));
  const auto predict = [&](const char* fault) {
    fit(registry, "faulty", {{"fault", fault}}, data).predict(data);
  };
  CHECK_FAILS_WITH(predict("throws"), "the plugin 'faulty' failed: no luck");
  CHECK_FAILS_WITH(predict("nan"), "the plugin 'faulty' returned NaN");
  CHECK_FAILS_WITH(predict("shape"), "the plugin 'faulty' predicted the shape 1x2");
}
