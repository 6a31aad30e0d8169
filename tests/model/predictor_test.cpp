// The laws of predictor.hpp and learner.hpp, for every learner in the list that suits classes.
#include <bary/model/file.hpp>
#include <bary/select/train.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

struct Case {
  Dataset data;
  TrainOptions options;
  Rows queries;

  Model trained() const { return train(Registry().open("classes"), data, options); }
};

TrainOptions without_kernel(TrainOptions options) {
  options.kernel.reset();
  options.gamma.reset();
  options.scale.reset();
  return options;
}

// Each learner with a kernel on dense rows, and linear on very sparse ones.
void for_each_case(const std::function<void(Case)>& check) {
  const Trained classes("classes", {}, {"a", "b"});
  for (const Learner* learner : learners()) {
    if (!learner->suits(classes.space)) continue;
    for (const bool sparse : {false, true}) {
      INFO(concat(learner->name, sparse ? " on sparse rows" : ""));
      const Matrix<double> rows = random_matrix(50, sparse ? 20 : 3, 1, sparse ? 0.2 : 1);
      const Matrix<double> queries = random_matrix(9, rows.columns(), 2, sparse ? 0.2 : 1);
      Case made{{.features = sparse ? sparse_rows(rows) : Rows(rows)},
                {.kernel = sparse ? Family::linear : Family::gaussian,
                 .scale = Scale::standard,
                 .time_limit = 0,
                 .audit = false,
                 .keep_rows = true,
                 .learner = std::string(learner->name)},
                sparse ? sparse_rows(queries) : Rows(queries)};
      for (std::size_t i = 0; i < rows.rows(); ++i)
        made.data.targets.push_back({rows(i, 0) > 0.5 ? "a" : rows(i, 1) + rows(i, 2) > 0 ? "b" : "c"});
      if (!sparse) made.options.gamma = 0.4;
      if (!learner->can_take("kernel")) made.options = without_kernel(made.options);
      if (learner->can_take("lambda")) made.options.lambda = 0.02;
      for (const bary_option& option : learner->options) {
        const std::string_view name = option.name;
        if (name == "tolerance") made.options.learner_options[option.name] = "1e-7";
        if (name.ends_with("_share") || name.ends_with("penalty"))
          made.options.learner_options[option.name] = "1";
        if (name == "rounds") made.options.learner_options[option.name] = "20";
        if (*option.candidates != '\0') made.options.learner_options[option.name] = option.fallback;
      }
      check(std::move(made));
    }
  }
}

}  // namespace

TEST_CASE("saved equals loaded, and fits repeat") {
  for_each_case([](const Case& own) {
    const Model model = own.trained();
    const std::string bytes = encode_model(model);
    const Model loaded = decode_model(bytes, Registry());
    CHECK(gap(loaded.values(own.queries), model.values(own.queries)) == 0);
    CHECK(encode_model(loaded) == bytes);
    CHECK(encode_model(own.trained()) == bytes);
  });
}

TEST_CASE("batch equals single") {
  for_each_case([](const Case& own) {
    const Model model = own.trained();
    const Matrix<double> batch = model.values(own.queries);
    for (std::size_t q = 0; q < batch.rows(); ++q)
      CHECK(gap(model.values(own.queries.slice(q, 1)), Matrix<double>(batch.view().slice(q, 1))) < 1e-5);
  });
}

TEST_CASE("weights fold") {
  std::size_t checked = 0;
  for_each_case([&](const Case& own) {
    const Model model = own.trained();
    if (!model.why_no_weights().empty()) return;
    const Matrix<double> targets = embed(model.space(), read_outputs(model.space(), own.data));
    CHECK(gap(times(model.weights(own.queries), targets), model.values(own.queries)) < 1e-5);
    ++checked;
  });
  CHECK(checked >= 10);
}

TEST_CASE("a weight of 2 is a repeated example, and one of 0 an absent one") {
  for_each_case([](Case weighted) {
    std::vector<std::size_t> repeats;
    for (std::size_t i = 0; i < weighted.data.size(); ++i) repeats.insert(repeats.end(), (i + 1) % 3, i);
    Case repeated = weighted;
    repeated.data = weighted.data.select(repeats);
    for (std::size_t i = 0; i < weighted.data.size(); ++i) weighted.data.weights.push_back((i + 1) % 3);
    CHECK(gap(weighted.trained().values(weighted.queries), repeated.trained().values(weighted.queries)) <
          5e-3);
  });
}

TEST_CASE("a negative weight, or one that is no number, is refused with its example") {
  for (const double weight : {-1.0, kNaN, kInfinity}) {
    const Dataset data{.features = random_matrix(2, 1, 1), .targets = {{"a"}, {"b"}}, .weights = {1, weight}};
    CHECK_FAILS_WITH(train(Registry().open("classes"), data), "example 2");
  }
}
