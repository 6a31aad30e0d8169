// The forms queries and ratings. The measures here are written from their definitions, for strict orders.
#include "support/scored.hpp"

using namespace bary;
using doctest::Approx;

namespace {

using Order = std::vector<std::size_t>;  // best first
using Numbers = std::vector<double>;

constexpr std::array kLosses{"pairwise", "ndcg", "precision", "average-precision"};
constexpr std::size_t kCutoff = 3;

double dcg(const Order& order, const Numbers& grades) {
  double sum = 0;
  for (std::size_t r = 0; r < std::min(kCutoff, order.size()); ++r)
    sum += (std::pow(2, grades[order[r]]) - 1) / std::log2(r + 2);
  return sum;
}

double defined_loss(std::string_view loss, const Order& order, const Numbers& grades) {
  Order ideal = order;
  std::sort(ideal.begin(), ideal.end(), [&](auto a, auto b) { return grades[a] > grades[b]; });
  double wrong = 0;
  double gaps = 0;
  double hits = 0;
  double top = 0;
  double precisions = 0;
  for (std::size_t r = 0; r < order.size(); ++r) {
    const double grade = grades[order[r]];
    for (std::size_t ahead = 0; ahead < r; ++ahead) {
      wrong += std::max(grade - grades[order[ahead]], 0.0);
      gaps += std::abs(grade - grades[order[ahead]]);
    }
    if (grade >= 1) precisions += ++hits / (r + 1.0);
    if (r < kCutoff) top = hits;
  }
  if (loss == "pairwise") return gaps > 0 ? wrong / gaps : 0;
  if (hits == 0) return 0;
  if (loss == "ndcg") return 1 - dcg(order, grades) / dcg(ideal, grades);
  return loss == "precision" ? 1 - top / kCutoff : 1 - precisions / hits;
}

template <class Visit>
void for_each_order(std::size_t count, Visit visit) {
  Order order = indices(count);
  do {
    visit(order);
  } while (std::next_permutation(order.begin(), order.end()));
}

Numbers draw(Random& random, std::size_t count, std::size_t levels) {
  Numbers numbers(count);
  for (double& x : numbers) x = static_cast<double>(random.below(levels));
  return numbers;
}

Cells column_of(const Numbers& numbers) { return Cells(ArrayView(numbers.data(), {numbers.size(), 1})); }

// Documents that all differ.
Sample query_of(const Numbers& grades) {
  const Order numbers = indices(grades.size());
  return {column_of({numbers.begin(), numbers.end()}), column_of(grades)};
}

Space queries(const std::string& loss, Options options = {}) {
  options.merge(Options{{"form", "queries"}, {"loss", loss}, {"k", concat(kCutoff)}});
  return test::frozen(test::observing("ranking", options, {}));
}

Order order_of(const Space& space, const Cells& input, const Array& output) {
  const Cells cells = space.write({&input, 1}, {&output, 1}).front();
  Order order(cells.shape().rows);
  for (std::size_t i = 0; i < order.size(); ++i)
    order.at(static_cast<std::size_t>(cells.numbers()[(i + 1) * cells.shape().columns - 2]) - 1) = i;
  return order;
}

// F of an order against a truth: the mean over pairs of the lead in score, where the truth tells them apart.
double score_of(std::string_view loss, const Order& order, const Numbers& scores, const Numbers& grades) {
  const auto tier = [&](std::size_t i) { return loss.ends_with("precision") ? grades[i] >= 1 : grades[i]; };
  double sum = 0;
  for (std::size_t b = 0; b < order.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a)
      sum += tier(order[a]) != tier(order[b]) ? scores[order[a]] - scores[order[b]] : 0;
  }
  return sum / (order.size() * (order.size() - 1.0) / 2);
}

