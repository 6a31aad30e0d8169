#include <bary/sdk/labels.hpp>
#include <bary/select/retrieval_card.hpp>

namespace bary {
namespace {

// One file may have the numbers in single precision. Whole numbers are often codes, and must be equal.
bool is_same_number(double a, double b) {
  constexpr double kSinglePrecision = 1e-6;
  if (a == b || (std::isnan(a) && std::isnan(b))) return true;
  const bool are_whole = a == std::floor(a) && b == std::floor(b);
  return !are_whole && std::abs(a - b) <= kSinglePrecision * std::max(std::abs(a), std::abs(b));
}

// Those of its text, in any order, and its whole numbers.
std::vector<std::string> words_of(CellsView target) {
  std::vector<std::string> words;
  for (std::size_t j = 0; j < target.size(); ++j) {
    if (target.size() > 1 && !std::isnan(target.numbers()[j])) continue;
    const std::string text = target.text(j);
    for (const std::string_view word : split(text, "|;,[]{}'\" ")) {
      const double number = parse_number(word);
      if (std::isnan(number) || number == std::floor(number)) words.push_back(sdk::canonical_label(word));
    }
  }
  std::ranges::sort(words);
  return words;
}

// A space may read all the labels that it never saw as one, so their words must agree too.
bool is_same_output(const Array& a, CellsView spelled_a, const Array& b, CellsView spelled_b) {
  return a.shape() == b.shape() && std::ranges::equal(a, b, is_same_number) &&
         words_of(spelled_a) == words_of(spelled_b);
}

bool is_tied(double a, double b) {
  constexpr double kRounding = 1e-12;
  return a == b || std::abs(a - b) <= kRounding * std::min(std::abs(a), std::abs(b));
}

}  // namespace

RetrievalCard::RetrievalCard(const Retriever& retriever, std::size_t top)
    : retriever_(retriever), within_{{1, 0}, {5, 0}, {10, 0}, {top, 0}} {}

void RetrievalCard::add(const Dataset& queries, std::span<const std::string> keys) {
  const Space& space = retriever_.space();
  const std::vector<Array> truths = read_outputs(space, queries);
  std::vector<Standing> standings(truths.size());
  retriever_.rank(queries, keys, [&](std::size_t i, const Shortlist& ranked) {
    standings[i] = standing_of(ranked, truths[i], queries.targets[i]);
  });
  for (std::size_t i = 0; i < standings.size(); ++i) {
    const double weight = weight_of(queries.weights, i);
    if (weight == 0) continue;
    ++examples_;
    mass_ += weight;
    if (standings[i].candidates == 0) {
      ++without_candidates_;
      continue;
    }
    answered_ += weight;
    loss_ += weight * space.losses({&retriever_.output(standings[i].winner), 1}, {&truths[i], 1})[0];
    count(standings[i], weight);
  }
}

RetrievalCard::Standing RetrievalCard::standing_of(const Shortlist& ranked, const Array& truth,
                                                   CellsView target) const {
  if (ranked.empty()) return {};
  const auto is_true = [&](const ScoredCandidate& one) {
    return is_same_output(retriever_.output(one.candidate), retriever_.candidates().targets[one.candidate],
                          truth, target);
  };
  Standing standing{.candidates = ranked.size(), .winner = ranked.front().candidate};
  const auto best = std::ranges::find_if(ranked, is_true);
  if (best == ranked.end()) return standing;
  for (auto one = ranked.begin(); one != ranked.end(); ++one) {
    if (is_tied(one->score, best->score)) {
      ++standing.tied;
      standing.tied_truths += is_true(*one) ? 1 : 0;
    } else if (one < best) {
      ++standing.ahead;
    }
  }
  return standing;
}

// Of m tied candidates in random order, t are true. If the first j are false, the next is true with the
// probability t / (m − j).
void RetrievalCard::count(const Standing& standing, double weight) {
  if (standing.tied_truths == 0) return;
  listed_ += weight;
  double none_yet = weight;
  for (std::size_t j = 0; j + standing.tied_truths <= standing.tied; ++j) {
    const double here =
        none_yet * static_cast<double>(standing.tied_truths) / static_cast<double>(standing.tied - j);
    none_yet -= here;
    const std::size_t rank = standing.ahead + j + 1;
    reciprocal_ranks_ += here / static_cast<double>(rank);
    for (auto& [k, sum] : within_) sum += rank <= k ? here : 0;
  }
}

Evaluation RetrievalCard::finish() const {
  if (answered_ == 0)
    throw InputError("no query has a candidate; do the two columns of --match spell their keys alike?");
  Evaluation evaluation{examples_, loss_ / answered_, {}};
  Metrics& figures = evaluation.metrics;
  for (const auto& [k, sum] : within_) figures.emplace_back(concat("top", k, "_accuracy"), sum / mass_);
  figures.emplace_back("mrr", reciprocal_ranks_ / mass_);
  figures.emplace_back("truth_listed", listed_ / mass_);
  figures.emplace_back("without_candidates", without_candidates_);
  return evaluation;
}

}  // namespace bary
