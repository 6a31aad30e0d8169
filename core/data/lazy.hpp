// A value that is made at its first use, once, by whichever thread comes first.
#pragma once

#include <memory>
#include <mutex>

namespace bary {

template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(Make make) const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = std::make_unique<const T>(make());
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const T> value_;
};

}  // namespace bary
