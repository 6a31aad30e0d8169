// A seeded property: what a model predicts for a row does not depend on the other rows of its file.
#include <bary/bary.hpp>
#include <bary/sdk/random.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

using Lines = std::vector<std::string>;

// How a random file spells its cells.
struct Habit {
  char delimiter;
  char decimal;
  bool groups;
  bool has_header;

  static Habit draw(Random& random) {
    return {",;\t"[random.below(3)], ".,"[random.below(2)], random.below(2) == 0, random.below(2) == 0};
  }

  std::string number(Random& random) const {
    std::string text = concat(random.below(3) == 0 ? random.below(10) : random.below(9000));
    if (groups && text.size() == 4) text.insert(1, 1, decimal == '.' ? ',' : '.');
    const std::size_t decimals = random.below(4);
    if (decimals > 0) text += decimal;
    for (std::size_t k = 0; k < decimals; ++k) text += concat(random.below(10));
    return text;
  }

  std::string line(const Lines& cells) const {
    Lines quoted;
    for (const std::string& cell : cells)
      quoted.push_back(cell.find(delimiter) == std::string::npos ? cell : concat('"', cell, '"'));
    return join(quoted, {&delimiter, 1}) + "\n";
  }

  // Words that pass for a total, a rule, a header, a unit or a gap, beside numbers that pass for each other.
  Lines cells(Random& random) const {
    constexpr std::array kWords{"red", "RED", "Total", "---", "none", "NA", "", "kg", "New York", "06", "6"};
    const auto amount = [&] {
      return random.below(5) == 0 ? std::array{"", "NA"}.at(random.below(2)) : number(random);
    };
    return {kWords.at(random.below(kWords.size())), amount(), amount()};
  }
};

struct Trained {
  Model model;
  io::Schema schema;

  // Nothing if the file is refused.
  std::optional<std::vector<Cells>> predict(const std::string& path) const {
    try {
      return model.predict(io::read_examples(path, schema, false).data);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }
};

Trained train_in(const Habit& habit, Random& random, const test::Scratch& scratch) {
  std::string text = habit.has_header ? habit.line({"word", "a", "b", "y"}) : "";
  for (std::size_t k = 0; k < 80; ++k) {
    Lines cells = habit.cells(random);
    cells.push_back(concat(random.below(100)));
    text += habit.line(cells);
  }
  const io::Examples training = io::read_training(scratch.write("train", text), {.header = habit.has_header});
  const TrainOptions settings{
      .kernel = Family::gaussian, .gamma = 0.5, .lambda = 1e-3, .scale = Scale::standard};
  return {train(Registry().open("vector"), training.data, settings),
          io::Schema::load(training.schema.save())};
}

}  // namespace

TEST_CASE("a row is predicted alone as in any company") {
  const test::Scratch scratch;
  std::size_t compared = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Habit habit = Habit::draw(random);
    const Trained trained = train_in(habit, random, scratch);
    const bool is_saved_alike = seed % 2 == 0;
    Habit later = is_saved_alike ? habit : Habit::draw(random);
    later.has_header = habit.has_header && random.below(2) == 0;
    const std::string header = later.has_header ? later.line({"word", "a", "b"}) : "";
    Lines rows(2 + random.below(12));
    for (std::string& row : rows) row = later.line(later.cells(random));
    rows.push_back(later.line({"red", "1", "2"}));  // so that no empty row ends the file
    const std::string text = header + join(rows, "");
    INFO("seed ", seed, ":\n", text);

    // A file that was saved in another way may be refused, but it is never read in two ways.
    const auto together = trained.predict(scratch.write("all", text));
    REQUIRE((together || !is_saved_alike));
    if (!together) continue;
    REQUIRE(together->size() == rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] == later.line({"", "", ""})) continue;
      const auto alone = trained.predict(scratch.write("one", header + rows[i]));
      INFO("row ", rows[i]);
      REQUIRE((alone || !is_saved_alike));
      if (!alone) continue;
      REQUIRE(alone->size() == 1);
      CHECK(alone->front().numbers()[0] == doctest::Approx((*together)[i].numbers()[0]));
      ++compared;
    }
  }
  CHECK(compared > 1000);
}
