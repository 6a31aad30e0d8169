#include <future>

#include <bary/answer/request.hpp>
#include <bary/io/attachment.hpp>
#include <bary/io/faults.hpp>
#include <bary/sdk/random.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

// price = 3 size, and 100 more in Oslo.
Model model_of_prices() {
  std::vector<std::string> cells;
  for (int k = 0; k < 20; ++k)
    cells.insert(cells.end(),
                 {spell(k + 0.5), k % 2 == 0 ? "Oslo" : "Rome", spell(3 * k + 1.5 + (k % 2 == 0 ? 100 : 0))});
  io::Table table = io::Table::of("prices", std::vector(3, io::Declared::nothing), cells);
  table.names = {"size", "town", "price"};
  const io::Examples examples = io::read_training(table);
  const FitOptions line{.ridge = {.kernel = {Family::linear}, .lambda = 1e-12}};
  Model model = Model::fit(Problem::pose(Registry().open("vector"), examples.data), line);
  io::attach_schema(model, examples.schema);
  return model;
}

}  // namespace

TEST_CASE("a host answers a record by names, on many threads") {
  const Model model = model_of_prices();
  const Answerer answerer(model);
  std::vector<std::future<Record>> answers;
  answers.reserve(8);
  for (std::size_t k = 0; k < 8; ++k) {
    answers.push_back(std::async(std::launch::async, [&, k] {
      return answerer.answer({{"town", "oslo"}, {"size", k}}, {.top = k % 3});
    }));
  }
  for (std::size_t k = 0; k < 8; ++k)
    CHECK(answers[k].get()["price"].number() == doctest::Approx(100.0 + 3.0 * k));
  CHECK(test::error_of([&] {
          answerer.answer({{"town", "Rome"}, {"size", "large"}});
        }) == "column 'size' holds numbers, but 'large' is not a finite one");
  CHECK_THROWS_AS(answerer.prepare({.probabilities = true}), UsageError);
}

TEST_CASE("a request keeps to its limits, and damage to it is refused or answered") {
  const Model model = model_of_prices();
  const Answerer answerer(model);
  const std::string request =
      R"({"instances": [{"size": 2, "town": "Rome"}, ["1.234", null], {"size": {"a": []}}], "top": 1, "risk": true})";
  const Reply reply = answer_request(answerer, request);
  CHECK(std::pair(reply.records, reply.errors) == std::pair<std::size_t, std::size_t>(3, 1));
  CHECK(parse_json(reply.json).record()["predictions"].list()[0].record()["price"].number() ==
        doctest::Approx(6));
  CHECK_THROWS_AS(answer_request(answerer, request, {.records = 2}), LimitError);
  CHECK_THROWS_AS(answer_request(answerer, request, {.reply_bytes = 50}), LimitError);

  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = request;
    damaged[random.below(damaged.size())] = request[random.below(request.size())];
    std::string json = "null";
    test::error_of([&] { json = answer_request(answerer, damaged).json; });
    CHECK_NOTHROW(parse_json(json));
  }
}

TEST_CASE("faults are isolated in order, wherever they stand") {
  constexpr std::size_t kItems = 7;
  for (unsigned bad = 0; bad < 1U << kItems; ++bad) {
    std::vector<std::size_t> seen;
    unsigned failed = 0;
    const auto make = [&](std::size_t first, std::size_t count) {
      if ((bad >> first) % (1U << count) != 0) throw InputError("bad");
      return indices(count, first);
    };
    const auto take = [&](const std::vector<std::size_t>& run) {
      seen.insert(seen.end(), run.begin(), run.end());
    };
    io::isolate_faults(0, kItems, make, take, [&](std::size_t i, const Error& /*fault*/) {
      seen.push_back(i);
      failed |= 1U << i;
    });
    REQUIRE(seen == indices(kItems));
    REQUIRE(failed == bad);
  }
}
