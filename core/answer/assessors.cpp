#include <bary/answer/assessors.hpp>

namespace bary {
namespace {

auto fields_of(const Questions& asked) {
  return std::tie(asked.risk, asked.coverage, asked.top, asked.explain, asked.probabilities, asked.abstain);
}

}  // namespace

std::shared_ptr<const Assessor> Assessors::find(const Questions& questions) const {
  constexpr std::size_t kMostKept = 8;
  const std::scoped_lock lock(mutex_);
  for (const auto& [asked, assessor] : kept_) {
    if (fields_of(asked) == fields_of(questions)) return assessor;
  }
  kept_.emplace_back(questions, std::make_shared<const Assessor>(model_, questions, monitor_));
  if (kept_.size() > kMostKept) kept_.pop_front();
  return kept_.back().second;
}

std::vector<Answer> Assessors::answer(const Dataset& data, const Questions& questions) const {
  std::vector<Array> outputs;
  std::vector<std::shared_ptr<const Details>> details;
  if (questions.any()) {
    const auto assessor = find(questions);
    for (Assessment& one : assessor->assess(data)) {
      const std::size_t i = outputs.size();
      const auto input =
          data.inputs.empty() ? std::span<const Cells>() : std::span(data.inputs).subspan(i, 1);
      outputs.push_back(one.prediction.output);
      details.push_back(
          std::make_shared<const Details>(details_of(std::move(one), input, *assessor, questions)));
    }
  } else {
    outputs = outputs_of(model_.decode(data, monitor_));
  }
  std::vector<Cells> predictions = data.blame([&] { return model_.space().write(data.inputs, outputs); });
  std::vector<Answer> answers(outputs.size());
  for (std::size_t i = 0; i < answers.size(); ++i)
    answers[i] = {std::move(outputs[i]), std::move(predictions[i]), details.empty() ? nullptr : details[i]};
  return answers;
}

Details Assessors::details_of(Assessment assessment, std::span<const Cells> input, const Assessor& assessor,
                              const Questions& questions) const {
  const Space& space = model_.space();
  const auto spelled = [&](std::span<const Array> outputs) {
    if (outputs.empty()) return std::vector<Cells>();
    return space.write(pick(input, std::vector<std::size_t>(outputs.size(), 0)), outputs);
  };
  Details details{
      .assessment = {}, .set = spelled(assessment.set), .top = spelled(outputs_of(assessment.top))};
  if (assessment.top.size() < questions.top && !space.has_runners_up()) details.verdict = Verdict::heuristic;
  for (const Decoded& output : assessment.top) details.verdict = weaker(details.verdict, output.verdict);
  if (questions.probabilities) {
    details.of_tokens = sdk::has_parts(space) && sdk::has_exclusive_labels(space);
    const Array& all = assessment.probabilities;
    details.probabilities =
        details.of_tokens ? assessor.confidences(assessment) : std::vector(all.begin(), all.end());
  }
  if (questions.coverage && assessment.set.empty()) details.ends = ends_of(assessment);
  details.assessment = std::move(assessment);
  return details;
}

Metrics Assessors::ends_of(const Assessment& assessment) const {
  Metrics ends{{"radius", assessment.radius}};
  std::ranges::copy(assessment.bounds, std::back_inserter(ends));
  const auto& intervals = assessment.intervals;
  for (std::size_t j = 0; j < intervals.size(); ++j) {
    const std::string prefix =
        intervals.size() == 1 ? "" : name_of_target(model_.record().target_names, j) + "_";
    ends.emplace_back(prefix + "lower", intervals[j].lower);
    ends.emplace_back(prefix + "upper", intervals[j].upper);
  }
  return ends;
}

}  // namespace bary
