// Format 1 has a field for each kind of function, with the scaling inside it and its centres unscaled. Its
// ridge regression takes the mean of the targets as the intercept.
#include <bary/model/format_one.hpp>
#include <bary/model/predictors/expansion.hpp>
#include <bary/model/predictors/lookup.hpp>
#include <bary/model/predictors/neighbours.hpp>
#include <bary/model/serialize.hpp>
#include <bary/model/transforms/scaling.hpp>

namespace bary {
namespace format_one {

struct ScaledBasis {
  Basis basis;
  Scaling scaling;

  void serialize(Reader& archive, unsigned /*version*/) {
    archive(basis.kernel, scaling.shift, scaling.factor, basis.centres);
    for (const auto* terms : {&scaling.shift, &scaling.factor})
      ByteReader::require(terms->empty() || terms->size() == basis.centres.width());
  }
};

struct ScaledExpansion : ScaledBasis {
  Expansion expansion;

  void serialize(Reader& archive, unsigned /*version*/) {
    archive(static_cast<ScaledBasis&>(*this), expansion.coefficients, expansion.bias, expansion.readout);
    archive.choice(expansion.precision, Precision::twice);
  }
};

struct ScaledNeighbours : ScaledBasis {
  Neighbours neighbours;

  void serialize(Reader& archive, unsigned /*version*/) {
    std::size_t k = 0;
    archive(static_cast<ScaledBasis&>(*this), k, neighbours.by_kernel, neighbours.tail, neighbours.targets,
            neighbours.priors);
    neighbours.k = k == SIZE_MAX ? kInfinity : static_cast<double>(k);
  }
};

struct Descent : Convergence {
  void serialize(Reader& archive, unsigned /*version*/) {
    archive(objective, gap.emplace(), passes, converged, rank);
    if (!std::isnan(gap.value_or(0))) return;
    gap.reset();
    measure = "mistakes in the last pass";
  }
};

struct Solution : Plan {
  void serialize(Reader& archive, unsigned /*version*/) {
    archive.choice(solver, Solver::nystrom);
    archive.choice(precision, Precision::twice);
    archive(size, jitter, iterations, sample);
  }
};

struct Record {
  ModelRecord model;
  std::optional<Descent> descent;
  RidgeOptions options;
  Solution plan;
  std::optional<ScaledExpansion> expansion;
  std::optional<Lookup> lookup;
  std::optional<ScaledNeighbours> near;
  Rows rows;

  void serialize(Reader& archive, unsigned /*version*/) {
    archive.choice(model.link, Link::tournament);
    archive(model.space, model.learner, model.settings.options, descent, options, plan, model.examples,
            model.parts, model.features, model.target_names, model.output_shape, expansion, lookup,
            model.shared, rows, model.outputs, model.estimate, model.attachments, near, model.calibration,
            model.sources);
  }

  // A shift without factors only centred the rows for a distance. Weights and lookups stored no scaling: that
  // of the rows is the one that they had, or for a lookup stands in for it.
  Scaling scaling() const {
    if (expansion) return expansion->scaling;
    if (near) return near->scaling;
    const bool standard = options.scale == Scale::standard && rows.size() > 0 && (!lookup || rows.sparse());
    return standard ? Scaling(ColumnMoments::of(rows, {})) : Scaling();
  }

  // In double precision, as the kernel took them.
  Rows scaled(const Rows& raw) const {
    const auto* single = std::get_if<View<const float>>(&raw.storage());
    if (model.transforms.empty() || (raw.size() == 0 && raw.width() == 0)) return raw;
    Rows wide = single != nullptr ? Rows(Matrix<double>(*single)) : raw;
    wide.set_origins(raw.origins());
    return transformed(model.transforms, wide);
  }

  SharedPredictor predictor(const Scaling& scaling) {
    const RidgeRecipe recipe{options, true};
    if (expansion) {
      Expansion& own = expansion->expansion;
      own.basis = {expansion->basis.kernel, scaled(expansion->basis.centres)};
      require_sound(own);
      const bool is_ridge = !descent && !own.readout;
      return predictor_of(std::move(own), {}, is_ridge ? std::optional(recipe) : std::nullopt);
    }
    if (near) {
      near->neighbours.basis = {near->basis.kernel, scaled(near->basis.centres)};
      require_sound(near->neighbours);
      return predictor_of(std::move(near->neighbours));
    }
    if (!lookup) return ridge_weights(scaled(std::exchange(rows, {})), {}, recipe);
    SparseMatrix& weights = lookup->weights;
    for (std::size_t row = 0; row < weights.rows() && !scaling.factor.empty(); ++row) {
      ByteReader::require(lookup->features[row] < scaling.factor.size());
      for (auto k = weights.starts[row]; k < weights.starts[row + 1]; ++k)
        weights.values[k] /= scaling.factor[lookup->features[row]];
    }
    return predictor_of(std::move(*lookup));
  }
};

}  // namespace format_one

ModelRecord read_format_one(std::string_view payload) {
  auto old = from_bytes<format_one::Record>(payload);
  ModelRecord& model = old.model;
  model.settings.kernel = old.options.kernel;
  model.settings.scale = old.options.scale;
  model.settings.intercept = old.options.intercept;
  if (old.near) {
    model.settings.distance_only = !old.near->neighbours.by_kernel && old.options.kernel.is_distance();
  } else {
    model.settings.lambda = old.options.lambda;
    model.diagnostics = old.descent ? diagnose(old.plan, *old.descent) : diagnose(old.plan);
  }
  const Scaling scaling = old.scaling();
  if (!scaling.factor.empty()) model.transforms = {std::make_shared<Scaling>(scaling)};
  model.predictor = old.predictor(scaling);
  model.kept_rows = old.scaled(old.rows);
  require_sound(model);
  return std::move(model);
}

}  // namespace bary
