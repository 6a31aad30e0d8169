// How the library talks to its host. It never prints.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <bary/sdk/error.hpp>

namespace bary {

enum class Level { note, warning };

// Each callback may be empty, and may be called from any thread.
struct Monitor {
  std::function<void(Level, const std::string& message)> on_message{};
  std::function<void(std::string_view task, double share_done)> on_progress{};
  std::function<bool()> is_cancelled{};

  void note(const std::string& message) const {
    if (on_message) on_message(Level::note, message);
  }
  void warn(const std::string& message) const {
    if (on_message) on_message(Level::warning, message);
  }
  // Both throw Cancelled if the host has asked to stop.
  void stop_if_cancelled() const {
    if (is_cancelled && is_cancelled()) throw Cancelled();
  }
  void progress(std::string_view task, double done, double total) const {
    stop_if_cancelled();
    if (on_progress) on_progress(task, total > 0 ? done / total : 1);
  }

  // For a step inside a task that reports for itself: only cancelling gets through.
  Monitor muted() const { return {.is_cancelled = is_cancelled}; }
};

}  // namespace bary
