#include <bary/algebra/machine.hpp>
#include <bary/model/balance.hpp>
#include <bary/model/serialize.hpp>
#include <bary/select/steps.hpp>
#include <bary/select/streaming.hpp>
#include <bary/tuning/reservoir.hpp>
#include <bary/tuning/wild_targets.hpp>

namespace bary {
namespace {

// What the first pass finds, over the whole team.
struct Census {
  std::size_t rows = 0;
  double mass = 0;
  double entries = 0;
  ColumnMoments moments;
  std::vector<std::string> target_names;
  sdk::State state;
  FeatureBlocks blocks;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(rows, mass, entries, target_names, state.version, state.bytes);
    moments.transfer(archive);
    std::size_t count = blocks.size();
    archive(count);
    blocks.resize(count);
    for (FeatureBlock& block : blocks) {
      auto kind = static_cast<std::uint8_t>(block.kind);
      archive(block.name, block.first, block.width, kind, block.sparse);
      block.kind = static_cast<FeatureBlock::Kind>(kind);
    }
  }
};

// Why every row must be in memory; empty if they need not be.
std::string obstacle(const Space& space, const TrainOptions& options, bool frozen) {
  if (frozen || !options.learner.empty()) {
    const Learner& learner = frozen ? learner_for(space, options) : find_learner(options.learner);
    if (!learner.can_take("stream")) return concat("the learner ", learner.name);
  }
  if (options.kernel == Family::precomputed) return "a precomputed kernel";
  if (!options.lambdas.empty()) return "a path of lambda";
  if (options.keep_rows) return "keeping the rows";
  if (options.calibrate) return "--calibrate";
  if (options.split == Split::forward) return "--split forward";
  if (options.half_life) return "--half-life";
  if (!options.time.empty()) return "--time";
  if (frozen ? !space.folds() : space.find<bary_embedding>(BARY_EMBEDDING) == nullptr)
    return concat("the space '", space.name(), "', which does not fold with these options,");
  return frozen && layout_of(space).gaps ? "a target with gaps" : "";
}

class StreamTrainer {
 public:
  StreamTrainer(Space space, const Stream& stream, TrainOptions options, const Monitor& monitor)
      : space_(std::move(space)), stream_(stream), options_(std::move(options)), monitor_(monitor) {
    if (sdk::has_parts(space_))
      throw UsageError(
          concat("the space '", space_.name(), "' has parts, and cannot learn from a stream of rows"));
  }

  std::optional<Model> run() {
    const Deadline deadline(options_.time_limit);
    Reservoir::Sample sample = take_census();
    options_.time_limit = time_left(options_.time_limit, deadline);
    auto outputs = read_outputs(space_, sample.data);
    Problem problem{space_, std::move(sample.data), std::move(outputs)};
    const bool whole = problem.size() == census_.rows;
    const std::string why = obstacle(space_, options_, true);
    if (!whole && !why.empty()) {
      throw Error(concat(why, " needs all ", census_.rows, " rows in memory, where ", problem.size(),
                         " fit; raise --memory, or ",
                         why.starts_with("--") ? "leave it out" : "use ridge and a loss that folds"));
    }
    const std::size_t centres = options_.fixed.centers;
    // A team shares a large system, unless that is to be factorised.
    at_hand_ = whole && (centres == kAutoCenters || centres >= census_.rows);
    const bool is_factored = options_.fixed.method == Method::direct && centres != kAutoCenters;
    const bool is_shared = team().size > 1 && census_.rows > budget::kFactoredRows && !is_factored;
    if (whole && (!why.empty() || (at_hand_ && !is_shared)))
      return team().leads() ? std::optional(train(std::move(problem), options_, monitor_)) : std::nullopt;
    return fit_stream(std::move(problem), sample.drawn);
  }

 private:
  const Team& team() const { return stream_.team; }

  // Every process gets `value` as each of them holds it, by rank.
  template <class T, class Transfer>
  std::vector<T> gathered(T value, Transfer transfer) const {
    ByteWriter writer;
    transfer(writer, value);
    std::vector<T> all;
    for (const std::string& bytes : team().gather(writer.take())) {
      ByteReader reader(bytes);
      transfer(reader, all.emplace_back());
    }
    return all;
  }

  // Without the rows of weight 0.
  void replay(bool targets, const Stream::Visit& visit) const {
    stream_.replay(targets, [&](const Batch& batch) {
      if (std::ranges::count(batch.data.weights, 0) == 0) return visit(batch);
      Batch counted = batch;
      counted.data.drop_weightless();
      if (counted.data.size() > 0) visit(counted);
    });
  }

