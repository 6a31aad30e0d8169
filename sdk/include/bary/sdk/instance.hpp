// The calling side of plugin.h: a space of any plugin as a C++ object. Batches are spread over the host's
// threads, results are checked, and a failure becomes an exception that names the plugin.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>

#include <bary/sdk/call.hpp>
#include <bary/sdk/drawing.hpp>

namespace bary::sdk {

// What the model says about a batch of examples: weights, or folded vectors.
struct Queries {
  std::size_t count = 0;
  std::size_t width = 0;
  std::span<const Cells> inputs{};  // none, or one for each query
  std::function<void(std::size_t query, std::span<const std::size_t> parts, double* values)> pull;
  std::size_t wanted = 1;  // outputs of each, from a space that has runners-up

  // Examples of one part each, whose values are the rows of a matrix.
  static Queries from_rows(std::span<const double> values, std::size_t width) {
    return {.count = values.size() / width,
            .width = width,
            .pull = [=](std::size_t query, std::span<const std::size_t> /*parts*/, double* out) {
              std::copy_n(values.data() + query * width, width, out);
            }};
  }
};

struct State {
  std::uint32_t version = 0;
  std::string bytes;
};

// Copies share one space. Wherever `inputs` is asked for, it may be empty.
class Instance {
 public:
  // `owner` keeps the plugin and the host alive.
  Instance(const bary_plugin& plugin, const bary_host* host, std::span<const bary_setting> settings,
           std::shared_ptr<const void> owner = nullptr)
      : plugin_(&plugin), host_(host), turn_(std::make_shared<std::recursive_mutex>()) {
    bary_space* space = nullptr;
    try {
      Call call(plugin);
      call.finish(plugin.create(&plugin, host, settings.data(), &space, call.error()));
    } catch (const InputError& fault) {
      throw UsageError(concat(name(), ": ", fault.what()));
    }
    space_ = {space, [&plugin, owner = std::move(owner)](bary_space* s) { plugin.destroy(s); }};
  }

  // A child of the space that is being created; see bary_host::open.
  static Instance open(const Settings& parent, std::string_view name, const char* role, bool folding) {
    const bary_host* host = parent.host().raw();
    bary_child child{};
    bary_error error{BARY_NO_ITEM, ""};
    if (host->open(host->context, std::string(name).c_str(), role, folding, &child, &error) != BARY_OK) {
      throw InputError(error.message);
    }
    return {*child.plugin, child.host, {child.settings, child.plugin->option_count}};
  }

  std::string name() const { return plugin_->name; }
  const bary_plugin& plugin() const { return *plugin_; }
  Host host() const { return host_; }

  template <class Table>
  const Table* find(const char* capability) const {
    if (plugin_->capability == nullptr) return nullptr;
    return static_cast<const Table*>(plugin_->capability(plugin_, space_.get(), capability));
  }

  // ---- Before use ----

  void observe(CellsView names, std::span<const Cells> inputs, std::span<const Cells> targets) {
    if (plugin_->observe == nullptr) return;
    const Slice all{0, targets.size()};
    once([&](Call& call) {
      return plugin_->observe(space_.get(), &names.raw(), all.of(inputs).data(), all.of(targets).data(),
                              all.count, call.error());
    });
  }

  void merge(const State& state) {
    if (state.version > plugin_->state_version) {
      throw Error(concat("the state of the space '", name(), "' has version ", state.version,
                         ", and this plugin reads up to version ", plugin_->state_version));
    }
    if (plugin_->merge == nullptr) return;
    once([&](Call& call) {
      return plugin_->merge(space_.get(), state.bytes.data(), state.bytes.size(), state.version,
                            call.error());
    });
  }

  void freeze() {
    if (plugin_->freeze != nullptr)
      once([&](Call& call) { return plugin_->freeze(space_.get(), call.error()); });
  }

  State save() const {
    State state{plugin_->state_version, ""};
    if (plugin_->save == nullptr) return state;
    once([&](Call& call) {
      const auto sink = call.sink<bary_bytes_sink>(
          [&](const char* bytes, std::size_t size) { state.bytes.append(bytes, size); });
      return plugin_->save(space_.get(), &sink, call.error());
    });
    return state;
  }

