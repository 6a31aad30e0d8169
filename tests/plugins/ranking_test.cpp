#include <bary/sdk/assignment.hpp>

#include "support/states.hpp"

using namespace bary;
using doctest::Approx;
using test::Trained;

namespace {

using Order = std::vector<std::size_t>;

std::string written(const Order& order) {
  std::vector<std::string> items;
  for (const std::size_t item : order) items.push_back(std::to_string(item));
  return join(items, ">");
}

Order order_of(const std::string& text) {
  Order order;
  for (const auto item : split(text, ">")) order.push_back(static_cast<std::size_t>(parse_number(item)));
  return order;
}

// Random orders under signed weights, with an objective that does not use the plugin.
struct Election {
  // The first vote is complete, so that every item is seen. The others name `length` items.
  Election(Random& random, std::size_t items, std::size_t length) {
    for (int voter = 0; voter < 12; ++voter) {
      Order vote = random.permutation(items);
      if (voter > 0) vote.resize(length);
      lines.push_back(written(vote));
      votes.push_back(vote);
      weights.push_back(voter == 0 && length < items ? 0 : random.normal());
    }
  }

  double objective(const Order& order) const {
    Order place(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) place[order[k]] = k;
    double sum = 0;
    for (std::size_t i = 0; i < votes.size(); ++i) {
      for (auto better = votes[i].begin(); better != votes[i].end(); ++better) {
        for (auto worse = better + 1; worse != votes[i].end(); ++worse) {
          if (place[*better] > place[*worse]) sum += weights[i];
        }
      }
    }
    return sum;
  }

  std::vector<std::string> lines;
  std::vector<Order> votes;
  std::vector<double> weights;
};

// From the definitions, for two strict orders of all the items.
double distance(std::string_view loss, const Order& z, const Order& y) {
  const auto place = [](const Order& order, std::size_t item) {
    return static_cast<double>(std::find(order.begin(), order.end(), item) - order.begin());
  };
  double sum = 0;
  for (std::size_t item = 0; item < z.size(); ++item) {
    double gap = loss == "lehmer" ? 0 : place(z, item) - place(y, item);
    for (std::size_t other = 0; other < item && loss == "lehmer"; ++other)
      gap += (place(z, item) < place(z, other)) - (place(y, item) < place(y, other));
    sum += loss == "hamming" ? gap != 0 : loss == "footrule" ? std::abs(gap) : gap * gap;
  }
  return sum;
}

template <class Objective>
double least_over_orders(std::size_t items, Objective objective) {
  double best = kInfinity;
  Order rival = indices(items);
  do {
    best = std::min(best, objective(rival));
  } while (std::next_permutation(rival.begin(), rival.end()));
  return best;
}

Trained encoded(const std::string& encoding, const std::vector<std::string>& lines,
                std::string_view names = "") {
  return {"ranking", {{"encoding", encoding}}, lines, names};
}

}  // namespace

TEST_CASE("the same numbers are different rankings under each encoding") {
  CHECK(encoded("ranks", {"1 2 3"}).loss("2 3 1", "2 1 3") == 3);
  CHECK(encoded("order", {"1 2 3"}).loss("2 3 1", "2 1 3") == 1);
  CHECK(encoded("scores", {"1 2 3"}).decode_text({1}) == "1 2 3");
  CHECK_FAILS_WITH(Trained("ranking", {}, {"2 3 1"}), "encoding=ranks");
}

TEST_CASE("a prediction is written in the form that was read") {
  CHECK(Trained("ranking", {}, {"b>c>a"}).decode_text({1}) == "b>c>a");
  CHECK(encoded("ranks", {"30 10 20"}, "z y x").decode_text({1}) == "3 1 2");
  CHECK(encoded("ranks", {"2 0 1"}).decode_text({1}) == "2 0 1");
  CHECK(encoded("order", {"2 3 1"}, "first second third").decode_text({1}) == "2 3 1");
  CHECK(encoded("scores", {"-0.5 9 4"}).decode_text({1}) == "1 3 2");
}

TEST_CASE("an order of the top few keeps its number of columns") {
  CHECK(encoded("order", {"tea rum", "rum gin"}).decode_text({0.5, 0.5}) == "tea rum");
}

TEST_CASE("a tie prefers neither item, and a missing item is unknown, not last") {
  const Trained ranking("ranking", {}, {"a=b>c", "a>b", "c>b>a"});
  CHECK(ranking.write(ranking.outputs[0]) == "a=b>c");
  CHECK(ranking.loss("b>a>c", "a=b>c") == 0);
  CHECK(ranking.loss("c>a>b", "a=b>c") == 2);
  CHECK(ranking.loss("a=b>c", "a>b>c") == 0.5);
  CHECK(ranking.loss("c>a>b", "a>b") == 0);
  CHECK(ranking.decode_text({0, 0.9, 0.1}) == "c>a>b");
  CHECK(encoded("ranks", {"1 2 NA", "3 2 1"}).decode_text({0.9, 0.1}) == "2 3 1");
  CHECK(encoded("scores", {"1 2 3"}).loss("1 2 3", "5 5 ?") == 0);
}

