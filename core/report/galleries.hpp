// The typical, the worst and the best predictions, each beside its truth.
#pragma once

#include <bary/report/findings.hpp>

namespace bary::page {

std::string galleries(const Findings& findings);

}  // namespace bary::page