// `scored` has the scores in its blocks, and the example's target the grades.
void check_searches(std::string_view loss, const test::Scored& scored, const Sample& example,
                    const Numbers& scores, std::size_t& exact_slacks) {
  const Numbers grades(example.target.numbers().begin(), example.target.numbers().end());
  Order ideal = indices(grades.size());
  std::sort(ideal.begin(), ideal.end(), [&](auto a, auto b) { return grades[a] > grades[b]; });
  const double truth_score = score_of(loss, ideal, scores, grades);
  for (const Mode mode : {Mode::margin, Mode::slack}) {
    const auto objective = [&](const Order& order) {
      return Goal{mode}.objective(score_of(loss, order, scores, grades), truth_score,
                                  defined_loss(loss, order, grades));
    };
    double best = -kInfinity;
    for_each_order(grades.size(), [&](const Order& order) { best = std::max(best, objective(order)); });
    const Decoded found = scored.search(mode, test::output_of(scored.space, example));
    CHECK(objective(order_of(scored.space, example.input, found.output)) == Approx(found.objective));
    CHECK(found.verdict == (mode == Mode::margin ? Verdict::exact : Verdict::heuristic));
    CHECK(found.objective >= (mode == Mode::margin ? best : 0.7 * best) - 1e-9);
    exact_slacks += mode == Mode::slack && found.objective >= best - 1e-9;
  }
  const Order plain = order_of(scored.space, example.input, scored.search().output);
  CHECK(std::is_sorted(plain.begin(), plain.end(), [&](auto a, auto b) { return scores[a] > scores[b]; }));
}

// Rows of item and rating, where _ is an empty cell.
Sample user_of(std::string_view rows, const Numbers& ratings = {}) {
  Cells input;
  for (const auto text : split(rows, " ")) input.add(text == "_" ? "" : text);
  input.reshape({input.size() / 2, 2});
  return {input, column_of(ratings)};
}

const std::vector<Sample> kUsers{user_of("_ 30 a 5 b 3 a _ b _", {5, 3}),
                                 user_of("_ 50 c _ d _ e _ b _", {1, 2, 4, 3})};

Space ratings(Options options = {}) {
  options["form"] = "ratings";
  return test::frozen(test::observing("ranking", options, kUsers));
}

std::string decoded_text(const Space& space, const Sample& user, Numbers values) {
  values.insert(values.end(), {1, 0});
  auto query = sdk::Queries::from_rows(values, values.size());
  query.inputs = {&user.input, 1};
  const Cells cells =
      space.write(query.inputs, std::vector<Array>(1, space.decode_folded(query)[0].output))[0];
  std::vector<std::string> ranks;
  for (std::size_t k = 0; k < cells.size(); k += 3) ranks.push_back(cells.text(k) + cells.text(k + 1));
  return join(ranks, " ");
}

}  // namespace

TEST_CASE("equal scores give the same NDCG in either row order") {
  for (const Numbers& grades : {Numbers{1, 0, 0}, Numbers{0, 0, 1}}) {
    const auto figures = test::figures_of(queries("ndcg"), query_of({7, 7, 7}), query_of(grades));
    CHECK(figures.at("ndcg@3") == Approx(0.7103).epsilon(1e-4));
  }
}

TEST_CASE("each loss is the mean of its definition over the ways to break the ties") {
  Random random(1);
  for (const std::string loss : kLosses) {
    const Space space = queries(loss);
    for (std::size_t trial = 0; trial < 60; ++trial) {
      const Numbers grades = draw(random, 1 + trial % 6, 4);
      const Numbers scores = draw(random, grades.size(), 1 + trial % 7);
      double sum = 0;
      double count = 0;
      for_each_order(grades.size(), [&](const Order& order) {
        if (!std::is_sorted(order.begin(), order.end(),
                            [&](auto a, auto b) { return scores[a] > scores[b]; }))
          return;
        sum += defined_loss(loss, order, grades);
        count += 1;
      });
      CHECK(test::figures_of(space, query_of(scores), query_of(grades)).at("loss") == Approx(sum / count));
    }
  }
}

TEST_CASE("huge grades do not overflow, and a query with no gain is unscored") {
  const Space space = queries("ndcg");
  CHECK(test::figures_of(space, query_of({1, 2}), query_of({5000, 0})).at("ndcg@3") ==
        Approx(1 / std::log2(3)));
  const auto figures = test::figures_of(space, query_of({1, 2}), query_of({0, -1}));
  CHECK(figures.at("unscored") == 1);
  CHECK(!figures.contains("ndcg@3"));
}

