// Items for a user, from what the user has rated (Ciliberto et al. 2016). The loss is the pairwise one.
//
// Putting a ahead of b, rather than behind, saves r_a − r_b. So the cost of a pair is a difference of two
// numbers, and φ needs one entry for each item, with a gap where it is unrated. The arcs among the candidates
// then form no cycle, and sorting solves their feedback arc set exactly.
//
// Ratings that are all equal have no such costs, and another loss; see purchases.hpp.
#include <bary/sdk/objection.hpp>

#include "audiences.hpp"
#include "forms.hpp"
#include "purchases.hpp"
#include "search.hpp"
#include "user.hpp"

namespace bary::ranking {
namespace {

constexpr Measure kPairwise{Loss::pairwise};

class Ratings : public OneForm {
 public:
  explicit Ratings(const sdk::Settings& settings) : host_(settings.host()), options_(settings) {}

  void observe(CellsView input, CellsView target) {
    const User user(input);
    const auto targets = grades_in(target, user.to_rank.size());
    for (const auto& [item, rating] : user.known) biases_.rate(item, rating);
    for (std::size_t i = 0; i < targets.size(); ++i) biases_.rate(user.to_rank[i], targets[i]);
    if (!user.known.empty() || !targets.empty()) biases_.end_user();
    side_.observe(user.side);
  }
  void save(ByteWriter& state) const {
    biases_.save(state);
    side_.save(state);
    state(always_pairwise_);
  }
  void merge(ByteReader& state) {
    biases_.merge(state);
    side_.merge(state);
    always_pairwise_ |= state.version() < 2 || state.read<bool>();
  }
  void freeze() {
    if (options_.sets_side && side_.size() == 0)
      throw InputError(
          "the option side weighs side features, and the users have none; --users FILE brings them");
    biases_.freeze();
    if (!options_.plain_ratings) audiences_ = Audiences(biases_);
    if (!always_pairwise_ && biases_.all_equal()) purchases_.emplace(biases_, options_.k);
    if (purchases_ && !options_.for_grades.empty()) throw needs_grades("the option " + options_.for_grades);
    if (!purchases_ && options_.sets_k)
      throw InputError(
          "the option k is for the recall of ratings that are all equal, and these differ; drop it");
  }

  Array read(CellsView input, CellsView target) const {
    const User user(input);
    const auto items = numbers_of(user.to_rank);
    const auto ratings = grades_in(target, items.size());
    if (purchases_) return purchases_->truth(known_of(user), items, ratings);
    return list_of({ratings, ratings, items});
  }
  Cells write(CellsView input, ArrayView list) const {
    const User user(input);
    const Numbers scores = row_of(list, kScores);
    const auto ranks = ranks_of(scores);
    Cells cells;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      cells.add(user.open_places > 0 ? biases_.name(item_at(list, i)) : user.to_rank.at(i));
      cells.add(ranks[i]);
      cells.add(scores[i]);
    }
    cells.reshape({scores.size(), 3});
    return cells;
  }
  double loss(ArrayView z, ArrayView y) const {
    return purchases_ ? purchases_->loss(z, y) : loss_of(kPairwise, z, y).value_or(0);
  }

  static PartList parts(CellsView /*input*/, ArrayView /*output*/) { return {{0}}; }
  Features features(CellsView input, std::span<const std::size_t> parts) const {
    const User user(input);
    auto known = known_of(user);
    const double level = biases_.mean() + biases_.of_user(known);
    std::erase_if(known, [&](const Rated& rated) { return rated.item == biases_.items(); });
    std::vector<Features::Entry> entries;
    const std::size_t width =
        options_.plain_ratings ? add_ratings(known, level, entries) : add_likeness(known, level, entries);
    const auto side = side_.scaled(user.side);
    const double weight = options_.plain_ratings ? 1 : std::sqrt(options_.side);
    for (std::size_t j = 0; j < side.size(); ++j) {
      if (side[j] != 0) entries.emplace_back(width + j, side[j] * weight);
    }
    Features rows{width + side_.size()};
    for (std::size_t k = 0; k < parts.size(); ++k) rows.add_row(entries);
    return rows;
  }
  // A shift of all of a user's ratings changes no order. Taking off the whole bias would also lose what it
  // says of an item that generous users chose to see.
  std::vector<Array> part_outputs(CellsView input, ArrayView output,
                                  std::span<const std::size_t> parts) const {
    const double level = biases_.mean() + options_.centring * biases_.of_user(known_of(User(input)));
    Array centred(output);
    for (std::size_t i = 0; i < output.shape().columns; ++i) centred[i] -= level;
    return {parts.size(), centred};
  }

