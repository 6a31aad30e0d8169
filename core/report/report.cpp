#include <bary/report/page.hpp>
#include <bary/report/report.hpp>
#include <bary/report/verdicts.hpp>

namespace bary {

Report::Report(const Model& model, ReportOptions options, const Monitor& monitor)
    : options_(std::move(options)),
      findings_(std::make_shared<page::Findings>(model, options_.scoring.balance)),
      card_(model, options_.scoring, monitor, std::bind_front(&page::Findings::add, findings_)) {}

std::string Report::conclusion() const {
  return page::Verdicts(*findings_, scores(), options_.baseline).conclusion();
}

std::string Report::page() const { return page::write(*findings_, scores(), options_); }

}  // namespace bary
