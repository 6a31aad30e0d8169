// Orders of a fixed set of items. An output holds a rank for each item: lower is better, equal is a tie, and
// NaN is unknown.
#include <bary/sdk/labels.hpp>
#include <bary/sdk/objection.hpp>

#include "distances.hpp"
#include "forms.hpp"

namespace bary::ranking {
namespace {

constexpr std::size_t kMostItems = 1000;  // half a million pairs

class Orders : public OneForm {
 public:
  explicit Orders(const sdk::Settings& settings)
      : host_(settings.host()),
        distance_(Distance::make(Options(settings))),
        notation_{Options(settings).encoding} {}

  void name_columns(CellsView names) {
    if (!notation_.by_item() || !notation_.columns.empty()) return;
    for (std::size_t j = 0; j < names.size(); ++j) {
      if (!seen_.insert(names.text(j)).second) {
        throw InputError(concat("two target columns are named '", names.text(j), "'; rename one"));
      }
      notation_.columns.push_back(names.text(j));
    }
  }
  void observe(CellsView target) {
    if (notation_.encoding != Encoding::text && notation_.columns.empty()) number_columns(target.size());
    const Tiers tiers = notation_.parse(target);
    if (notation_.encoding == Encoding::text) require_plain_signs(target.text(0), tiers);
    for (const auto& [rank, tier] : tiers) seen_.insert(tier.begin(), tier.end());
    any_preference_ |= tiers.size() > 1;
    fewest_tiers_ = std::min(fewest_tiers_, tiers.size());
    if (notation_.encoding == Encoding::ranks) {
      notation_.from_zero |= std::count(target.numbers().begin(), target.numbers().end(), 0.0) > 0;
    }
  }
  void save(ByteWriter& state) const {
    state(notation_.columns, notation_.from_zero, any_preference_, fewest_tiers_, seen_, notation_.respelled);
  }
  void merge(ByteReader& state) {
    const auto columns = state.read<std::vector<std::string>>();
    if (notation_.columns.empty()) notation_.columns = columns;
    ByteReader::require(columns.empty() || columns == notation_.columns);
    notation_.from_zero |= state.read<bool>();
    any_preference_ |= state.read<bool>();
    fewest_tiers_ = std::min(fewest_tiers_, state.read<std::size_t>());
    state(seen_);
    notation_.respelled |= state.version() < 2 || state.read<bool>();
  }
  void freeze() {
    if (!any_preference_) {
      throw InputError(
          "no target puts one item before another; write an order as b>a>c, or spread it over "
          "several columns and set encoding. Graded documents need a qid or --group, and ratings --format "
          "ratings");
    }
    if (notation_.by_item()) {
      const std::set<std::string> columns(notation_.columns.begin(), notation_.columns.end());
      ByteReader::require(columns.size() == notation_.columns.size() && columns == seen_);
    }
    ByteReader::require(seen_.size() > 1);
    if (notation_.encoding == Encoding::text && std::ranges::all_of(seen_, sdk::Labels::is_whole)) respell();
    if (seen_.size() > kMostItems) {
      throw InputError(concat("there are ", seen_.size(),
                              " items, and each pair of them is learned; keep at most ", kMostItems));
    }
    items_ = sdk::Labels::sorted(seen_);
    items_.warn_of_doubts(host_);
  }

  Array read(CellsView target) const {
    Array ranks = Array::filled({1, items_.size()}, kNaN);
    for (const auto& [rank, tier] : notation_.parse(target)) {
      for (const std::string& name : tier) {
        if (const auto item = items_.find(name)) {
          ranks[*item] = rank;
        } else {
          host_.note("some items never occur in the training targets; their pairs are not scored");
        }
      }
    }
    return ranks;
  }
  Cells write(ArrayView ranks) const {
    ByteReader::require(ranks.size() == items_.size());
    Tiers tiers;
    for (std::size_t item = 0; item < ranks.size(); ++item) {
      if (!std::isnan(ranks[item])) tiers[ranks[item]].push_back(items_.name(item));
    }
    return notation_.format(tiers);
  }

  double loss(ArrayView z, ArrayView y) const { return distance_->loss(z, y); }

  std::optional<Layout> layout() const {
    return distance_->layout(items_.size(), fewest_tiers_ == items_.size());
  }
  double embed(ArrayView y, std::span<double> phi) const { return distance_->embed(y, phi); }
  Decoded decode(const Folded& folded) const {
    const double sum = std::reduce(folded.phi.begin(), folded.phi.end(), folded.mass);
    if (!std::isfinite(sum)) throw Error("the weights are not finite");
    return distance_->decode(items_.size(), folded);
  }

  // Each example's τ-b, which is undefined if its truth orders no pair.
  static std::size_t counters() { return kCounters; }
  static void count(ArrayView z, ArrayView y, std::span<double> totals) {
    const Comparison pairs(z, y);
    totals[pairs.ordered > 0 ? kScored : kUnscored] += 1;
    if (std::any_of(y.begin(), y.end(), [](double rank) { return !std::isnan(rank); })) totals[kKnown] += 1;
    if (pairs.agreement != 0) totals[kTau] += pairs.agreement / std::sqrt(pairs.predicted * pairs.ordered);
  }
  Metrics finish(std::span<const double> totals) const {
    Metrics metrics;
    if (totals[kScored] > 0) metrics.emplace_back("kendall_tau", totals[kTau] / totals[kScored]);
    if (totals[kUnscored] > 0) metrics.emplace_back("unscored", totals[kUnscored]);
    if (totals[kKnown] == 0) metrics.push_back(sdk::none_was_seen("item", items_.name(0)));
    return metrics;
  }

  // Four items, with an occasional tie or gap.
  Sample sample(Random& random) const {
    const Notation notation{notation_.encoding, {"a", "b", "c", "d"}};
    Tiers tiers;
    for (const std::string& item : notation.columns) {
      const double rank = std::floor(random.uniform(0, 12));
      if (random.below(10) > 0) tiers[rank].push_back(item);
    }
    return {.target = notation.format(tiers)};
  }

  Traits traits() const {
    return {.decode_cost = distance_->decode_cost(static_cast<double>(items_.size())),
            .headline = "agrees with the true orders at a Kendall's tau of {kendall_tau}"};
  }

 private:
  enum Counter { kScored, kUnscored, kTau, kKnown, kCounters };

  // A host respells a column of whole numbers, but does not look inside a cell.
  void respell() {
    std::set<std::string> plain;
    for (const std::string& item : seen_) plain.insert(sdk::canonical_label(item));
    if (plain.size() < 2)
      throw InputError(concat("the item '", *plain.begin(), "' is ranked twice; keep one"));
    seen_ = std::move(plain);
    notation_.respelled = true;
  }

  void number_columns(std::size_t count) {
    for (std::size_t j = 1; j <= count; ++j) notation_.columns.push_back(std::to_string(j));
    if (notation_.by_item()) seen_.insert(notation_.columns.begin(), notation_.columns.end());
  }

  sdk::Host host_;
  std::unique_ptr<Distance> distance_;
  Notation notation_;
  std::set<std::string> seen_;
  bool any_preference_ = false;  // to notice targets that are not rankings
  std::size_t fewest_tiers_ = SIZE_MAX;
  sdk::Labels items_;  // once frozen
};

}  // namespace

const bary_plugin& orders() { return sdk::kPlugin<Orders>; }

}  // namespace bary::ranking
