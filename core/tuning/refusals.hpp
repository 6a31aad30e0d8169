// A candidate that cannot be fitted is passed over.
#pragma once

#include <optional>

#include <bary/data/matrix.hpp>

namespace bary {

// The optional that `work` gives; nothing if the space or the learner refuses it, or the memory does.
template <class Work>
auto unless_refused(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const InputError&) {
  } catch (const UsageError&) {
  } catch (const MemoryError&) {
  }
  return std::nullopt;
}

}  // namespace bary