TEST_CASE("the calibrated embedding decodes to the least weighted loss") {
  Random random(2);
  for (const std::string loss : {"pairwise", "ndcg", "precision"}) {
    const Space space = queries(loss, {{"embedding", "calibrated"}});
    for (std::size_t trial = 0; trial < 30; ++trial) {
      const Order parts = indices(2 + trial % 4);
      const Cells input = query_of(Numbers(parts.size())).input;
      std::vector<std::pair<double, Numbers>> truths;
      Numbers folded(3 * parts.size());
      for (int i = 0; i < 5; ++i) {
        const auto& [weight, grades] = truths.emplace_back(random.normal(), draw(random, parts.size(), 3));
        Numbers rows(folded.size());
        space.embed(sdk::part_outputs(space, input, test::output_of(space, query_of(grades)), parts), rows);
        for (std::size_t k = 0; k < rows.size(); ++k) folded[k] += weight * rows[k];
      }
      const auto objective = [&](const Order& order) {
        double sum = 0;
        for (const auto& [weight, grades] : truths) sum += weight * defined_loss(loss, order, grades);
        return sum;
      };
      double best = kInfinity;
      for_each_order(parts.size(), [&](const Order& order) { best = std::min(best, objective(order)); });
      const auto pull = [&](std::size_t, auto, double* out) { std::copy(folded.begin(), folded.end(), out); };
      const Array found = space.decode_folded({1, 3, {&input, 1}, pull})[0].output;
      CHECK(objective(order_of(space, input, found)) == Approx(best));
    }
  }
}

TEST_CASE("the searches over documents match brute force") {
  constexpr std::size_t kTrials = 100;
  Random random(3);
  for (const std::string loss : kLosses) {
    INFO(loss);
    const Space space = queries(loss);
    std::size_t exact_slacks = 0;
    for (std::size_t trial = 0; trial < kTrials; ++trial) {
      const Sample example = query_of(draw(random, 2 + trial % 5, 3));
      test::Scored scored(space, example.input);
      const double noise = std::array{0.0, 0.1, 0.5, 2.0}.at(trial % 4);
      for (std::size_t i = 0; i < scored.blocks.size(); ++i)
        scored.blocks[i] = noise * (random.normal() + trial % 3 * example.target.numbers()[i]);
      check_searches(loss, scored, example, scored.blocks, exact_slacks);
    }
    CHECK(exact_slacks >= 0.9 * kTrials);
  }
}

TEST_CASE("the searches over a user's items match brute force") {
  Random random(4);
  std::size_t exact_slacks = 0;
  for (std::size_t trial = 0; trial < 30; ++trial) {
    const Sample user = user_of("a 4 e _ new _ b _ c _", draw(random, 4, 4));
    test::Scored scored(ratings(), user.input);
    for (double& score : scored.blocks) score = 0.3 * random.normal();
    check_searches("pairwise", scored, user, {scored.blocks[4], 0, scored.blocks[1], scored.blocks[2]},
                   exact_slacks);
  }
}

TEST_CASE("an unrated item is a gap, never a zero") {
  const Space space = ratings({{"centring", "0"}});
  Numbers row(7);
  space.embed(sdk::part_outputs(space, kUsers[0].input, test::output_of(space, kUsers[0]), indices(1)), row);
  CHECK(row[0] == Approx(5 - 3));
  CHECK(row[1] == Approx(3 - 3));
  CHECK(std::all_of(&row[2], &row[5], [](double x) { return std::isnan(x); }));
}