  // Freezes the space.
  Reservoir::Sample take_census() {
    const std::size_t centres = options_.fixed.centers;
    const bool all = !obstacle(space_, options_, false).empty() || centres == kAllCenters;
    const auto memory = static_cast<double>(memory_bound(options_.fixed.memory));
    Reservoir sample(options_.fixed.seed, all ? SIZE_MAX : std::max(budget::kStreamSample, centres),
                     memory / (all ? 4 : 8));
    Space own = team().size > 1 ? space_.muted() : space_;
    replay(true, [&](const Batch& batch) {
      const Dataset& data = batch.data;
      observe(own, data);
      const Rows& rows = data.features;
      census_.rows += rows.size();
      census_.mass += mass_of(data.weights, rows.size());
      census_.entries += rows.entries() * static_cast<double>(rows.size());
      const Rows plain = plain_columns(rows, data.blocks);
      if (!plain.sparse() || plain.width() <= budget::kWidestMoments ||
          options_.scale.value_or(Scale::none) != Scale::none)
        census_.moments.merge(ColumnMoments::of(plain, data.weights));
      census_.blocks = data.blocks;
      columns_ = data.columns;
      census_.target_names = data.target_names;
      sample.add(batch);
    });
    if (team().size > 1) merge_censuses(own);
    if (census_.rows == 0) throw InputError("there are no examples with targets to learn from");
    space_.freeze();
    Reservoir::Sample drawn = sample.finish(team(), census_.rows);
    release_freed_memory();
    drawn.data.target_names = census_.target_names;
    drawn.data.blocks = census_.blocks;
    drawn.data.columns = columns_;
    return drawn;
  }

  void merge_censuses(const Space& own) {
    census_.state = own.save();
    for (const Census& other :
         gathered(std::exchange(census_, {}), [](auto&archive, Census&one) { one.transfer(archive); })) {
      if (other.rows == 0) continue;
      census_.rows += other.rows;
      census_.mass += other.mass;
      census_.entries += other.entries;
      census_.moments.merge(other.moments);
      census_.target_names = other.target_names;
      census_.blocks = other.blocks;
      space_.merge(other.state);
    }
  }

  // A pass of its own, since the classes are known only once the space is frozen.
  void count_classes() {
    require_classes(space_);
    ClassWeights own;
    replay(true, [&](const Batch& batch) { own.add(read_outputs(space_, batch.data), batch.data.weights); });
    for (const ClassWeights& other :
         gathered(own, [](auto&archive, ClassWeights&one) { archive(one.masses); })) {
      for (const auto& [output, mass] : other.masses) classes_.masses[output] += mass;
    }
  }

  // visit(Parts) for each batch, transformed. Without `targets`, it may have no outputs.
  template <class Visit>
  void for_each_batch(bool targets, const Transforms& transforms, Visit visit) const {
    std::optional<WildTargets> wild = wild_targets_;
    replay(targets || options_.balance, [&](const Batch& batch) {
      const Dataset& data = batch.data;
      const auto outputs = targets || options_.balance ? read_outputs(space_, data) : std::vector<Array>();
      if (wild) wild->check(data, outputs);
      const auto weights = options_.balance ? classes_.balanced(outputs, data.weights) : data.weights;
      data.blame([&] { visit(Parts{transformed(transforms, data.features), outputs, weights}); });
    });
  }

  ColumnMoments measure(const Transforms& transforms) const {
    if (transforms.empty() && !options_.balance) return census_.moments;
    ColumnMoments own;
    for_each_batch(false, transforms, [&](const Parts& batch) {
      own.merge(ColumnMoments::of(plain_columns(batch.rows, census_.blocks), batch.weights));
    });
    ColumnMoments all;
    for (const ColumnMoments& other :
         gathered(own, [](auto&archive, ColumnMoments&one) { one.transfer(archive); }))
      all.merge(other);
    return all;
  }

  // The leader's, in every process.
  template <class T>
  T shared(const T& value) const {
    return from_bytes<T>(team().gather(team().leads() ? to_bytes(value) : "").front());
  }

  // Columns are scaled by the moments of the whole stream. A metric, with the scaling below it, is the
  // leader's.
  Parts transformed_sample(const Problem& sample, const Transforms& cleaning, const Settings& settings,
                           Search& search) const {
    Parts parts{.rows = sample.data.features, .outputs = sample.outputs, .weights = sample.data.weights};
    if (settings.metric != Metric::none) {
      Parts own = parts;
      if (team().leads()) search.transform(own, sample, Resources::of(options_.fixed));
      parts.transforms = cleaning;
      parts.apply(shared(own.transforms));
      return parts;
    }
    TransformTask task{.rows = parts.rows,
                       .weights = parts.weights,
                       .done = cleaning,
                       .blocks = sample.data.blocks,
                       .scale = settings.scale,
                       .block_weights = settings.block_weights,
                       .measure = std::bind_front(&StreamTrainer::measure, this)};
    fit_transforms(Phase::tuned, task);
    parts.rows = task.rows;
    parts.transforms = task.done;
    return parts;
  }

