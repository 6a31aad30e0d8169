// The holdout's verdict on the final fit, from that fit's own solver. A trial on a sample would miss what the
// other rows gain, and what a wild one among them spoils.
#include <bary/algebra/machine.hpp>
#include <bary/model/predictors/expansion.hpp>
#include <bary/tuning/holdout.hpp>

namespace bary {
namespace {

bool embeds_alike(const Space& a, const Space& b, const Array& output) {
  return std::ranges::equal(embed(a, {&output, 1}).span(), embed(b, {&output, 1}).span());
}

}  // namespace

// The first whole blocks of `left`, which loses them; sorted as the closed form likes them. None if they
// would be too few to stand for all.
std::vector<std::size_t> Holdout::take_blocks(std::vector<std::size_t>& left, std::size_t most) const {
  constexpr std::size_t kFewestBlocks = 30;
  std::vector<std::size_t> sizes(problem_.size());
  for (const std::size_t block : folds_.block) ++sizes[block];
  std::set<std::size_t> blocks;
  std::size_t count = 0;
  for (const std::size_t i : left) {
    if (blocks.contains(folds_.block[i])) continue;
    if (count + sizes[folds_.block[i]] > most) break;
    blocks.insert(folds_.block[i]);
    count += sizes[folds_.block[i]];
  }
  if (count < problem_.size() && blocks.size() < kFewestBlocks) return {};
  const auto is_taken = [&](std::size_t i) { return blocks.contains(folds_.block[i]); };
  std::vector<std::size_t> chosen;
  std::ranges::copy_if(left, std::back_inserter(chosen), is_taken);
  std::erase_if(left, is_taken);
  folds_.sort_by_block(chosen);
  return chosen;
}

std::optional<HeldOut> Holdout::audit(const Model& model, const Parts& parts, Ridge* solver,
                                      std::size_t most) const {
  const Space& space = problem_.space;
  const std::size_t n = problem_.size();
  if (options_.validation != nullptr) {
    Problem examples = validation();
    if (!sdk::has_parts(space))
      examples = examples.select(indices(std::min(examples.size(), audited_decodes(space, n))));
    auto predictions = model.decode(examples.data, monitor_);
    const std::string method = concat(examples.size(), " validation examples");
    return HeldOut{{{std::move(examples), std::move(predictions), whole_, model}}, method};
  }
  if (solver == nullptr || !tuning_.closed_form || folds_.count < 2 || is_forward()) return std::nullopt;
  const bool is_small = n <= budget::kFewestTuningRows;
  const std::size_t decodes = audited_decodes(space, n);
  if (decodes < budget::kFewestDecodes && !is_small) return std::nullopt;
  if (!solver->has_closed_form())
    return audit_by_removal(parts, *solver,
                            std::min({decodes, std::max(2 * most, n / 10), n / budget::kFolds}), decodes);

  // A wide embedding may be dear, as when it solves a transport problem, and each fold would need its own.
  const std::size_t width = space.folds() ? layout_of(space).width : 0;
  if (!is_small && width > 32 && !embeds_alike(space, space_without(0), problem_.outputs[0]))
    return std::nullopt;
  if (!space.folds() || width > 2 * budget::kSketchColumns) {  // each row then needs all its weights, twice
    const std::size_t room = memory_bound(options_.resources.memory) / 4;
    most = std::min({most, budget::kFewAuditRows, room / (2 * sizeof(double) * n)});
  }
  auto left = folds_.order;
  const auto chosen = take_blocks(left, is_small ? n : std::min(most, decodes));
  if (chosen.empty()) return std::nullopt;
  HeldOut held_out = gather(closed_forms(problem_, chosen, chosen), *solver, decodes, &model);
  held_out.method = describe_blocks(held_out.size(), n);
  return held_out;
}

// Here the space has observed the rows, which are few of many. Where a few large losses leave the mean in
// doubt, further rows are left out in turn.
std::optional<HeldOut> Holdout::audit_by_removal(const Parts& parts, Ridge& solver, std::size_t at_once,
                                                 std::size_t most) const {
  const Space& space = problem_.space;
  HeldOut held_out;
  auto left = folds_.order;
  while (space.folds() && held_out.folds.size() < budget::kFolds && held_out.size() + at_once <= most) {
    const auto chosen = take_blocks(left, at_once);
    if (chosen.empty()) break;
    const Parts removed{parts.rows.select(chosen), pick(parts.outputs, chosen), pick(parts.weights, chosen)};
    auto without = solver.without(source_of(space, removed, 0));
    if (!without) break;
    const Fit fit{Link::folded, predictor_of(std::move(without->expansion), options_.resources.device), {}};
    Model model(space, record_of(fit, learner_.name, space, problem_.data, parts));
    Problem examples = problem_.select(chosen);
    Matrix<double> values = std::move(without->values);
    if (values.rows() == 0) values = model.values(examples.data.features);
    auto queries = sdk::Queries::from_rows(values.span(), values.columns());
    queries.inputs = examples.data.inputs;
    auto predictions = space.decode_folded(queries);
    held_out.folds.push_back(
        {std::move(examples), std::move(predictions), whole_, std::move(model), std::move(values)});
    const double error = standard_error(held_out.losses(), held_out.weights());
    if (error <= budget::kAuditError * std::abs(held_out.mean_loss()) ||
        options_.resources.deadline.has_passed())
      break;
  }
  if (held_out.folds.empty()) return std::nullopt;
  held_out.method = concat("the fit without ", held_out.size(), " of its rows",
                           held_out.folds.size() > 1 ? ", in turn" : "");
  return held_out;
}

}  // namespace bary
