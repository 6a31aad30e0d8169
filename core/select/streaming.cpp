#include <bary/algebra/machine.hpp>
#include <bary/confidence/reasons.hpp>
#include <bary/confidence/runners_up.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>
#include <bary/select/streaming.hpp>
#include <bary/tuning/reservoir.hpp>
#include <bary/weights/ridge.hpp>

namespace bary {
namespace {

constexpr std::size_t kSampleRows = 65536;  // for tuning, the centres and the preconditioner

// What the first pass finds, over the whole team.
struct Census {
  std::size_t rows = 0;
  double entries = 0;
  ColumnMoments moments;
  std::vector<std::string> target_names;
  sdk::State state;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(rows, entries, moments.count, moments.means, moments.squares, moments.sparse, target_names,
            state.version, state.bytes);
  }
};

// Why every row must be in memory; empty if they need not be.
std::string obstacle(const Space& space, const TrainOptions& options, bool frozen) {
  const std::string_view learner = frozen ? learner_name(space, options.learner) : options.learner;
  if (!learner.empty() && learner != "ridge") return concat("the learner ", learner);
  if (options.kernel == Family::precomputed) return "a precomputed kernel";
  if (!options.lambdas.empty()) return "a path of lambda";
  if (options.keep_rows) return "keeping the rows";
  if (options.calibrate) return "--calibrate";
  if (frozen ? !space.folds() : space.find<bary_embedding>(BARY_EMBEDDING) == nullptr)
    return concat("the space '", space.name(), "', which does not fold with these options,");
  return frozen && space.layout().value_or(Layout()).gaps ? "a target with gaps" : "";
}

class Trainer {
 public:
  Trainer(Space space, const Stream& stream, const TrainOptions& options, const Monitor& monitor)
      : space_(std::move(space)), stream_(stream), options_(options), monitor_(monitor) {
    if (sdk::has_parts(space_))
      throw UsageError(
          concat("the space '", space_.name(), "' has parts, and cannot learn from a stream of rows"));
  }

  std::optional<Model> run() {
    const Reservoir::Sample sample = take_census();
    Problem problem{space_, sample.data, read_outputs(space_, sample.data)};
    const bool whole = problem.size() == census_.rows;
    const std::string why = obstacle(space_, options_, true);
    if (!whole && !why.empty()) {
      throw Error(concat(why, " needs all ", census_.rows, " rows in memory, where ", problem.size(),
                         " fit; raise --memory, or use ridge and a loss that folds"));
    }
    const std::size_t centres = options_.fixed.centers;
    if (whole && (!why.empty() || centres >= census_.rows ||
                  (centres == kAutoCenters && census_.rows <= kMostExactRows)))
      return team().leads() ? std::optional(train(problem, options_, monitor_)) : std::nullopt;

    auto [settings, estimate] = tune_on(problem);
    RowSource source = source_for(sample);
    const Parts parts{problem.data.features, problem.outputs};
    ModelRecord record = describe_fit(space_, problem.data, parts);
    record.examples = record.parts = census_.rows;
    record.estimate = std::move(estimate);
    const Ridge ridge(std::move(source), settings, monitor_);
    if (!team().leads()) return std::nullopt;
    record = folded_fit(std::move(record), ridge);
    keep_sources(record, problem.data, parts, false, true);
    record.outputs = commonest_outputs(problem.outputs);
    return Model(space_, std::move(record));
  }

 private:
  const Team& team() const { return stream_.team; }

  Reservoir reservoir() const {
    const std::size_t centres = options_.fixed.centers;
    const bool all = !obstacle(space_, options_, false).empty() || centres == kAllCenters;
    const auto memory = static_cast<double>(host_memory(options_.fixed));
    return {options_.fixed.seed, all ? SIZE_MAX : std::max(kSampleRows, centres), memory / (all ? 4 : 8)};
  }

  // Freezes the space.
  Reservoir::Sample take_census() {
    Reservoir sample = reservoir();
    Space own = team().size > 1 ? space_.muted() : space_;
    stream_.replay(true, [&](const Batch& batch) {
      const Dataset& data = batch.data;
      observe(own, data);
      const Rows& rows = data.features;
      census_.rows += rows.size();
      census_.entries += rows.density() * static_cast<double>(rows.size() * rows.width());
      if (!rows.sparse() || rows.width() <= kWidestScaled || options_.scale == Scale::standard)
        census_.moments.merge(ColumnMoments::of(rows));
      census_.target_names = data.target_names;
      sample.add(batch);
    });
    if (team().size > 1) merge_censuses(own);
    if (census_.rows == 0) throw InputError("there are no examples with targets to learn from");
    space_.freeze();
    Reservoir::Sample drawn = sample.finish(team(), census_.rows);
    release_freed_memory();
    drawn.data.target_names = census_.target_names;
    return drawn;
  }

