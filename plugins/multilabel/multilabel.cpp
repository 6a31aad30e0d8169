// Sets of labels (Nowak-Vila et al. 2018). An output lists the positions of its labels; see Set.
#include <numeric>

#include <bary/sdk/matches.hpp>
#include <bary/sdk/objection.hpp>
#include <bary/space.hpp>

#include "jaccard.hpp"
#include "notation.hpp"
#include "search.hpp"

namespace bary::multilabel {
namespace {

constexpr double kRounding = 1e-13;

class Multilabel {
 public:
  static constexpr sdk::About about{
      .name = "multilabel", .summary = "any number of labels out of several", .state_version = 2};
  static constexpr std::array options{
      sdk::choice("loss", "hamming|subset|precision|f1|cosine|jaccard", "hamming",
                  "the share of wrong labels, 1 for any mistake, or 1 less precision@k, F1, the cosine or "
                  "intersection over union"),
      sdk::integer("k", "", "the number of labels that loss=precision predicts; 1 if unset"),
      sdk::choice("encoding", "auto|columns|list", "auto",
                  "a column of 0 and 1 for each label, or lists of labels; auto takes one column for a list"),
      sdk::text("separator", "",
                "between the labels of a list; if unset, the first that occurs of | ; , and a blank")};

  explicit Multilabel(const sdk::Settings& settings)
      : host_(settings.host()),
        loss_{settings.choice<Loss::Kind>("loss")},
        notation_(settings.choice<Notation::Encoding>("encoding"), settings.text("separator"),
                  loss_.kind == Loss::subset) {
    if (!settings.has("k")) return;
    if (loss_.kind != Loss::precision)
      throw InputError(concat("loss=", settings.text("loss"), " has no k; set loss=precision"));
    loss_.k = static_cast<std::size_t>(settings.positive("k"));
  }

  void observe(CellsView target) { notation_.observe(target); }
  void save(ByteWriter& state) const { notation_.save(state); }
  void merge(ByteReader& state) { notation_.merge(state); }
  void freeze() {
    notation_.freeze();
    notation_.names().warn_of_doubts(host_);
    loss_.labels = notation_.labels();
    if (loss_.k > labels())
      throw InputError(concat("k is ", loss_.k, ", but there are only ", labels(), " labels; lower it"));
    sets_ = notation_.sets();
    sizes_.assign(notation_.sizes().upper_bound(0), notation_.sizes().end());
    if (sizes_.empty()) sizes_ = {1};
  }

  Array read(CellsView target) const {
    const Set set = notation_.read(target);
    if (!set.empty() && set.back() >= labels())
      host_.note("some labels were not seen in training; they count as missed");
    return output_of(set);
  }
  Cells write(ArrayView output) const {
    for (const double label : output) ByteReader::require(label >= 0 && label < 0x1p53);
    return notation_.write(set_of(output));
  }
  double loss(ArrayView z, ArrayView y) const { return loss_(Overlap::of(z, y)); }

  bool decodes_weights() const { return loss_.kind == Loss::jaccard; }
  JaccardMedian bind(std::span<const ArrayView> outputs) const { return {outputs, labels()}; }
  static Decoded decode(const JaccardMedian& median, std::span<const double> weights) {
    return median.decode(weights);
  }

  // hamming, precision: a bit for each label.
  // subset: one-hot over the sets seen.
  // f1: for each label, one-hot over "absent" and "in a set of this size"; then such a run for the empty set.
  // cosine, and as a surrogate jaccard: the bits over their length; then one for the empty set.
  std::optional<Layout> layout() const {
    if (embeds_direction()) return Layout{.width = labels() + 1, .exact = loss_.kind == Loss::cosine};
    if (loss_.kind == Loss::subset) return Layout{.width = sets_.size(), .group = sets_.size()};
    if (loss_.kind == Loss::f1) return Layout{.width = (labels() + 1) * run(), .group = run()};
    return Layout{.width = labels(), .group = 1};
  }
  // A set or a size that training never saw has no column.
  double embed(ArrayView y, std::span<double> phi) const {
    if (loss_.kind == Loss::subset) {
      if (const auto position = position_in(sets_, set_of(y))) phi[*position] = 1;
      return 0;
    }
    const Set set = known(y);
    if (embeds_direction()) {
      for (const std::size_t label : set) phi[label] = 1 / std::sqrt(y.size());
      phi[labels()] = y.size() == 0 ? 1 : 0;
      return 0;
    }
    if (loss_.kind != Loss::f1) {
      for (const std::size_t label : set) phi[label] = 1;
      return loss_.kind == Loss::hamming ? static_cast<double>(y.size() - set.size()) / labels() : 0;
    }
    for (std::size_t label = 0; label < labels(); ++label) phi[label * run()] = 1;
    phi[labels() * run() + (y.size() == 0 ? 1 : 0)] = 1;
    if (const auto position = position_in(sizes_, y.size())) {
      for (const std::size_t label : set) std::swap(phi[label * run()], phi[label * run() + 1 + *position]);
    }
    return 0;
  }
  Decoded decode(const Folded& folded) const {
    if (loss_.kind == Loss::hamming) return majority(folded);
    const Found best = loss_.kind == Loss::subset ? heaviest_set(folded.phi)
                       : loss_.kind == Loss::f1   ? heaviest_f1(folded.phi)
                       : embeds_direction()       ? best_cosine(folded.phi.first(labels()), folded.phi.back())
                                                  : largest(folded.phi, loss_.k);
    return {output_of(best.set), folded.mass - best.value / static_cast<double>(loss_.k),
            loss_.kind == Loss::jaccard ? Verdict::heuristic : Verdict::exact};
  }
  double folded_objective(const Folded& folded, ArrayView z) const {
    if (loss_.kind == Loss::subset) {
      const auto position = position_in(sets_, set_of(z));
      return folded.mass - (position ? folded.phi[*position] : 0);
    }
    if (loss_.kind == Loss::f1) return folded.mass - weighted_f1(folded.phi, z);
    const auto size = static_cast<double>(z.size());
    double held = 0;
    for (const std::size_t label : known(z)) held += folded.phi[label];
    if (embeds_direction()) return folded.mass - (size > 0 ? held / std::sqrt(size) : folded.phi.back());
    if (loss_.kind == Loss::precision)
      return folded.mass - held / std::max(static_cast<double>(loss_.k), size);
    const double all = std::reduce(folded.phi.begin(), folded.phi.end());
    return (size * folded.mass + all - 2 * held) / static_cast<double>(labels()) + folded.offset;
  }

