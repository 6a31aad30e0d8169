#include "console.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <mutex>

#include <fmt/core.h>
#include <unistd.h>

#include "printable.hpp"

namespace bary::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

std::string spell_duration(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::max(seconds, 1.0));
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

// On a terminal, the last line of standard error, rewritten in place. In a log, a line now and then.
class StatusLine {
 public:
  void say(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    show("");
    std::fputs((printable(line) + "\n").c_str(), stderr);
  }

  void progress(std::string_view task, double share) {
    const std::scoped_lock lock(mutex_);
    if (task != task_) {
      task_ = task;
      began_ = Clock::now();
    }
    const double elapsed = seconds_since(began_);
    if (share >= 1) {
      show("");
      task_.clear();
      return;
    }
    if (!is_due()) return;
    const bool telling = share > 0.02 && elapsed > 0.2;
    const std::string text =
        fmt::format("{} {:3.0f}%{}", printable_cell(task), 100 * share,
                    telling ? ", about " + spell_duration(elapsed * (1 - share) / share) + " left" : "");
    if (terminal_) {
      show(text);
    } else {
      std::fputs((text + "\n").c_str(), stderr);
    }
    drawn_ = Clock::now();
  }

 private:
  // The lines of a log grow rarer, from every five seconds to every minute.
  bool is_due() const {
    const double running = seconds_since(launched_);
    if (terminal_) return running > 0.5 && (!shown_ || seconds_since(drawn_) > 0.1);
    return seconds_since(drawn_) > std::clamp(running / 5, 5.0, 60.0);
  }

  void show(const std::string& text) {
    if (shown_ || !text.empty()) std::fputs(("\r\033[K" + text).c_str(), stderr);
    shown_ = !text.empty();
  }

  std::mutex mutex_;
  std::string task_;
  Clock::time_point launched_ = Clock::now();
  Clock::time_point began_;
  Clock::time_point drawn_ = launched_;
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
};

StatusLine& status_line() {
  static StatusLine line;
  return line;
}

}  // namespace

Monitor console_monitor(bool quiet) {
  Monitor monitor;
  StatusLine& line = status_line();
  monitor.on_message = [&line, quiet](Level level, const std::string& message) {
    if (level == Level::warning || !quiet) line.say((level == Level::warning ? "warning: " : "") + message);
  };
  if (!quiet) {
    monitor.on_progress = [&line](std::string_view task, double share) { line.progress(task, share); };
  }
  return monitor;
}

void print(std::string_view text) {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  const std::string shown = terminal ? printable(text) : "";
  if (terminal) text = shown;
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

void print_error(std::string_view message) { status_line().say(fmt::format("bary: {}", message)); }

}  // namespace bary::cli
