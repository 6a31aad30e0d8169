#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/confidence/runners_up.hpp>

namespace bary {
namespace {

// One query of a batch. What is pulled is kept, since it is decoded many times.
class Explorer {
 public:
  Explorer(const Model& model, const sdk::Queries& batch, std::size_t index, const Decoded& best)
      : model_(model), batch_(batch), index_(index), best_(best) {}

  // A fold decodes to the least of a linear function, so moving it by t rows of y adds t ℓ(z, y). Far towards
  // y, the decode is y itself.
  std::vector<Decoded> from_fold(const Matrix<double>& rows, std::span<const Decoded> own) {
    constexpr double kFar = 0x1p22;
    std::vector<Decoded> found;
    const auto moved = [&](std::span<const double> row, double t) {
      return space().decode_folded(query([&](std::size_t, std::span<double> fold) {
        for (std::size_t j = 0; j < fold.size(); ++j) fold[j] += t * row[j];
      }))[0];
    };
    for (std::size_t k = 0; k < rows.rows(); ++k) {
      Decoded far = moved(rows.row(k), kFar);
      far.objective -= kFar * own[k].objective;
      if (std::abs(loss(own[k].output, far.output) - loss(far.output, far.output)) <
          1e-9 * (1 + loss(far.output, best_.output)))
        far.output = own[k].output;
      found.push_back(std::move(far));
    }
    if (!layout_of(space()).exact) return found;
    const Matrix<double> away = embed(space(), {&best_.output, 1});
    for (const double t : {0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.9}) {
      Decoded pushed = moved(away.row(0), -t * values(0)[batch_.width - 2]);
      pushed.objective += t * values(0)[batch_.width - 2] * loss(pushed.output, best_.output);
      found.push_back(std::move(pushed));
    }
    return found;
  }

  std::vector<Decoded> from_weights(std::size_t wanted) {
    const auto& outputs = model_.record().outputs;
    const std::vector<double>& alpha = values(0);
    auto heaviest = indices(alpha.size());
    std::ranges::stable_sort(heaviest, std::greater(), [&](std::size_t i) { return alpha[i]; });
    std::vector<Decoded> found;
    for (std::size_t k = 0; k < heaviest.size() && found.size() < 2 * wanted + 8; ++k) {
      const Array& output = outputs[heaviest[k]];
      if (std::ranges::count(found, output, &Decoded::output) > 0) continue;
      const auto losses = space().losses({&output, 1}, outputs);
      found.push_back({output, std::transform_reduce(losses.begin(), losses.end(), alpha.begin(), 0.0)});
    }
    return found;
  }

  std::vector<Decoded> from_scores(double sharpness) {
    constexpr std::size_t kMostDenied = 64;
    constexpr double kDenial = 1e3;
    constexpr std::size_t kMostSteps = 4;
    std::vector<Decoded> found;
    const auto search = [&](Mode mode, std::span<const double> shared, const auto& change) {
      Array output =
          std::move(sdk::search(space(), query(change), shared, mode, {&best_.output, 1})[0].output);
      const double objective = score(output);
      found.push_back({std::move(output), objective});
    };
    const auto finds_rival = [&](double factor) {
      const auto scale = [&](std::size_t, std::span<double> scores) {
        for (double& own : scores) own *= factor * sharpness;
      };
      std::vector<double> shared = model_.record().shared;
      scale(kShared, shared);
      search(Mode::margin, shared, scale);
      return !(found.back().output == best_.output);
    };
    for (const double factor : {0.1, 0.2, 0.4, 0.7, 1.0, 1.5, 2.5, 5.0, 10.0, 30.0}) finds_rival(factor);
    // The last rival to remain is the nearest for its loss. A rival gives way once the factor is its loss
    // over its gap, so the search goes on from there.
    const double top = score(best_.output);
    for (std::size_t step = 0; step < kMostSteps; ++step) {
      double factor = 0;
      for (const Decoded& rival : found) {
        if (rival.objective < top)
          factor = std::max(factor, loss(rival.output, best_.output) / (top - rival.objective));
      }
      if (factor == 0 || !finds_rival(1.0001 * factor / sharpness)) break;
    }
    auto terms = sdk::joint_terms(space(), input(), best_.output);
    std::erase_if(terms, [](const Term& term) { return term.part == kShared; });
    for (const Term& term : pick(terms, Random(0).subset(terms.size(), kMostDenied))) {
      search(Mode::plain, model_.record().shared, [&](std::size_t part, std::span<double> scores) {
        if (part == term.part) scores[term.column] -= kDenial / sharpness * term.value;
      });
    }
    return found;
  }

