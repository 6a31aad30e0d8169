// From examples to answers, with an assessor kept for each of the questions that were lately asked.
#pragma once

#include <deque>
#include <mutex>

#include <bary/answer/answerer.hpp>

namespace bary {

class Assessors {
 public:
  Assessors(const Model& model, Monitor monitor) : model_(model), monitor_(std::move(monitor)) {}

  // Throws UsageError if the model cannot answer them.
  std::shared_ptr<const Assessor> find(const Questions& questions) const;
  std::vector<Answer> answer(const Dataset& data, const Questions& questions) const;

 private:
  Details details_of(Assessment assessment, std::span<const Cells> input, const Assessor& assessor,
                     const Questions& questions) const;
  Metrics ends_of(const Assessment& assessment) const;

  const Model& model_;
  Monitor monitor_;
  mutable std::mutex mutex_;
  mutable std::deque<std::pair<Questions, std::shared_ptr<const Assessor>>> kept_;  // the oldest first
};

}  // namespace bary