  std::vector<Sample> samples(std::uint64_t seed, std::size_t count) const {
    const auto& table = require<bary_samples>(BARY_SAMPLES);
    std::vector<Sample> drawn(count);
    once([&](Call& call) {
      const auto inputs = call.collect<bary_cells_sink, bary_cells>(
          {0, count}, [&](std::size_t i, CellsView cells) { drawn[i].input = Cells(cells); });
      const auto targets = call.collect<bary_cells_sink, bary_cells>(
          {0, count}, [&](std::size_t i, CellsView cells) { drawn[i].target = Cells(cells); });
      return table.sample(space_.get(), seed, count, &inputs, &targets, call.error());
    });
    return drawn;
  }

  // ---- Once frozen ----

  Traits traits() const {
    bary_traits raw{};
    if (plugin_->traits != nullptr) plugin_->traits(space_.get(), &raw);
    return {.scale = raw.scale,
            .decode_cost = raw.decode_cost,
            .ragged = raw.ragged != 0,
            .linear = raw.linear != 0,
            .form = static_cast<Form>(raw.form),
            .learner = raw.learner,
            .one_part = raw.one_part != 0,
            .exact_targets = raw.exact_targets != 0,
            .completion = raw.completion,
            .headline = raw.headline,
            .input_columns = raw.input_columns,
            .target_columns = raw.target_columns,
            .token_targets = std::max<std::size_t>(raw.token_targets, 1),
            .declines_slack = raw.declines_slack != 0};
  }

  std::vector<Array> read(std::span<const Cells> inputs, std::span<const Cells> targets) const {
    std::vector<Array> outputs(targets.size());
    spread(targets.size(), [&](Call& call, Slice slice) {
      const auto sink = call.collect<bary_array_sink, bary_array>(
          slice, [&](std::size_t i, ArrayView output) { outputs[i] = Array(output); });
      return plugin_->read(space_.get(), slice.of(inputs).data(), slice.of(targets).data(), slice.count,
                           &sink, call.error());
    });
    return outputs;
  }

  std::vector<Cells> write(std::span<const Cells> inputs, std::span<const Array> outputs) const {
    std::vector<Cells> targets(outputs.size());
    spread(outputs.size(), [&](Call& call, Slice slice) {
      const auto sink = call.collect<bary_cells_sink, bary_cells>(
          slice, [&](std::size_t i, CellsView cells) { targets[i] = Cells(cells); });
      return plugin_->write(space_.get(), slice.of(inputs).data(), slice.of(outputs).data(), slice.count,
                            &sink, call.error());
    });
    return targets;
  }

  // ℓ(predictions[i], truths[i]). A single prediction is compared with every truth.
  std::vector<double> losses(std::span<const Array> predictions, std::span<const Array> truths) const {
    std::vector<double> values(truths.size());
    spread(truths.size(), [&](Call& call, Slice slice) {
      const auto left = predictions.size() == 1 ? std::vector(slice.count, ArrayView(predictions[0]).raw())
                                                : slice.of(predictions);
      return plugin_->loss(space_.get(), left.data(), slice.of(truths).data(), slice.count,
                           values.data() + slice.first, call.error());
    });
    require_finite(*plugin_, values, "a loss");
    return values;
  }

  // Nothing if the space, with its settings, has no embedding.
  std::optional<Layout> layout() const {
    const auto* table = find<bary_embedding>(BARY_EMBEDDING);
    if (table == nullptr) return std::nullopt;
    bary_layout raw{};
    table->layout(space_.get(), &raw);
    return Layout{.width = raw.width,
                  .exact = raw.exact != 0 && raw.gaps == 0,
                  .group = raw.group,
                  .gaps = raw.gaps != 0,
                  .prior = raw.prior,
                  .gridded = raw.gridded != 0,
                  .loss_per_square = raw.loss_per_square > 0 ? raw.loss_per_square : 1};
  }

