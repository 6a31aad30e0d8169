// Results go to standard output; notes, warnings and progress to standard error, where control codes are
// always shown as text.
#pragma once

#include <bary/data/monitor.hpp>

namespace bary::cli {

// Shows progress only on a terminal, and only for work that has taken a while. `quiet` keeps the warnings.
Monitor console_monitor(bool quiet);

// Only a terminal is shown control codes as text. Throws if the text could not be written.
void print(std::string_view text);
void print_error(std::string_view message);

}  // namespace bary::cli
