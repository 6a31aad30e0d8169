#include <unordered_set>

#include <bary/sdk/random.hpp>
#include <bary/select/ratings.hpp>

namespace bary {
namespace {

void copy_row(CellsView from, std::size_t row, Cells& to) {
  const std::size_t width = from.shape().columns;
  for (std::size_t k = row * width; k < (row + 1) * width; ++k) to.add(from.text(k), from.numbers()[k]);
}

// The rows of an input that have no rating, which are those of the items to rank.
std::vector<std::size_t> rows_to_rank(CellsView input) {
  auto rows = indices(input.shape().rows);
  std::erase_if(rows, [&](std::size_t row) { return !std::isnan(input.numbers()[2 * row + 1]); });
  return rows;
}

// Adds a user to one side, unless there is nothing to rank. `chosen` are rows of the target.
void add_user(const Dataset& all, std::size_t user, Cells known, std::span<const std::size_t> chosen,
              Dataset& side) {
  if (chosen.empty()) return;
  const CellsView input = all.inputs[user];
  const CellsView target = all.targets[user];
  const auto to_rank = rows_to_rank(input);
  Cells ratings;
  for (const std::size_t k : chosen) {
    copy_row(input, to_rank[k], known);
    copy_row(target, k, ratings);
  }
  known.reshape({known.size() / 2, 2});
  ratings.reshape({chosen.size(), target.shape().columns});
  side.inputs.push_back(std::move(known));
  side.targets.push_back(std::move(ratings));
  side.origins.push_back(user);
}

}  // namespace

std::vector<std::size_t> deal_ratings(const Dataset& users, std::size_t count, bool in_order,
                                      std::uint64_t seed) {
  Random random(seed);
  std::vector<std::size_t> folds;
  for (const Cells& target : users.targets) {
    const std::size_t n = target.shape().rows;
    const std::size_t turn = in_order ? 0 : random.below(count);
    for (const std::size_t k : in_order ? indices(n) : random.permutation(n))
      folds.push_back((k * count / n + turn) % count);
  }
  return folds;
}

Sides hold_out_ratings(const Problem& problem, std::span<const std::size_t> folds, std::size_t fold) {
  const Dataset& all = problem.data;
  Dataset training;
  Dataset held_out;
  for (std::size_t user = 0, next = 0; user < all.size(); ++user) {
    const CellsView input = all.inputs[user];
    const auto to_rank = rows_to_rank(input);
    std::vector<std::size_t> outside;
    std::vector<std::size_t> inside;
    for (std::size_t k = 0; k < to_rank.size(); ++k) (folds[next++] == fold ? inside : outside).push_back(k);
    std::unordered_set<std::string> hidden;
    for (const std::size_t k : inside) hidden.insert(input.text(2 * to_rank[k]));
    Cells known;
    for (std::size_t row = 0; row < input.shape().rows; ++row) {
      if (!std::isnan(input.numbers()[2 * row + 1]) && !hidden.contains(input.text(2 * row)))
        copy_row(input, row, known);
    }
    add_user(all, user, known, outside, training);
    add_user(all, user, known, inside, held_out);
  }
  training.locate = [whole = Dataset{.locate = all.locate}, users = training.origins](std::size_t i) {
    return whole.where(users[i]);
  };
  Problem learned = Problem::pose(problem.space.muted(), std::move(training));
  auto truths = read_outputs(learned.space, held_out);
  Problem judged{learned.space, std::move(held_out), std::move(truths)};
  return {std::move(learned), std::move(judged)};
}

}  // namespace bary
