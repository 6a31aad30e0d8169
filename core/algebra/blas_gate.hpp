// Admits callers to OpenBLAS, in the order of their coming. The library has buffers for only so many callers,
// and one number of threads for all of them, which must not change under a call.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace bary {

class BlasGate {
 public:
  // Of a call that does not read the library's number of threads.
  static constexpr int kAnyThreads = 0;

  explicit BlasGate(std::size_t most_callers) : most_callers_(most_callers) {}

  // Waits for room, and for the end of the calls that have another number of threads. begin() runs if no
  // other call has this one.
  template <class Begin>
  void enter(int threads, Begin begin) {
    std::unique_lock lock(mutex_);
    const std::size_t ticket = tickets_++;
    changed_.wait(lock, [&] {
      const bool agrees = threads == kAnyThreads || counting_ == 0 || threads == threads_;
      return ticket == admitted_ && callers_ < most_callers_ && agrees;
    });
    ++admitted_;
    ++callers_;
    if (threads != kAnyThreads) {
      if (counting_ == 0) begin();
      ++counting_;
      threads_ = threads;
    }
    changed_.notify_all();
  }

  // end() runs if no other call has this number of threads.
  template <class End>
  void leave(int threads, End end) {
    const std::scoped_lock lock(mutex_);
    --callers_;
    if (threads != kAnyThreads) {
      --counting_;
      if (counting_ == 0) end();
    }
    changed_.notify_all();
  }

 private:
  std::size_t most_callers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t tickets_ = 0;
  std::size_t admitted_ = 0;
  std::size_t callers_ = 0;
  std::size_t counting_ = 0;  // those of them that have `threads_`
  int threads_ = 0;
};

}  // namespace bary
