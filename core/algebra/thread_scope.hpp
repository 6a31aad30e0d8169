// A budget of threads for one call, on a thread whose own budget is the host's to set.
#pragma once

#include <bary/algebra/machine.hpp>

namespace bary {

class ThreadScope {
 public:
  explicit ThreadScope(std::size_t count) : count_(count) {
    if (count_ != before_) use_threads(count_);
  }
  ThreadScope(const ThreadScope&) = delete;
  ~ThreadScope() {
    if (count_ != before_) use_threads(before_);
  }

 private:
  std::size_t count_;
  std::size_t before_ = threads_in_use();
};

}  // namespace bary