  // Whether it decodes from a folded vector. A surrogate gives way to a decoder of the weights.
  bool folds() const {
    const auto shape = layout();
    return shape && (shape->exact || shape->gridded || find<bary_weighted>(BARY_WEIGHTED) == nullptr);
  }
  // Such a fold is wide, and may be approximate.
  bool folds_on_grid() const { return layout().value_or(Layout()).gridded; }

  // Fills one row [φ(y), 1, c′(y)] for each output.
  void embed(std::span<const Array> outputs, std::span<double> rows) const {
    const auto& table = require<bary_embedding>(BARY_EMBEDDING);
    const Layout shape = layout().value_or(Layout());
    const std::size_t width = shape.folded_width();
    std::fill(rows.begin(), rows.end(), 0);
    spread(outputs.size(), [&](Call& call, Slice slice) {
      return table.embed(space_.get(), slice.of(outputs).data(), slice.count,
                         rows.data() + slice.first * width, call.error());
    });
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (std::isfinite(rows[k]) || (shape.gaps && std::isnan(rows[k]) && k % width < shape.width)) continue;
      throw plugin_fault(*plugin_, "returned NaN or infinity in an embedding");
    }
  }

  std::vector<Decoded> decode_folded(const Queries& queries) const {
    const auto& table = require<bary_embedding>(BARY_EMBEDDING);
    return decode_with(queries,
                       [&](Slice, auto... arguments) { return table.decode(space_.get(), arguments...); });
  }

  std::size_t counters() const {
    const auto* table = find<bary_metrics>(BARY_METRICS);
    return table == nullptr ? 0 : table->counters(space_.get());
  }

  // Adds to `totals`. Each slice has its own, added in order, so that threads do not change the sums.
  void count(std::span<const Cells> inputs, std::span<const Array> predictions, std::span<const Array> truths,
             std::span<double> totals) const {
    const auto* table = find<bary_metrics>(BARY_METRICS);
    if (table == nullptr) return;
    std::vector<std::vector<double>> partial(truths.size());
    spread(truths.size(), [&](Call& call, Slice slice) {
      partial[slice.first].resize(totals.size());
      return table->count(space_.get(), slice.of(inputs).data(), slice.of(predictions).data(),
                          slice.of(truths).data(), slice.count, partial[slice.first].data(), call.error());
    });
    for (const auto& counts : partial) {
      for (std::size_t j = 0; j < counts.size(); ++j) totals[j] += counts[j];
    }
  }

  Metrics finish(std::span<const double> totals) const {
    const auto* table = find<bary_metrics>(BARY_METRICS);
    if (table == nullptr) return {};
    return figures_from([&](auto... rest) { return table->finish(space_.get(), totals.data(), rest...); });
  }

  Metrics metrics(std::span<const Cells> inputs, std::span<const Array> predictions,
                  std::span<const Array> truths) const {
    std::vector<double> totals(counters());
    count(inputs, predictions, truths, totals);
    return finish(totals);
  }

  bool has_runners_up() const { return find<bary_runners_up>(BARY_RUNNERS_UP) != nullptr; }
  // How many outputs there are, or 0 if they cannot be listed.
  std::size_t listed_outputs() const {
    return has_runners_up() ? require<bary_runners_up>(BARY_RUNNERS_UP).outputs(space_.get()) : 0;
  }

  // What bounds the outputs within that loss of the centre; nothing if the space cannot say.
  Metrics ball(ArrayView centre, double radius) const {
    const auto* table = find<bary_balls>(BARY_BALLS);
    if (table == nullptr) return {};
    return figures_from(
        [&](auto... rest) { return table->bound(space_.get(), &centre.raw(), radius, rest...); });
  }

  bool draws() const { return find<bary_drawing>(BARY_DRAWING) != nullptr; }

  Drawing draw(CellsView input, ArrayView output) const {
    const auto& table = require<bary_drawing>(BARY_DRAWING);
    Drawing drawing;
    once([&](Call& call) {
      const auto sink = call.sink<bary_mark_sink>(
          [&](double width, double height, const bary_mark* marks, std::size_t count) {
            drawing = {width, height};
            std::transform(marks, marks + count, std::back_inserter(drawing.marks), Mark::from);
          });
      return table.draw(space_.get(), &input.raw(), &output.raw(), &sink, call.error());
    });
    return drawing;
  }