TEST_CASE("an unseen item is ranked at the prior, and open places take the best unrated items") {
  const Numbers values{0.9, -0.5, 0.2, 0.7, -0.1};
  CHECK(decoded_text(ratings(), user_of("b _ new _ c _"), values) == "b3 new2 c1");
  CHECK(decoded_text(ratings(), user_of("a 1 _ _ _ _"), values) == "d1 c2");
  CHECK(decoded_text(ratings(), user_of("a 1 b 1 c 1 d 1 _ _ _ _"), values) == "e1");
  CHECK(decoded_text(ratings(), user_of("a 1 b 1 c 1 d 1 e 1 _ _"), values).empty());
}

TEST_CASE("equal ratings are judged by recall among the items that the user has not chosen") {
  const std::vector users{user_of("a _ b _ c _", {1, 1, 1}), user_of("c _ d _ e _", {1, 1, 1})};
  const Space space = test::frozen(test::observing("ranking", {{"form", "ratings"}, {"k", "2"}}, users));
  // The first two new items are d and c. Of the truth, a is no new item, d counts once, and e was not chosen.
  const Sample user = user_of("a 1 a _ d _ d _ b _ new _ e _", {1, 1, 1, 1, 1, 0});
  const Numbers values{0.9, 0.1, 0.3, 0.5, 0.2, 1, 0};
  auto query = sdk::Queries::from_rows(values, values.size());
  query.inputs = {&user.input, 1};
  const Array z = space.decode_folded(query)[0].output;
  const Array y = test::output_of(space, user);
  CHECK(space.losses({&z, 1}, {&y, 1})[0] == Approx(2.0 / 3));
  const Metrics metrics = space.metrics(query.inputs, {&z, 1}, {&y, 1});
  const std::map<std::string, double> figures(metrics.begin(), metrics.end());
  CHECK(figures.at("recall@2") == Approx(1.0 / 3));
  CHECK(figures.at("precision@2") == Approx(0.5));
  CHECK(figures.at("popularity_recall@2") == Approx(1.0 / 3));
  CHECK(decoded_text(space, user_of("_ _"), {1, 0, 0, 0, 0}) == "c1");
}

TEST_CASE("equal ratings in a state of version 1 keep their gaps") {
  const std::vector users{user_of("a _ b _", {1, 1})};
  std::string bytes = test::observing("ranking", {{"form", "ratings"}}, users).save().bytes;
  bytes.pop_back();  // the flag that version 2 added
  Space old = Registry().open("ranking", {{"form", "ratings"}});
  old.merge({1, bytes});
  old.freeze();
  CHECK(old.with({}).layout().value_or(Layout()).gaps);
}

TEST_CASE("the state of ratings survives damage") {
  const sdk::State sound = ratings().save();
  const Registry registry;
  const auto use = [&](const std::string& bytes) {
    Space space = registry.open("ranking", {{"form", "ratings"}});
    space.merge({sound.version, bytes});
    space.freeze();
    sdk::part_features(space, kUsers[0].input, indices(1));
  };
  use(sound.bytes);
  for (std::size_t i = 0; i < sound.bytes.size(); ++i) {
    CHECK_FAILS_WITH(use(sound.bytes.substr(0, i)), "damaged");
    for (const char byte : {'\x00', '\x01', '\x7f', '\xff'})
      test::error_of([&] { use(std::string(sound.bytes).replace(i, 1, 1, byte)); });
  }
}

TEST_CASE("options and inputs that do not suit the form are refused") {
  CHECK_FAILS_WITH(queries("hamming"), "which takes pairwise, ndcg");
  CHECK_FAILS_WITH(queries("ndcg", {{"prior", "3"}}), "prior is for the form 'ratings'");
  CHECK_FAILS_WITH(queries("ndcg", {{"k", "0"}}), "above 0");
  CHECK_FAILS_WITH(ratings({{"loss", "ndcg"}}), "which takes pairwise");
  CHECK_FAILS_WITH(ratings({{"k", "5"}}), "these differ");
  CHECK_FAILS_WITH(ratings({{"implicit", "2"}}), "from 0 to 1");
  CHECK_FAILS_WITH(test::output_of(ratings(), user_of("a _ b _", {1})), "2 items to rank");
  CHECK_FAILS_WITH(sdk::part_features(ratings(), user_of("_ 1 _ 2").input, indices(1)), "2 side features");
}
