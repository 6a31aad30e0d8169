// Lays out the report: the conclusion, the baselines, the columns, what suits the space, cases, and settings.
#pragma once

#include <bary/report/findings.hpp>
#include <bary/report/report.hpp>

namespace bary::page {

std::string write(const Findings& findings, const Scores& scores, const ReportOptions& options);

}  // namespace bary::page