  std::optional<Model> fit_stream(Problem sample, const std::vector<std::size_t>& drawn) {
    const Learner& learner = learner_for(space_, options_);
    Request request = request_for(options_, learner, space_);
    request.stream_size = at_hand_ ? 0 : census_.rows;
    request.stream_mass = census_.mass;
    require_blocks(sample.data, options_);
    require_tame(sample, census_.rows, options_);
    if (!options_.keep_outliers) wild_targets_.emplace(sample, census_.rows);
    if (options_.balance) {
      count_classes();
      sample.data.weights = classes_.balanced(sample.outputs, sample.data.weights);
    }
    const Transforms cleaning =
        clean(sample, options_, monitor_, std::bind_front(&StreamTrainer::measure, this));

    Search search(sample, learner, request, monitor_);
    Candidate best = team().leads() ? search.run() : Candidate();
    best = {shared(best.settings), shared(best.space_options)};
    if (!best.space_options.empty()) space_ = space_.with(best.space_options);
    const Parts parts = transformed_sample(sample, cleaning, best.settings, search);

    Resources resources = final_resources(request);
    // The sample and the batches keep the rest.
    resources.memory = shared(memory_bound(resources.memory) / 4 * 3);
    resources.found_centers = shared(search.centres());
    const RowSource source = at_hand_ ? share_of(parts) : source_for(parts, drawn);
    const Settings settings = shared(search.settle(best, parts.rows));
    Fit fit = learner.fit({.space = space_,
                           .parts = parts,
                           .settings = settings,
                           .resources = resources,
                           .monitor = monitor_,
                           .stream = &source});
    if (!team().leads()) return std::nullopt;
    fit.settings.block_weights = settings.block_weights;
    fit.settings.metric = settings.metric;
    ModelRecord record = record_of(fit, learner.name, space_, sample.data, parts);
    record.examples = record.parts = census_.rows;
    if (!at_hand_) record.row_weights.clear();
    Model model(space_, std::move(record));
    annotate(model, sample, parts, std::move(fit), options_.audit || search.is_open() ? &search : nullptr,
             true, monitor_);
    return model;
  }

  // Every process has all the rows, and replays a run of them.
  RowSource share_of(const Parts& all) const {
    RowSource source = source_of(space_, all, options_.fixed.seed);
    team().share(source.origin);
    const std::size_t first = all.size() * team().rank / team().size;
    const auto own = indices(all.size() * (team().rank + 1) / team().size - first, first);
    source.replay = [this, run = Parts{all.rows.select(own), pick(all.outputs, own), pick(all.weights, own)}](
                        bool targets, const RowSource::Visit& visit) {
      replay_embedded(space_, run, targets, visit);
    };
    source.team = team();
    return source;
  }

  RowSource source_for(const Parts& sample, const std::vector<std::size_t>& drawn) const {
    RowSource source = source_of(space_, sample, options_.fixed.seed);
    team().share(source.origin);
    source.size = census_.rows;
    source.mass = census_.mass;
    source.entries = census_.entries / static_cast<double>(census_.rows);
    source.replay = [this, &sample](bool targets, const RowSource::Visit& visit) {
      for_each_batch(targets, sample.transforms,
                     [&](const Parts& batch) { replay_embedded(space_, batch, targets, visit); });
    };
    source.draw = [&](std::size_t count) {
      return sample.rows.select(std::span(drawn).first(std::min(count, drawn.size())));
    };
    source.all = {};
    source.weights = {};
    source.replay_cost = stream_.replay_cost;
    source.team = team();
    return source;
  }

  Space space_;
  const Stream& stream_;
  TrainOptions options_;
  const Monitor& monitor_;
  Census census_;
  bool at_hand_ = false;  // the sample is all the rows, and the fit may take them all as centres
  InputColumns columns_;
  std::optional<WildTargets> wild_targets_;
  ClassWeights classes_;  // if they are balanced
};

}  // namespace

std::optional<Model> train(const Space& space, const Stream& stream, const TrainOptions& options,
                           const Monitor& monitor) {
  return StreamTrainer(space.fresh(), stream, options, monitor).run();
}

}  // namespace bary
