#include <bary/algebra/eigen.hpp>
#include <bary/model/fit.hpp>
#include <bary/model/predictors/expansion.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

std::optional<Shape> required_shape(const Space& space, const std::vector<Array>& outputs) {
  const Shape first = outputs.front().shape();
  const bool common =
      std::ranges::all_of(outputs, [&](const Array& output) { return output.shape() == first; });
  return common && !space.traits().ragged && !sdk::has_parts(space) ? std::optional(first) : std::nullopt;
}

// Parts are many and alike, so a tenth of them serve as centres.
std::size_t centres_for_parts(std::size_t n) {
  constexpr std::size_t kFewest = 1500;
  const auto by_work = static_cast<std::size_t>(std::sqrt(budget::kPartsWork / n));
  return std::min(std::max(n / 10, kFewest), by_work) / 100 * 100;
}

Settings settings_of(const RidgeOptions& options) {
  return {options.kernel, options.scale, options.lambda, options.intercept};
}

}  // namespace

ModelRecord record_of(const Fit& fit, std::string_view learner, const Space& space, const Dataset& data,
                      const Parts& parts) {
  return {.space = space.record(),
          .learner = std::string(learner),
          .settings = fit.settings,
          .diagnostics = fit.diagnostics,
          .examples = data.size(),
          .parts = parts.size(),
          .features = parts.rows.width() - parts.appended,
          .target_names = data.target_names,
          .output_shape = required_shape(space, parts.outputs),
          .transforms = parts.transforms,
          .predictor = fit.predictor,
          .link = fit.link,
          .shared = fit.shared,
          .outputs = fit.link == Link::weights ? parts.outputs : std::vector<Array>(),
          .row_weights =
              fit.predictor->rows().size() == parts.size() ? parts.row_weights() : std::vector<double>()};
}

void keep_rows(ModelRecord& record, const Parts& parts) {
  const Rows needed = record.predictor->rows();
  const bool in_order =
      needed.size() == parts.size() && std::ranges::is_sorted(positions_in(parts.rows, needed));
  if (!in_order) record.kept_rows = parts.rows.owned();
  record.row_weights = parts.row_weights();
}

void replay_embedded(const Space& space, const Parts& parts, bool targets, const RowSource::Visit& visit) {
  const std::size_t step = embedding_batch(space);
  const auto visit_batch = [&](std::size_t first, In<double> embedded) {
    RowBatch batch = RowBatch{parts.rows, {}, parts.weights}.slice(first, step);
    batch.targets = embedded;
    visit(batch);
  };
  if (targets) return embed_in_batches(space, parts.outputs, visit_batch);
  for (std::size_t first = 0; first < parts.size(); first += step) visit_batch(first, {});
}

RowSource source_of(const Space& space, const Parts& parts, std::uint64_t seed) {
  constexpr std::size_t kOriginRows = 16;
  RowSource source = RowSource::of(space.folds() ? parts.rows : parts.rows.owned(), {}, seed, parts.weights);
  if (!space.folds()) return source;
  const Matrix<double> few = embed(space, pick(parts.outputs, Random(0).subset(parts.size(), kOriginRows)));
  source.origin = to_vector(as_matrix(few).colwise().mean());
  source.replay = [space, &parts](bool targets, const RowSource::Visit& visit) {
    replay_embedded(space, parts, targets, visit);
  };
  return source;
}

Fit fit_ridge(const Space& space, const Parts& parts, RidgeOptions options, const Monitor& monitor,
              const RowSource* stream) {
  const Layout layout = layout_of(space);
  const bool gaps = space.folds() && layout.gaps;
  const RowSource source = stream != nullptr ? *stream
                           : gaps            ? RowSource::of(parts.rows, {}, options.seed, parts.weights)
                                             : source_of(space, parts, options.seed);
  const bool open = options.centers == kAutoCenters;
  options.covered = cover_of(parts.blocks);
  Plan wanted = unbounded_plan(source, options);
  if (open && sdk::has_parts(space) && !has_primal_form(parts.rows, options.kernel)) {
    const std::size_t centres = centres_for_parts(parts.size());
    wanted = {Solver::nystrom, std::min(centres, parts.size())};
    options.centers = affordable_centres(source, options, centres);
  }
  const auto warn_of_bounds = [&](const Plan& plan) {
    const std::string cost = open ? cost_of_bounds(plan, wanted, source, options) : "";
    if (!cost.empty()) monitor.warn(cost);
  };
  if (gaps) {
    const Plan plan = plan_ridge(source, options);
    warn_of_bounds(plan);
    Expansion expansion = fit_with_gaps(parts.rows, parts.weights, embed_observed(space, parts.outputs, true),
                                        priors_of(layout), options, monitor);
    return {Link::folded, predictor_of(std::move(expansion), options.device), settings_of(options),
            diagnose(plan)};
  }
  const auto solver = std::make_shared<Ridge>(source, options, monitor);
  warn_of_bounds(solver->plan());
  if (space.folds()) return folded_fit(solver);
  return {.link = Link::weights,
          .predictor = ridge_weights(source.all, parts.weights, {solver->settled()}, solver),
          .settings = settings_of(options),
          .diagnostics = diagnose(solver->plan()),
          .solver = solver};
}

Fit folded_fit(const std::shared_ptr<Ridge>& solver) {
  const RidgeOptions options = solver->settled();
  return {.link = Link::folded,
          .predictor = predictor_of(solver->expansion(), options.device, RidgeRecipe{options}),
          .settings = settings_of(options),
          .diagnostics = diagnose(solver->plan()),
          .solver = solver};
}

}  // namespace bary