  void merge_censuses(const Space& own) {
    census_.state = own.save();
    ByteWriter writer;
    std::exchange(census_, {}).transfer(writer);
    for (const std::string& bytes : team().gather(writer.take())) {
      ByteReader reader(bytes);
      Census other;
      other.transfer(reader);
      if (other.rows == 0) continue;
      census_.rows += other.rows;
      census_.entries += other.entries;
      census_.moments.merge(other.moments);
      census_.target_names = other.target_names;
      space_.merge(other.state);
    }
  }

  // nλ carries from the sample to all the rows. The sample and the batches keep a quarter of the memory.
  std::pair<RidgeOptions, std::optional<Estimate>> tune_on(const Problem& sample) {
    const auto n = static_cast<double>(census_.rows);
    const double growth = n / static_cast<double>(sample.size());
    const auto given = options_.lambda_from_theory ? std::optional(1 / std::sqrt(n)) : options_.lambda;
    RidgeOptions settings = options_.fixed;
    std::optional<Estimate> estimate;
    ByteWriter writer;
    if (team().leads()) {
      TrainOptions options = options_;
      options.lambda_from_theory = false;
      if (given) options.lambda = *given * growth;
      if (options.fixed.centers >= sample.size()) options.fixed.centers = kAutoCenters;
      Tuned tuned = tune(sample, options, monitor_);
      estimate = std::move(tuned.estimate);
      Options chosen;
      for (const bary_option& option : std::span(space_.plugin().options, space_.plugin().option_count)) {
        const auto setting = tuned.space.settings().find(option.name);
        if (*option.candidates != '\0' && setting != tuned.space.settings().end())
          chosen[option.name] = setting->second.value;
      }
      const RidgeOptions& found = tuned.options;
      writer(static_cast<int>(found.kernel.family), static_cast<int>(found.scale), found.kernel.gamma,
             given.value_or(found.lambda / growth), chosen, host_memory(settings) / 4 * 3);
    }
    const std::string bytes = team().gather(writer.take()).front();
    ByteReader reader(bytes);
    settings.kernel.family = static_cast<Family>(reader.read<int>());
    settings.scale = static_cast<Scale>(reader.read<int>());
    Options chosen;
    reader(settings.kernel.gamma, settings.lambda, chosen, settings.memory);
    if (!chosen.empty()) space_ = space_.with(chosen);
    for (std::size_t k = 0; estimate && k < estimate->trials.size(); ++k)
      estimate->trials[k].lambda /= growth;
    return {settings, std::move(estimate)};
  }

  // A batch is cut where its embedding would be large.
  void replay(bool targets, const RowSource::Visit& visit) const {
    const std::size_t step = (std::size_t{1} << 22) / space_.layout().value_or(Layout()).folded_width() + 1;
    stream_.replay(targets, [&](const Batch& batch) {
      const Dataset& data = batch.data;
      const auto outputs = targets ? read_outputs(space_, data) : std::vector<Array>();
      for (std::size_t first = 0; first < data.size(); first += step) {
        const std::size_t count = std::min(step, data.size() - first);
        const auto embedded = [&] {
          return targets ? embed(space_, std::span(outputs).subspan(first, count)) : Matrix<double>();
        };
        visit(count == data.size() ? data.features : data.features.select(indices(count, first)),
              data.blame(embedded, first));
      }
    });
  }

  RowSource source_for(const Reservoir::Sample& sample) const {
    const Rows& rows = sample.data.features;
    const auto n = static_cast<double>(census_.rows);
    std::vector<double> means(space_.layout().value_or(Layout()).folded_width());
    replay(true, [&](const Rows& /*rows*/, In<double> targets) {
      for (std::size_t i = 0; i < targets.rows; ++i) {
        for (std::size_t j = 0; j < means.size(); ++j) means[j] += targets(i, j);
      }
    });
    team().sum(means);
    for (double& sum : means) sum /= n;
    return {.size = census_.rows,
            .width = rows.width(),
            .entries = census_.entries / n,
            .means = std::move(means),
            .replay = [this](bool targets, const RowSource::Visit& visit) { replay(targets, visit); },
            .draw =
                [&sample](std::size_t count) {
                  return sample.data.features.select(
                      std::span(sample.drawn).first(std::min(count, sample.drawn.size())));
                },
            .most_drawn = rows.size(),
            .moments = census_.moments,
            .replay_cost = stream_.replay_cost,
            .team = team()};
  }

  Space space_;
  const Stream& stream_;
  const TrainOptions& options_;
  const Monitor& monitor_;
  Census census_;
};

}  // namespace

std::optional<Model> train(const Space& space, const Stream& stream, const TrainOptions& options,
                           const Monitor& monitor) {
  return Trainer(space.fresh(), stream, options, monitor).run();
}

}  // namespace bary