  // ---- For the wrappers of further capabilities ----

  const bary_space* handle() const { return space_.get(); }

  template <class Table>
  const Table& require(const char* capability) const {
    if (const auto* table = find<Table>(capability)) return *table;
    throw Error(concat("the space '", name(), "' lacks the capability ", capability, " with these options"));
  }

  // work(call) makes one call into the plugin, and returns its status.
  template <class Work>
  void once(Work&& work, std::size_t first = 0) const {
    host_.stop_if_cancelled();
    std::unique_lock turn(*turn_, std::defer_lock);
    if (plugin_->serial != 0) turn.lock();
    Call call(*plugin_, first);
    call.finish(work(call));
  }

  // work(call, slice) for slices of a batch, on the host's threads.
  template <class Work>
  void spread(std::size_t count, Work&& work) const {
    constexpr std::size_t kSlices = 64;
    const std::size_t length = plugin_->serial != 0 ? count : (count + kSlices - 1) / kSlices;
    if (count == 0) return;
    host_.parallel_for((count + length - 1) / length, [&](std::size_t s) {
      const Slice slice{s * length, std::min(length, count - s * length)};
      once([&](Call& call) { return work(call, slice); }, slice.first);
    });
  }

  // work(call, slice, its queries) for slices of a batch.
  template <class Work>
  void ask(const Queries& queries, Work work) const {
    struct Source {
      const Queries* queries;
      std::size_t index;
      Call* call;
    };
    const auto pull = [](void* context, const std::size_t* parts, std::size_t count, double* values) {
      const auto& source = *static_cast<const Source*>(context);
      return source.call->attempt([&] { source.queries->pull(source.index, {parts, count}, values); });
    };
    const std::size_t wanted = wanted_of(queries);
    spread(queries.count, [&](Call& call, Slice slice) {
      const auto inputs = slice.of(queries.inputs);
      std::vector<Source> sources(slice.count);
      std::vector<bary_query> raw(slice.count);
      for (std::size_t i = 0; i < slice.count; ++i) {
        sources[i] = {&queries, slice.first + i, &call};
        raw[i] = {inputs[i], queries.width, wanted, &sources[i], pull};
      }
      return work(call, slice, raw.data());
    });
  }

  // decode(slice, queries, count, sink, error) calls a decoder.
  template <class Decode>
  std::vector<Decoded> decode_with(const Queries& queries, Decode decode) const {
    const std::size_t wanted = wanted_of(queries);
    std::vector<Decoded> results(queries.count);
    std::vector<std::size_t> answers(queries.count);
    ask(queries, [&](Call& call, Slice slice, const bary_query* raw) {
      const auto sink = call.collect<bary_decoded_sink, bary_decoded>(
          slice, [&](std::size_t i, const bary_decoded& result) {
            if (++answers[i] > wanted) throw plugin_fault(*plugin_, "gave more outputs than were wanted");
            (answers[i] == 1 ? results[i] : results[i].runners_up.emplace_back()) = checked(*plugin_, result);
          });
      return decode(slice, raw, slice.count, &sink, call.error());
    });
    return results;
  }

 private:
  std::size_t wanted_of(const Queries& queries) const {
    return queries.wanted > 1 && has_runners_up() ? queries.wanted : 1;
  }

  // routine(sink, error) puts figures.
  template <class Routine>
  Metrics figures_from(Routine routine) const {
    Metrics figures;
    once([&](Call& call) {
      const auto sink = call.sink<bary_figure_sink>(
          [&](const char* figure, double value) { figures.emplace_back(figure, value); });
      return routine(&sink, call.error());
    });
    return figures;
  }

  const bary_plugin* plugin_;
  Host host_;
  std::shared_ptr<std::recursive_mutex> turn_;  // held during the calls of a serial plugin
  std::shared_ptr<bary_space> space_;
};

}  // namespace bary::sdk