TEST_CASE("a negative weight reverses an order") {
  CHECK(Trained("ranking", {}, {"b>c>a"}).decode_text({-1}) == "a>c>b");
}

TEST_CASE("a cycle breaks at its weakest arc") {
  CHECK(Trained("ranking", {}, {"a>b", "b>c", "c>a"}).decode_text({0.2, 0.5, 0.3}) == "b>c>a");
}

TEST_CASE("equally good orders are settled by name, in any row order") {
  std::vector<std::pair<std::string, double>> rows{{"a>b", 0.3}, {"b>c", 0.3}, {"c>a", 0.1}, {"c>a", 0.2}};
  do {
    const std::vector lines{rows[0].first, rows[1].first, rows[2].first, rows[3].first};
    const std::vector weights{rows[0].second, rows[1].second, rows[2].second, rows[3].second};
    CHECK(Trained("ranking", {}, lines).decode_text(weights) == "a>b>c");
    CHECK(Trained("ranking", {{"exact", "1"}}, lines).decode_text(weights) == "a>b>c");
  } while (std::next_permutation(rows.begin(), rows.end()));
  CHECK(Trained("ranking", {}, {"10>9", "10>9", "9>10"}).decode_text({0.1, 0.2, 0.3}) == "9>10");
}

TEST_CASE("the decode matches brute force, on dense and on sparse preferences") {
  Random random(8);
  for (std::size_t trial = 0; trial < 60; ++trial) {
    const std::size_t items = 3 + trial % 5;
    const Election election(random, items, trial % 2 == 0 ? items : 2);
    const double best =
        least_over_orders(items, [&](const Order& order) { return election.objective(order); });
    const Trained ranking("ranking", {}, election.lines);
    const Decoded result = ranking.decode(election.weights);
    CHECK(result.verdict == Verdict::exact);
    CHECK(result.objective == Approx(best));
    CHECK(election.objective(order_of(ranking.write(result.output))) == Approx(best));
  }
}

TEST_CASE("the other losses decode as brute force does, whatever the weights sum to") {
  Random random(10);
  for (const std::string loss : {"hamming", "lehmer", "footrule", "spearman"}) {
    for (std::size_t trial = 0; trial < 25; ++trial) {
      const std::size_t items = 2 + trial % 5;
      const Election election(random, items, items);
      const auto objective = [&](const Order& order) {
        double sum = 0;
        for (std::size_t i = 0; i < election.votes.size(); ++i)
          sum += election.weights[i] * distance(loss, order, election.votes[i]);
        return sum;
      };
      const Trained ranking("ranking", {{"loss", loss}}, election.lines);
      const Decoded result = ranking.decode(election.weights);
      INFO(loss);
      CHECK(result.verdict == Verdict::exact);
      CHECK(result.objective == Approx(least_over_orders(items, objective)));
      CHECK(result.objective == Approx(objective(order_of(ranking.write(result.output)))));
      CHECK(result.objective == Approx(ranking.objective(result.output, election.weights)));
    }
  }
}

TEST_CASE("a loss by places is the mean over the orders that a truth with ties and gaps allows") {
  const Order z{2, 0, 4, 3, 1};
  for (const std::string loss : {"hamming", "footrule", "spearman"}) {
    double sum = 0;
    double count = 0;
    least_over_orders(5, [&](const Order& y) {
      const auto place = [&](std::size_t item) { return std::find(y.begin(), y.end(), item); };
      const bool allowed = place(3) < place(0) && place(1) < place(0);
      count += allowed;
      return sum += allowed ? distance(loss, z, y) : 0;
    });
    CHECK(Trained("ranking", {{"loss", loss}}, {written(z)}).loss(written(z), "3=1>0") ==
          Approx(sum / count));
  }
}

TEST_CASE("the least assignment matches brute force, with ties and without") {
  Random random(11);
  for (std::size_t trial = 0; trial < 140; ++trial) {
    const std::size_t n = 1 + trial % 7;
    std::vector<double> costs(n * n);
    for (double& cost : costs) cost = trial % 2 == 0 ? random.normal() : random.below(3) - 1.0;
    const auto total = [&](const Order& columns) {
      double sum = 0;
      for (std::size_t row = 0; row < n; ++row) sum += costs[row * n + columns[row]];
      return sum;
    };
    const Order found = sdk::least_assignment(costs, n);
    CHECK(std::is_permutation(found.begin(), found.end(), indices(n).begin()));
    CHECK(total(found) == Approx(least_over_orders(n, total)));
  }
}

