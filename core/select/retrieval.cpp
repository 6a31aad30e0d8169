#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/sdk/probing.hpp>
#include <bary/select/retrieval.hpp>

namespace bary {

void Retriever::require_suits(const Model& model) {
  const Space& space = model.space();
  if (space.traits().form == Form::table && !sdk::has_parts(space)) return;
  throw UsageError(
      concat("--candidates needs outputs that stand by themselves, as the targets of a table do; "
             "those of this model of '",
             space.name(), "' depend on their input, so use --top"));
}

Retriever::Retriever(const Model& model, Candidates candidates, Monitor monitor)
    : model_(model),
      space_(model.space().muted().restored(model.space().save())),
      candidates_(std::move(candidates)),
      monitor_(std::move(monitor)) {
  require_suits(model);
  const std::size_t count = candidates_.targets.size();
  if (!candidates_.keys.empty() && candidates_.keys.size() != count)
    throw InputError(concat(count, " candidates have ", candidates_.keys.size(), " keys"));
  const Dataset places{.locate = [this](std::size_t k) { return candidates_.where(k); }};
  std::vector<Array> outputs = places.blame([&] { return space_.read({}, candidates_.targets); });
  for (std::size_t k = 0; k < count; ++k) {
    List& list = lists_[candidates_.keys.empty() ? "" : candidates_.keys[k]];
    list.members.push_back(k);
    list.outputs.push_back(std::move(outputs[k]));
  }
}

const Array& Retriever::output(std::size_t candidate) const {
  const List& list = lists_.at(candidates_.keys.empty() ? "" : candidates_.keys[candidate]);
  return list.outputs[std::ranges::lower_bound(list.members, candidate) - list.members.begin()];
}

std::vector<Shortlist> Retriever::best(const Dataset& queries, std::span<const std::string> keys,
                                       std::size_t wanted) const {
  std::vector<Shortlist> lists(queries.size());
  rank(queries, keys, [&](std::size_t query, const Shortlist& all) {
    lists[query].assign(all.begin(), all.begin() + std::min(wanted, all.size()));
  });
  return lists;
}

void Retriever::rank(const Dataset& queries, std::span<const std::string> keys, const Visit& visit) const {
  if (keys.size() != (candidates_.keys.empty() ? 0 : queries.size())) {
    throw UsageError(candidates_.keys.empty()
                         ? "the queries have keys, and the candidates have none"
                         : concat(queries.size(), " queries have ", keys.size(), " keys"));
  }
  const ModelRecord& record = model_.record();
  const double sharpness = record.estimate && record.estimate->risk ? record.estimate->risk->sharpness : 1;
  const double sign = takes_scores(record.link) ? -1 : 1;
  model_.for_each_batch(queries, sharpness, monitor_, [&](std::size_t first, const sdk::Queries& batch) {
    const std::vector<Task> tasks = tasks_of(keys, first, batch.count);
    parallel_for(tasks.size(), [&](std::size_t t) {
      constexpr std::size_t kOnlyPart = 0;
      const auto& [list, own] = tasks[t];
      Matrix<double> values(own.size(), batch.width);
      for (std::size_t q = 0; q < own.size(); ++q) batch.pull(own[q], {&kOnlyPart, 1}, values.row(q).data());
      const Dataset places{.locate = [this, &members = list->members](std::size_t k) {
        return candidates_.where(members[k]);
      }};
      const Matrix<double> scores = places.blame([&] { return scores_of(values, tasks[t].list->outputs); });
      for (std::size_t q = 0; q < own.size(); ++q) {
        Shortlist ranked(list->members.size());
        for (std::size_t k = 0; k < ranked.size(); ++k) ranked[k] = {list->members[k], scores(q, k)};
        std::ranges::stable_sort(ranked, {}, [sign](const ScoredCandidate& one) { return sign * one.score; });
        visit(first + own[q], ranked);
      }
    });
  });
}

// The queries of a task share the work on each candidate, and their scores take a few megabytes.
std::vector<Retriever::Task> Retriever::tasks_of(std::span<const std::string> keys, std::size_t first,
                                                 std::size_t count) const {
  constexpr std::size_t kMostQueries = 64;
  constexpr std::size_t kMostScores = 1 << 22;
  std::vector<Task> tasks;
  std::unordered_map<const List*, std::size_t> open;
  for (std::size_t i = 0; i < count; ++i) {
    const auto found = lists_.find(keys.empty() ? "" : keys[first + i]);
    const List* list = found != lists_.end() ? &found->second : &none_;
    const auto [entry, is_new] = open.emplace(list, tasks.size());
    if (is_new) tasks.push_back({list});
    std::vector<std::size_t>& own = tasks[entry->second].queries;
    own.push_back(i);
    if (own.size() == kMostQueries || own.size() * list->members.size() >= kMostScores) open.erase(entry);
  }
  return tasks;
}

Matrix<double> Retriever::scores_of(const Matrix<double>& values, std::span<const Array> outputs) const {
  const Link link = model_.record().link;
  if (link == Link::weights) return from_weights(values, outputs);
  if (takes_scores(link)) return from_scores(values, outputs);
  Matrix<double> objectives(values.rows(), outputs.size());
  for (std::size_t q = 0; q < values.rows() && !outputs.empty(); ++q)
    std::ranges::copy(sdk::objectives_of(space_, values.row(q), outputs), objectives.row(q).begin());
  return objectives;
}

Matrix<double> Retriever::from_weights(const Matrix<double>& alpha, std::span<const Array> outputs) const {
  Matrix<double> objectives(alpha.rows(), outputs.size());
  parallel_for(outputs.size(), [&](std::size_t k) {
    const std::vector<double> losses = space_.losses(outputs.subspan(k, 1), model_.record().outputs);
    for (std::size_t q = 0; q < alpha.rows(); ++q)
      objectives(q, k) = as_row(alpha.row(q)).dot(as_row(losses));
  });
  return objectives;
}

Matrix<double> Retriever::from_scores(const Matrix<double>& blocks, std::span<const Array> outputs) const {
  const std::vector<double>& shared = model_.record().shared;
  Matrix<double> scores(blocks.rows(), outputs.size());
  parallel_for(outputs.size(), [&](std::size_t k) {
    const std::vector<Term> terms = sdk::joint_terms(space_, {}, outputs[k]);
    for (std::size_t q = 0; q < blocks.rows(); ++q) {
      double sum = 0;
      for (const Term& term : terms)
        sum += term.value * (term.part == kShared ? shared[term.column] : blocks(q, term.column));
      scores(q, k) = sum;
    }
  });
  return scores;
}

}  // namespace bary
