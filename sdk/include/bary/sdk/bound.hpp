// A space bound to its training outputs, ready to decode from weights on them. It uses the first of these
// that the space has: its weighted decoder; an exact embedding; a surrogate one; search over the outputs.
#pragma once

#include <map>
#include <numeric>

#include <bary/sdk/instance.hpp>
#include <bary/sdk/random.hpp>

namespace bary::sdk {

class Bound {
 public:
  // A search tries at most `most_candidates` of the outputs.
  Bound(Instance space, std::vector<Array> outputs, std::size_t most_candidates = SIZE_MAX)
      : space_(std::move(space)), outputs_(std::move(outputs)) {
    if (outputs_.empty()) throw InputError("there are no outputs to decode from");
    if (const auto* table = space_.find<bary_weighted>(BARY_WEIGHTED)) {
      bind(*table);
    } else if (const auto layout = space_.layout()) {
      embedded_.resize(outputs_.size() * layout->folded_width());
      space_.embed(outputs_, embedded_);
    } else {
      list_candidates(most_candidates);
    }
  }
  // The plugin's cache points into the outputs, which a move leaves in place and a copy would not.
  Bound(Bound&&) = default;

  std::vector<Decoded> decode(const Queries& weights) const {
    if (weights.width != outputs_.size()) {
      throw InputError(concat("there are ", weights.width, " weights for ", outputs_.size(), " outputs"));
    }
    if (table_ == nullptr) return embedded_.empty() ? search(weights) : fold(weights);
    return space_.decode_with(weights, [&](Slice, auto... arguments) {
      return table_->decode(space_.handle(), cache_.get(), arguments...);
    });
  }

  Decoded decode(std::span<const double> weights) const {
    return decode(Queries::from_rows(weights, weights.size())).front();
  }

 private:
  // The table of losses between candidates and outputs stays below 256 MiB.
  static constexpr std::size_t kTableEntries = std::size_t{1} << 25;

  void bind(const bary_weighted& table) {
    raw_outputs_ = Slice{0, outputs_.size()}.of(outputs_);
    bary_bound* cache = nullptr;
    space_.once([&](Call& call) {
      return table.bind(space_.handle(), raw_outputs_.data(), raw_outputs_.size(), &cache, call.error());
    });
    cache_ = {cache, table.unbind};
    table_ = &table;
  }

  // In a column with gaps, the weights of the rows that observe it are scaled up to the whole sum.
  void fold_one(std::span<const double> alpha, const Layout& layout, std::span<double> folded) const {
    std::fill(folded.begin(), folded.end(), 0);
    std::vector<double> observed(layout.gaps ? folded.size() : 0);
    for (std::size_t i = 0; i < alpha.size(); ++i) {
      const double* const row = &embedded_[i * folded.size()];
      for (std::size_t j = 0; j < folded.size() && alpha[i] != 0; ++j) {
        if (std::isnan(row[j])) continue;
        folded[j] += alpha[i] * row[j];
        if (layout.gaps) observed[j] += alpha[i];
      }
    }
    for (std::size_t j = 0; j < observed.size(); ++j) {
      if (observed[j] > 0) folded[j] *= observed[layout.width] / observed[j];
    }
  }

  std::vector<Decoded> fold(const Queries& weights) const {
    const std::size_t n = outputs_.size();
    const Layout layout = space_.layout().value_or(Layout());
    const std::size_t width = layout.folded_width();
    const auto pull = [&](std::size_t query, std::span<const std::size_t> parts, double* folded) {
      std::vector<double> alpha(n);
      for (const std::size_t part : parts) {
        weights.pull(query, {&part, 1}, alpha.data());
        fold_one(alpha, layout, {folded, width});
        folded += width;
      }
    };
    return space_.decode_folded({.count = weights.count,
                                 .width = width,
                                 .inputs = weights.inputs,
                                 .pull = pull,
                                 .wanted = weights.wanted});
  }

  void list_candidates(std::size_t most) {
    std::map<std::vector<double>, std::size_t> seen;
    for (const Array& output : outputs_) {
      const Shape shape = output.shape();
      std::vector<double> key{static_cast<double>(shape.rows), static_cast<double>(shape.columns)};
      for (const double number : output) key.push_back(std::isnan(number) ? kInfinity : number);
      const auto [entry, fresh] = seen.emplace(std::move(key), distinct_.size());
      if (fresh) distinct_.push_back(output);
      distinct_of_.push_back(entry->second);
    }
    const std::size_t d = distinct_.size();
    candidates_ = Random(space_.host().seed()).subset(d, std::clamp<std::size_t>(kTableEntries / d, 1, most));
    if (candidates_.size() < d) {
      space_.host().note(concat("the space '", space_.name(), "' has no decoder; searching ",
                                candidates_.size(), " of its training outputs"));
    }
    losses_.resize(candidates_.size());
    for (std::size_t c = 0; c < candidates_.size(); ++c) {
      losses_[c] = space_.losses({&distinct_[candidates_[c]], 1}, distinct_);
    }
  }

  std::vector<Decoded> search(const Queries& weights) const {
    std::vector<Decoded> results(weights.count);
    space_.host().parallel_for(weights.count, [&](std::size_t query) {
      constexpr std::size_t kOnlyPart = 0;
      std::vector<double> alpha(outputs_.size());
      weights.pull(query, {&kOnlyPart, 1}, alpha.data());
      std::vector<double> pooled(distinct_.size());
      for (std::size_t i = 0; i < alpha.size(); ++i) pooled[distinct_of_[i]] += alpha[i];
      std::vector<double> objectives;
      objectives.reserve(losses_.size());
      for (const auto& row : losses_) {
        objectives.push_back(std::transform_reduce(row.begin(), row.end(), pooled.begin(), 0.0));
      }
      const auto best = std::min_element(objectives.begin(), objectives.end());
      results[query] = {distinct_[candidates_[best - objectives.begin()]], *best, Verdict::heuristic};
    });
    return results;
  }

  Instance space_;
  std::vector<Array> outputs_;

  const bary_weighted* table_ = nullptr;
  std::vector<bary_array> raw_outputs_;
  std::shared_ptr<bary_bound> cache_;

  std::vector<double> embedded_;

  std::vector<Array> distinct_;
  std::vector<std::size_t> distinct_of_;     // for each output
  std::vector<std::size_t> candidates_;      // among the distinct outputs
  std::vector<std::vector<double>> losses_;  // candidates × distinct outputs
};

}  // namespace bary::sdk
