#include "shortlists.hpp"

#include <bary/io/attachment.hpp>

#include "answers.hpp"

namespace bary::cli {
namespace {

io::CandidateTable candidates_of(const Context& context, const Model& model) {
  const Arguments& arguments = context.arguments;
  refuse_beside(arguments, "candidates",
                {"probabilities", "risk", "abstain", "coverage", "explain", "spans", "draw", "report",
                 "baseline", "balance"});
  Retriever::require_suits(model);
  if (arguments.text("candidates") == "-" && arguments.operands().front() == "-")
    throw UsageError("the queries and the candidates cannot both be standard input");
  io::ReadOptions options = io::options_for(model.space(), context.read_options());
  options.match = context.matched_columns().second;
  return io::read_candidates(arguments.text("candidates"), io::schema_of(model), options, context.monitor);
}

}  // namespace

OptionGroup candidate_options() {
  return {"Candidates",
          {{"candidates", "FILE", "choose among these outputs; the file's other columns are copied"},
           {"match", "COL[=COL]",
            "the column that ties a query to its candidates, and theirs if it has another name"}}};
}

Shortlists::Shortlists(const Context& context, const Model& model)
    : Shortlists(context, model, candidates_of(context, model)) {}

Shortlists::Shortlists(const Context& context, const Model& model, io::CandidateTable table)
    : context_(context),
      top_(listed_count(context.arguments, "top")),
      target_count_(table.candidates.targets.front().size()),
      key_columns_(table.candidates.keys.empty() ? 0 : 1),
      other_names_(std::move(table.other_names)),
      others_(std::move(table.others)),
      retriever_(model, std::move(table.candidates), context.monitor) {}

std::vector<std::string> Shortlists::names_beside(const std::vector<std::string>& kept) const {
  std::vector<std::string> names;
  for (const std::string& name : other_names_)
    names.push_back(std::ranges::count(kept, name) > 0 ? "candidate_" + name : name);
  for (std::size_t k = 1; k <= top_; ++k) {
    names.insert(names.end(), {concat("top", k), concat("score", k)});
    for (const std::string& name : std::span(other_names_).subspan(key_columns_))
      names.push_back(concat("top", k, "_", name));
  }
  return names;
}

Cells Shortlists::row_of(const Shortlist& best, std::string_view key) const {
  Cells row;
  const auto add_others = [&](std::size_t place) {
    for (std::size_t j = key_columns_; j < other_names_.size(); ++j)
      row.add(place < best.size() ? others_[best[place].candidate].text(j) : "", kNaN);
  };
  if (key_columns_ > 0) row.add(key, kNaN);
  add_others(0);
  for (std::size_t k = 0; k < top_; ++k) {
    const bool is_listed = k < best.size();
    row.add(is_listed ? join(io::texts_of(retriever_.candidates().targets[best[k].candidate]), " ") : "",
            kNaN);
    row.add(is_listed ? spell(best[k].score) : "", kNaN);
    add_others(k);
  }
  return row;
}

std::string Shortlists::format(io::Examples queries) {
  const auto lists = retriever_.best(queries.data, queries.keys, std::max<std::size_t>(top_, 1));
  // The key is there already.
  std::vector<std::size_t> kept = indices(queries.kept_names.size());
  std::erase_if(kept,
                [&](std::size_t j) { return key_columns_ > 0 && queries.kept_names[j] == other_names_[0]; });
  const std::vector<std::string> kept_names = pick(queries.kept_names, kept);

  std::vector<Cells> answers;
  std::vector<Cells> rests;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    answers.push_back(lists[i].empty() ? Cells(Array::filled({1, target_count_}, kNaN))
                                       : retriever_.candidates().targets[lists[i][0].candidate]);
    Cells& rest = rests.emplace_back(row_of(lists[i], queries.keys.empty() ? "" : queries.keys[i]));
    for (const std::size_t j : kept) rest.add(queries.kept[i].text(j), kNaN);
    unanswered_ += lists[i].empty() ? 1 : 0;
  }
  queries_ += lists.size();
  queries.kept = std::move(rests);
  queries.kept_names = names_beside(kept_names);
  std::ranges::copy(kept_names, std::back_inserter(queries.kept_names));
  return io::format_predictions(queries, answers, context_.formulas());
}

void Shortlists::finish() const {
  if (unanswered_ == 0) return;
  const std::string count =
      concat(unanswered_, " of ", queries_, " queries had no candidates, and got an empty answer");
  if (unanswered_ < queries_) return context_.monitor.note(count);
  context_.monitor.warn(count + "; do the two columns of --match spell their keys alike?");
}

}  // namespace bary::cli
