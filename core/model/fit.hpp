// What fitting gives, and how it becomes a model's record.
#pragma once

#include <bary/model/parts.hpp>
#include <bary/model/record.hpp>
#include <bary/weights/ridge.hpp>

namespace bary {

// Whole numbers for options of a learner, which it has found by watching held-out parts.
using Found = std::map<std::string, std::size_t>;

inline void adopt(const Found& found, Options& options) {
  for (const auto& [name, value] : found) options.emplace(name, concat(value));
}

struct Fit {
  Link link;
  SharedPredictor predictor;
  Settings settings;  // with what followed from them, such as C
  Diagnostics diagnostics{};
  std::vector<double> shared{};  // see ModelRecord
  // The ridge regression that this is, if it is one. It knows what the fit would say without some rows.
  std::shared_ptr<Ridge> solver{};
  Found found{};
};

// `data` is what the parts came from.
ModelRecord record_of(const Fit& fit, std::string_view learner, const Space& space, const Dataset& data,
                      const Parts& parts);

// Has the record hold all the rows of the parts.
void keep_rows(ModelRecord& record, const Parts& parts);

// The parts in batches, so that a wide embedding is never held whole. Without `targets`, none is computed.
void replay_embedded(const Space& space, const Parts& parts, bool targets, const RowSource::Visit& visit);
// The rows of the parts with their embeddings, if the space folds. The arguments must outlive it.
RowSource source_of(const Space& space, const Parts& parts, std::uint64_t seed);

// The weights, or the fold of the space's embedding, by ridge regression on rows that are transformed
// already. `stream` gives all the rows if the parts are only a sample.
Fit fit_ridge(const Space& space, const Parts& parts, RidgeOptions options, const Monitor& monitor,
              const RowSource* stream = nullptr);
// Of a solver with targets, at its present λ.
Fit folded_fit(const std::shared_ptr<Ridge>& solver);

}  // namespace bary
