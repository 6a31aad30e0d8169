// The report of an evaluation: one HTML page that loads nothing and runs no script. It opens with a
// conclusion.
//
//     Report report(model, {.title = "fares in March"});
//     report.add(test);
//     std::ofstream("fares.html") << report.page();
//
// docs/evaluation.md says what it shows.
#pragma once

#include <bary/select/scorecard.hpp>

namespace bary {

namespace page {
class Findings;
}

struct ReportOptions {
  std::string title = "report";
  Scoring scoring{};
  std::string baseline = "the baseline";  // what Dataset::baselines are called
};

class Report {
 public:
  // The model must outlive this.
  explicit Report(const Model& model, ReportOptions options = {}, const Monitor& monitor = {});

  // As Scorecard has them.
  std::vector<Array> add(const Dataset& data) { return card_.add(data); }
  Scores scores() const { return card_.finish(); }

  // One sentence, in the task's units.
  std::string conclusion() const;
  std::string page() const;

 private:
  ReportOptions options_;
  std::shared_ptr<page::Findings> findings_;
  Scorecard card_;
};

}  // namespace bary