 private:
  const Space& space() const { return model_.space(); }
  CellsView input() const { return batch_.inputs.empty() ? CellsView() : batch_.inputs[index_]; }
  double loss(const Array& z, const Array& y) const { return space().losses({&z, 1}, {&y, 1})[0]; }

  void fetch(std::span<const std::size_t> parts) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::all_of(parts, [&](std::size_t part) { return pulled_.contains(part); })) return;
    Matrix<double> rows(parts.size(), batch_.width);
    batch_.pull(index_, parts, rows.span().data());
    for (std::size_t k = 0; k < parts.size(); ++k)
      pulled_.try_emplace(parts[k], rows.row(k).begin(), rows.row(k).end());
  }
  const std::vector<double>& values(std::size_t part) {
    fetch({&part, 1});
    const std::scoped_lock lock(mutex_);
    return pulled_.at(part);
  }

  // This query, after change(part, its values).
  template <class Change>
  sdk::Queries query(Change change) {
    const auto pull = [this, change](std::size_t, std::span<const std::size_t> parts, double* out) {
      fetch(parts);
      for (const std::size_t part : parts) {
        std::ranges::copy(values(part), out);
        change(part, std::span(out, batch_.width));
        out += batch_.width;
      }
    };
    return {1, batch_.width, batch_.inputs.empty() ? batch_.inputs : batch_.inputs.subspan(index_, 1), pull};
  }

  // F(z)
  double score(const Array& z) {
    double sum = 0;
    for (const Term& term : sdk::joint_terms(space(), input(), z))
      sum += term.value * (term.part == kShared ? model_.record().shared : values(term.part))[term.column];
    return sum;
  }

  const Model& model_;
  const sdk::Queries& batch_;
  std::size_t index_;
  const Decoded& best_;
  std::mutex mutex_;
  std::map<std::size_t, std::vector<double>> pulled_;
};

// Outputs count as one if their loss is that of either to itself, up to rounding.
std::vector<Decoded> distinct_after(const Space& space, const Decoded& prediction,
                                    std::vector<Decoded> others, std::size_t wanted) {
  const auto loss = [&](const Decoded& z, const Decoded& y) {
    return space.losses({&z.output, 1}, {&y.output, 1})[0];
  };
  double reach = 0;
  for (const Decoded& other : others) reach = std::max(reach, std::abs(loss(other, prediction)));
  std::vector<Decoded> kept{prediction};
  for (std::size_t k = 0; k < others.size() && kept.size() < wanted; ++k) {
    const auto same = [&](const Decoded& earlier) {
      return std::abs(loss(others[k], earlier) - loss(earlier, earlier)) <= 1e-9 * reach;
    };
    if (std::ranges::any_of(kept, same)) continue;
    others[k].verdict = Verdict::heuristic;
    kept.push_back(std::move(others[k]));
  }
  return kept;
}

// The space's own list, in which a tie or a softened verdict may have put another output first.
std::vector<Decoded> led_by(const Decoded& prediction, Decoded found, std::size_t wanted) {
  std::vector<Decoded> list = std::exchange(found.runners_up, {});
  list.insert(list.begin(), std::move(found));
  const auto own = std::ranges::find(list, prediction.output, &Decoded::output);
  if (own != list.end()) {
    std::rotate(list.begin(), own, own + 1);
  } else {
    list.insert(list.begin(), prediction);
  }
  list.resize(std::min(list.size(), wanted));
  return list;
}

}  // namespace