  // Where the loss ties the labels together, each size of set has a shared score.
  std::optional<Widths> widths() const { return Widths{labels(), scores_sizes() ? labels() + 1 : 0}; }
  std::vector<Term> joint(ArrayView output) const {
    const Set set = known(output);
    std::vector<Term> terms;
    for (const std::size_t label : set) terms.push_back({0, label, Scores::factor(loss_, set.size())});
    if (scores_sizes()) terms.push_back({kShared, set.size(), 1});
    return terms;
  }
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    const std::vector<double> block = query.pull();
    const Found best = best_scored({block, goal.shared, loss_}, goal);
    return {output_of(best.set), best.value};
  }

  static bool labels_are_exclusive() { return false; }
  Cells label_names(CellsView targets) const {
    return notation_.has_columns() && targets.size() == labels() ? Cells(targets) : notation_.names().cells();
  }
  Array labels_of(ArrayView output) const { return output_of(known(output)); }
  Array label_evidence(const sdk::Query& query, EvidenceSource source,
                       std::span<const double> /*shared*/) const {
    const std::vector<double> values = query.pull();
    if (source != EvidenceSource::fold) return values;
    const Folded folded(values);
    std::vector<double> weights(labels());
    if (loss_.kind == Loss::subset) {
      for (std::size_t s = 0; s < sets_.size(); ++s) {
        for (const std::size_t label : sets_[s]) weights[label] += folded.phi[s];
      }
      return weights;
    }
    if (embeds_direction()) {
      // The shares sum to Σ αᵢ √|yᵢ|, and so tell by about how much each was divided.
      const double filled = folded.mass - folded.phi.back();
      const double sum = std::reduce(folded.phi.begin(), folded.phi.end() - 1);
      const double length = filled > 0 ? std::clamp(sum / filled, 1.0, std::sqrt(sizes_.back())) : 1;
      for (std::size_t label = 0; label < labels(); ++label) weights[label] = length * folded.phi[label];
      return weights;
    }
    for (std::size_t label = 0; label < labels(); ++label)
      weights[label] = loss_.kind == Loss::f1 ? folded.mass - folded.phi[label * run()] : folded.phi[label];
    return weights;
  }

  // The sums over examples, then the matches of each label. Unknown labels share the last.
  std::size_t counters() const { return kSums + sdk::kMatchCounters * (labels() + 1); }
  void count(ArrayView z, ArrayView y, std::span<double> totals) const {
    const Overlap overlap = Overlap::of(z, y);
    const std::array<double, kSums> sums{1,
                                         overlap.f1(),
                                         overlap.share_of(overlap.predicted),
                                         overlap.share_of(overlap.truth),
                                         overlap.jaccard(),
                                         overlap.mistakes() / static_cast<double>(labels()),
                                         overlap.mistakes() == 0 ? 1.0 : 0.0};
    for (std::size_t c = 0; c < kSums; ++c) totals[c] += sums[c];
    const auto matches_of = [&](double label) {
      return &totals[kSums + sdk::kMatchCounters * std::min(static_cast<std::size_t>(label), labels())];
    };
    for (const double label : y) matches_of(label)[1] += 1;
    for (const double label : z) {
      matches_of(label)[0] += 1;
      matches_of(label)[2] += std::binary_search(y.begin(), y.end(), label);
    }
  }
  Metrics finish(std::span<const double> totals) const {
    Metrics figures;
    for (std::size_t c = 1; c < kSums; ++c) figures.emplace_back(kMeans[c - 1], totals[c] / totals[0]);
    std::array<double, sdk::kMatchCounters> pooled{};
    double f1 = 0;
    double present = 0;
    for (auto own = totals.subspan(kSums); !own.empty(); own = own.subspan(pooled.size())) {
      if (own[0] + own[1] == 0) continue;
      for (std::size_t c = 0; c < pooled.size(); ++c) pooled[c] += own[c];
      f1 += Overlap{own[0], own[1], own[2]}.f1();
      present += 1;
    }
    sdk::report_matches("micro", pooled, figures);
    figures.emplace_back("macro_f1", f1 / std::max(present, 1.0));
    const double unknown = totals.last(sdk::kMatchCounters)[1];
    if (unknown > 0 && unknown == pooled[1])
      figures.push_back(sdk::none_was_seen("label", notation_.names().name(0)));
    return figures;
  }