  std::optional<Layout> layout() const {
    if (purchases_) return Layout{.width = biases_.items(), .exact = false};
    return Layout{.width = biases_.items(), .exact = false, .gaps = true, .prior = options_.prior};
  }
  double embed(ArrayView list, std::span<double> phi) const {
    std::fill(phi.begin(), phi.end(), purchases_ ? 0 : kNaN);
    for (std::size_t i = 0; i < list.shape().columns; ++i) {
      if (item_at(list, i) < phi.size()) phi[item_at(list, i)] = purchases_ ? 1 : list[i];
    }
    return 0;
  }
  // The scores are predicted ratings. Were they the true ones, the loss would be 0, and so is the objective.
  Decoded decode(const sdk::Query& query) const {
    const User user(query.input());
    if (purchases_) return decode_purchases(*purchases_, user, query.pull());
    auto [scores, items] = candidates(user, query.pull());
    const double level = biases_.mean() + biases_.of_user(known_of(user));
    for (double& score : scores) score += level;
    return {sort_by(scores, items).output};
  }

  std::optional<Widths> widths() const { return Widths{.block = biases_.items()}; }
  std::vector<Term> joint(ArrayView list) const {
    if (purchases_) throw needs_grades("a max-margin learner");
    const auto weights = weights_of(list);
    std::vector<Term> terms;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (item_at(list, i) < biases_.items()) terms.push_back({0, item_at(list, i), weights[i]});
    }
    return terms;
  }
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    if (purchases_) throw needs_grades("a max-margin learner");
    const auto [scores, items] = candidates(User(query.input()), query.pull());
    return search_list(kPairwise, scores, items, goal);
  }

  static std::size_t counters() { return kCounters + Purchases::kCounters; }
  void count(CellsView input, ArrayView z, ArrayView y, std::span<double> totals) const {
    totals[kUsers] += 1;
    for (const double item : row_of(y, kItems))
      totals[kKnownItems] += item < static_cast<double>(biases_.items());
    if (purchases_) return purchases_->count(known_of(User(input)), z, y, totals.subspan(kCounters));
    const auto loss = loss_of(kPairwise, z, y);
    if (!loss) return;
    std::vector<double> baseline(y.shape().columns);
    for (std::size_t i = 0; i < baseline.size(); ++i) baseline[i] = biases_.of_item(item_at(y, i));
    totals[kScored] += 1;
    totals[kLoss] += *loss;
    totals[kBaseline] += kPairwise.loss(baseline, row_of(y, kScores)).value_or(0);
  }
  Metrics finish(std::span<const double> totals) const {
    const double scored = purchases_ ? Purchases::scored(totals.subspan(kCounters)) : totals[kScored];
    Metrics metrics;
    if (purchases_) {
      metrics = purchases_->finish(totals.subspan(kCounters));
    } else if (scored > 0) {
      metrics = {{"loss", totals[kLoss] / scored}, {"item_bias_loss", totals[kBaseline] / scored}};
    }
    if (totals[kUsers] > scored) metrics.emplace_back("unscored", totals[kUsers] - scored);
    if (totals[kKnownItems] == 0) metrics.push_back(sdk::none_was_seen("item", biases_.name(0)));
    if (scored > 0) return metrics;
    metrics.push_back(sdk::objection(
        purchases_ ? "no user of the test data has an item that the model does not know that user to have "
                     "chosen; test on choices that training left out"
                   : "no user of the test data has two different ratings, so no order can be judged"));
    return metrics;
  }

  // One side feature, two known ratings and three to rank, among six items.
  static Sample sample(Random& random) {
    Sample drawn;
    const auto stars = [&] { return 1.0 + static_cast<double>(random.below(5)); };
    drawn.input.add("");
    drawn.input.add(random.normal());
    const auto items = random.permutation(6);
    for (std::size_t k = 0; k < 5; ++k) {
      drawn.input.add(concat("item", items[k]));
      drawn.input.add(k < 2 ? stars() : kNaN);
      if (k >= 2) drawn.target.add(stars());
    }
    drawn.input.reshape({6, 2});
    drawn.target.reshape({3, 1});
    return drawn;
  }

  // Ridge solves a system for each item, at the cube of the number of its raters.
  Traits traits() const {
    constexpr std::size_t kManyRatings = 200'000;
    Traits traits{.scale = "none", .ragged = true, .form = Form::ratings, .one_part = true};
    traits.headline = purchases_ ? purchases_->headline()
                                 : "gets {loss%} of a user's preferences in the wrong order; the same order "
                                   "for everyone {item_bias_loss}";
    if (purchases_ || options_.for_kernel) return traits;
    traits.completion = options_.plain_ratings ? "" : "features=ratings";
    if (options_.plain_ratings || biases_.ratings() >= kManyRatings) traits.learner = "factors";
    return traits;
  }

 private:
  // The counters of Purchases follow these. A fold's ratings may be equal where the whole file's are not.
  enum Counter { kUsers, kKnownItems, kScored, kLoss, kBaseline, kCounters };

  InputError needs_grades(const std::string& what) const {
    return InputError(concat(what, " needs ratings that differ, and every rating is ", biases_.mean(),
                             "; without it, the model recommends what like users chose"));
  }

  // Each of these two returns the width of its features, after which come the side features.

  // Three blocks, each of length 1 before its weight: which items were rated; their residuals from the
  // baseline; and the audiences of those items, weighted by the residuals. Equal ratings have no residuals,
  // and each audience weighs 1.
  std::size_t add_likeness(std::vector<Rated> known, double level,
                           std::vector<Features::Entry>& entries) const {
    const std::size_t items = biases_.items();
    double squares = 0;
    for (auto& [item, residual] : known) {
      residual = purchases_ ? 1 : residual - (level + biases_.of_item(item));
      squares += residual * residual;
    }
    const double implicit = purchases_ ? 1 : options_.implicit;
    const auto add = [&](std::size_t column, double value, double weight, double square) {
      if (value != 0 && weight > 0 && square > 0)
        entries.emplace_back(column, value * std::sqrt(weight / square));
    };
    for (const auto& [item, residual] : known) {
      add(item, 1, implicit, static_cast<double>(known.size()));
      add(items + item, residual, 1 - implicit, squares);
    }
    const auto liked = audiences_.sum(known);
    squares = dot(liked, liked);
    for (std::size_t j = 0; j < liked.size(); ++j) add(2 * items + j, liked[j], options_.audience, squares);
    return 2 * items + liked.size();
  }

  // The ratings as part_outputs gives them; then which items were rated, as a block of length 1.
  std::size_t add_ratings(std::vector<Rated> known, double level,
                          std::vector<Features::Entry>& entries) const {
    std::ranges::sort(known, {}, &Rated::item);
    for (const auto& [item, rating] : known) entries.emplace_back(item, rating - level);
    const double each = 1 / std::sqrt(static_cast<double>(known.size()));
    for (const Rated& rated : known) entries.emplace_back(biases_.items() + rated.item, each);
    return 2 * biases_.items();
  }

  // Of a user of whom nothing is known, popularity is the best guess.
  Decoded decode_purchases(const Purchases& purchases, const User& user, std::vector<double> values) const {
    const auto known = known_of(user);
    const auto is_new = [&](const Rated& rated) { return rated.item == biases_.items(); };
    values.resize(biases_.items());
    if (user.side.empty() && std::ranges::all_of(known, is_new)) values = purchases.popularity();
    const auto items =
        user.open_places > 0 ? purchases.best(known, values, user.open_places) : numbers_of(user.to_rank);
    if (std::ranges::count(items, biases_.items()) > 0)
      host_.note("some items were chosen by no one in training; they score 0, and are never recommended");
    return purchases.rank(known, items, values);
  }

  static std::size_t item_at(ArrayView list, std::size_t i) {
    return static_cast<std::size_t>(row_of(list, kItems)[i]);
  }

  std::vector<double> numbers_of(const std::vector<std::string>& names) const {
    std::vector<double> items(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) items[i] = static_cast<double>(biases_.find(names[i]));
    return items;
  }
  std::vector<Rated> known_of(const User& user) const {
    std::vector<Rated> known;
    known.reserve(user.known.size());
    for (const auto& [name, rating] : user.known) known.push_back({biases_.find(name), rating});
    return known;
  }

  // The scores and the numbers of the items to rank, or of the best unrated ones for the open places.
  std::pair<std::vector<double>, std::vector<double>> candidates(const User& user,
                                                                 std::vector<double> values) const {
    const std::size_t unknown = biases_.items();
    values.resize(unknown);
    values.push_back(0);
    auto items = numbers_of(user.to_rank);
    if (std::ranges::count(items, unknown) > 0)
      host_.note("some items have no rating in training; they are ranked at the prior, as average ones");
    if (user.open_places > 0) {
      std::vector<bool> rated(unknown + 1);
      for (const Rated& known : known_of(user)) rated[known.item] = true;
      auto unrated = indices(unknown);
      std::erase_if(unrated, [&](std::size_t item) { return rated[item]; });
      const auto last =
          unrated.begin() + static_cast<std::ptrdiff_t>(std::min(user.open_places, unrated.size()));
      std::partial_sort(unrated.begin(), last, unrated.end(), [&](std::size_t a, std::size_t b) {
        return std::tie(values[b], a) < std::tie(values[a], b);
      });
      items.assign(unrated.begin(), last);
    }
    std::vector<double> scores(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) scores[i] = values[static_cast<std::size_t>(items[i])];
    return {scores, items};
  }

  sdk::Host host_;
  Options options_;
  Biases biases_;
  Audiences audiences_;
  SideFeatures side_;
  bool always_pairwise_ = false;        // as a state of version 1 is
  std::optional<Purchases> purchases_;  // if the ratings are all equal
};

}  // namespace

const bary_plugin& ratings() { return sdk::kPlugin<Ratings>; }

}  // namespace bary::ranking