TEST_CASE("many items are ordered exactly if their cycles are small") {
  // Twenty triples in a fixed order, each rotated by the three voters.
  std::vector<std::string> lines;
  for (std::size_t voter = 0; voter < 3; ++voter) {
    Order vote;
    for (std::size_t k = 0; k < 60; ++k) vote.push_back(59 - (k / 3 * 3 + (k + voter) % 3));
    lines.push_back(written(vote));
  }
  const Trained ranking("ranking", {}, lines);
  const Decoded result = ranking.decode({0.3, 0.4, 0.3});
  CHECK(result.verdict == Verdict::exact);
  CHECK(ranking.write(result.output) == lines[1]);
}

TEST_CASE("a large component gets an order that no single move improves, and says it is a heuristic") {
  Random random(9);
  const Election election(random, 18, 18);
  const Trained ranking("ranking", {}, election.lines);
  const Decoded result = ranking.decode(election.weights);
  CHECK(result.verdict == Verdict::heuristic);
  const Order order = order_of(ranking.write(result.output));
  for (const std::size_t item : order) {
    for (std::ptrdiff_t place = 0; place < std::ssize(order); ++place) {
      Order moved = order;
      std::erase(moved, item);
      moved.insert(moved.begin() + place, item);
      CHECK(election.objective(moved) >= result.objective - 1e-9);
    }
  }
  const Decoded exact = Trained("ranking", {{"exact", "18"}}, election.lines).decode(election.weights);
  CHECK(exact.verdict == Verdict::exact);
  CHECK(exact.objective <= result.objective + 1e-9);
}

TEST_CASE("kendall_tau is tau-b over the items that the truth knows") {
  const Trained ranking("ranking", {}, {"a>b>c>d"});
  CHECK(ranking.metric("kendall_tau", "b>a>c>d", "a>b>c>d") == Approx(4.0 / 6));
  CHECK(ranking.metric("kendall_tau", "a>b>c>d", "d>a") == -1);
  CHECK(ranking.metric("kendall_tau", "a>b>c>d", "a=b>c>d") == Approx(5 / std::sqrt(30)));
  CHECK(ranking.metric("unscored", "a>b>c>d", "a=b") == 1);
}

TEST_CASE("an item that training never saw is left out, with a note") {
  const Trained ranking("ranking", {}, {"a>b"});
  CHECK(ranking.loss("a>b", "b>new>a") == 1);
  CHECK_MENTIONS(ranking.messages->at(0), "not scored");
}

TEST_CASE("the state of rankings ignores row order and survives damage") {
  test::check_state_ignores_order("ranking", {}, {"b>a", "c", "d=a>c"});
  test::check_damage_is_survived("ranking", {}, {"b>a", "c"});
  for (const char* encoding : {"ranks", "order", "scores"}) {
    test::check_state_ignores_order("ranking", {{"encoding", encoding}}, {"1 2 ?", "2 0 1"});
    test::check_damage_is_survived("ranking", {{"encoding", encoding}}, {"1 2 ?", "2 0 1"});
  }
}

TEST_CASE("bad rankings and options are refused") {
  CHECK_FAILS_WITH(Trained("ranking", {}, {"a>b>a"}), "'a' is ranked twice");
  CHECK_FAILS_WITH(Trained("ranking", {}, {"a>=b"}), "both sides");
  CHECK_FAILS_WITH(Trained("ranking", {}, {"a>b>"}), "both sides");
  CHECK_FAILS_WITH(Trained("ranking", {}, {"a<b"}), "best item first");
  CHECK_FAILS_WITH(Trained("ranking", {}, {"a;b", "b;a"}), "no target puts one item before another");
  CHECK_FAILS_WITH(Trained("ranking", {}, {written(indices(1001))}), "at most 1000");
  CHECK_FAILS_WITH(Trained("ranking", {{"exact", "40"}}, {"a>b"}), "at most 20");
  CHECK_FAILS_WITH(encoded("ranks", {"a>b"}), "several columns");
  CHECK_FAILS_WITH(encoded("ranks", {"1 2", "1 2 3"}), "2 columns");
  CHECK_FAILS_WITH(encoded("ranks", {"1 good"}, "tea rum"), "the item 'rum' has 'good'");
  CHECK_FAILS_WITH(encoded("ranks", {"1 2"}, "tea tea"), "named 'tea'");
  CHECK_FAILS_WITH(encoded("order", {"1 1"}), "'1' is ranked twice");
  CHECK_FAILS_WITH(Trained("ranking", {}, {"2>1>1.0"}), "'1' is ranked twice");
}

TEST_CASE("items are as written") {
  CHECK(Trained("ranking", {}, {"345.10>250.00>345.1"}).decode_text({1}) == "345.10>250.00>345.1");
  CHECK(Trained("ranking", {{"encoding", "order"}}, {"1.10 1.1"}).decode_text({1}) == "1.10 1.1");
  CHECK(Trained("ranking", {}, {"1>2"}).loss("1>2", "2.0>1.0") == 1);
}
