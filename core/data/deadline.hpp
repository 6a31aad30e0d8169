// The time by which work should end. By default there is none.
#pragma once

#include <chrono>
#include <limits>

namespace bary {

class Deadline {
 public:
  Deadline() = default;
  // From now.
  explicit Deadline(double seconds) : end_(now() + seconds) {}

  double seconds_left() const { return end_ - now(); }
  bool has_passed() const { return seconds_left() <= 0; }

 private:
  static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  double end_ = std::numeric_limits<double>::infinity();
};

}  // namespace bary