  Sample sample(Random& random) const {
    std::vector<double> bits(loss_.k + 4);
    const std::size_t size = loss_.kind == Loss::precision ? loss_.k : random.below(bits.size() + 1);
    for (const std::size_t label : random.subset(bits.size(), size)) bits[label] = 1;
    return {.target = notation_.spell(bits)};
  }

  Traits traits() const {
    const std::size_t cost =
        loss_.kind == Loss::f1 ? labels() * labels() * (run() + 20) / 4 : 10 * labels() + sets_.size();
    return {.decode_cost = static_cast<double>(cost), .ragged = true, .headline = kHeadlines.at(loss_.kind)};
  }

 private:
  static constexpr std::array kMeans{"example_f1", "example_precision", "example_recall",
                                     "jaccard",    "hamming_loss",      "subset_accuracy"};
  static constexpr std::array kHeadlines{
      "finds the labels with an F1 of {micro_f1%}",
      "gets the whole set of labels right on {subset_accuracy%} of the examples",
      "is right with {example_precision%} of the labels that it names",
      "finds an example's labels with an F1 of {example_f1%}",
      "finds an example's labels with an F1 of {example_f1%}",
      "finds an example's labels with an intersection over union of {jaccard%}"};
  static constexpr std::size_t kSums = 1 + kMeans.size();

  std::size_t labels() const { return loss_.labels; }
  std::size_t run() const { return 1 + sizes_.size(); }
  bool scores_sizes() const { return loss_.kind != Loss::hamming && loss_.kind != Loss::precision; }
  bool embeds_direction() const { return loss_.kind == Loss::cosine || loss_.kind == Loss::jaccard; }

  Set known(ArrayView output) const {
    return {output.begin(), std::lower_bound(output.begin(), output.end(), static_cast<double>(labels()))};
  }

  template <class T>
  static std::optional<std::size_t> position_in(const std::vector<T>& ascending, const T& wanted) {
    const auto found = std::lower_bound(ascending.begin(), ascending.end(), wanted);
    if (found == ascending.end() || *found != wanted) return std::nullopt;
    return found - ascending.begin();
  }

  Decoded majority(const Folded& folded) const {
    Set set;
    double mistakes = 0;
    for (std::size_t label = 0; label < labels(); ++label) {
      const double against = folded.mass - folded.phi[label];
      if (folded.phi[label] > against + kRounding * std::abs(folded.mass)) set.push_back(label);
      mistakes += std::min(folded.phi[label], against);
    }
    return {output_of(set), mistakes / static_cast<double>(labels()) + folded.offset};
  }

  // A set that was never seen weighs 0, which wins if all the others weigh less.
  Found heaviest_set(std::span<const double> weights) const {
    std::size_t best = 0;
    for (std::size_t s = 1; s < weights.size(); ++s) {
      if (weights[s] > weights[best] + kRounding * std::abs(weights[best])) best = s;
    }
    const auto unseen = weights[best] < 0 ? first_absent(sets_, labels()) : std::nullopt;
    return unseen ? Found{*unseen, 0} : Found{sets_[best], weights[best]};
  }

  Found heaviest_f1(std::span<const double> phi) const {
    std::vector<double> joint(sizes_.size() * labels());
    for (std::size_t label = 0; label < labels(); ++label) {
      for (std::size_t t = 0; t < sizes_.size(); ++t)
        joint[t * labels() + label] = phi[label * run() + 1 + t];
    }
    return best_f1(joint, sizes_, phi[labels() * run() + 1]);
  }

  // Σ αᵢ F1(z, yᵢ); see best_f1.
  double weighted_f1(std::span<const double> phi, ArrayView z) const {
    if (z.size() == 0) return phi[labels() * run() + 1];
    double sum = 0;
    for (const std::size_t label : known(z)) {
      for (std::size_t t = 0; t < sizes_.size(); ++t)
        sum += 2 * phi[label * run() + 1 + t] / static_cast<double>(sizes_[t] + z.size());
    }
    return sum;
  }

  sdk::Host host_;
  Loss loss_;
  Notation notation_;
  std::vector<Set> sets_;           // seen in training, under the subset loss
  std::vector<std::size_t> sizes_;  // of the training sets that are not empty
};

}  // namespace
}  // namespace bary::multilabel

BARY_EXPORT_SPACE(bary::multilabel::Multilabel)