std::vector<std::vector<Decoded>> best_outputs(const Model& model, const Dataset& data,
                                               std::span<const Decoded> predictions, std::size_t wanted,
                                               const Monitor& monitor) {
  const Space& space = model.space();
  const ModelRecord& record = model.record();
  const double sharpness = record.estimate && record.estimate->risk ? record.estimate->risk->sharpness : 1;
  const bool folded = record.link != Link::weights && !takes_scores(record.link) && !sdk::has_parts(space);
  const Matrix<double> rows = folded ? embed(space, record.outputs) : Matrix<double>();
  const auto own = folded ? space.decode_folded(sdk::Queries::from_rows(rows.span(), rows.columns()))
                          : std::vector<Decoded>();

  std::vector<std::vector<Decoded>> lists(data.size());
  model.for_each_batch(data, sharpness, monitor, [&](std::size_t first, sdk::Queries batch) {
    batch.wanted = wanted;
    auto found = space.has_runners_up() || has_contests(record.link) ? model.decode_queries(batch)
                                                                     : std::vector<Decoded>();
    parallel_for(batch.count, [&](std::size_t i) {
      Decoded best = predictions[first + i];
      if (space.has_runners_up()) {
        lists[first + i] = led_by(best, std::move(found[i]), wanted);
        return;
      }
      if (!found.empty()) best.objective = found[i].objective;
      Explorer explorer(model, batch, i, best);
      std::vector<Decoded> others;
      if (folded) others = explorer.from_fold(rows, own);
      if (record.link == Link::weights && !sdk::has_parts(space)) others = explorer.from_weights(wanted);
      if (record.link == Link::scores) others = explorer.from_scores(sharpness);
      std::ranges::stable_sort(others, {}, [&](const Decoded& z) {
        return record.link == Link::scores ? -z.objective : z.objective;
      });
      lists[first + i] = distinct_after(space, best, std::move(others), wanted);
    });
  });
  return lists;
}

std::vector<Array> typical_outputs(const Space& space, std::span<const Array> outputs) {
  constexpr std::size_t kCrowd = 5;  // examples behind each
  constexpr std::size_t kMostOutputs = 48;
  constexpr std::size_t kMostNumbers = 1 << 15;
  const auto has_gaps = [](const Array& output) {
    return std::ranges::any_of(output, [](double x) { return std::isnan(x); });
  };
  const auto bytes_of = [&](std::size_t i) {
    return std::string_view(reinterpret_cast<const char*>(outputs[i].data()),
                            outputs[i].size() * sizeof(double));
  };
  Random random(0);
  auto sample = random.subset(outputs.size(), 5000);
  random.shuffle(sample);
  std::erase_if(sample, [&](std::size_t i) { return has_gaps(outputs[i]); });
  std::map<std::string_view, std::size_t> counts;
  auto common = sample;
  std::erase_if(common, [&](std::size_t i) { return ++counts[bytes_of(i)] != kCrowd; });
  std::ranges::stable_sort(common, std::greater(), [&](std::size_t i) { return counts[bytes_of(i)]; });

  std::vector<Array> kept;
  const std::size_t most = std::min(kMostOutputs, kMostNumbers / (outputs.front().size() + 1) + 1);
  for (std::size_t k = 0; k < std::min(common.size(), most); ++k) kept.push_back(outputs[common[k]]);
  const std::size_t crowds =
      space.has_runners_up() ? 0 : std::min(most - kept.size(), sample.size() / kCrowd);
  Matrix<double> means(crowds, layout_of(space).folded_width());
  for (std::size_t k = 0; k < crowds; ++k) {
    const Matrix<double> rows = embed(space, pick(outputs, std::span(sample).subspan(k * kCrowd, kCrowd)));
    as_row(means.row(k)) = as_matrix(rows).colwise().mean();
  }
  for (Decoded& mean : space.decode_folded(sdk::Queries::from_rows(means.span(), means.columns())))
    kept.push_back(std::move(mean.output));
  return kept;
}

}  // namespace bary
