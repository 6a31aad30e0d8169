// Tells the bad items of a batch from the good, at little cost while there are none.
#pragma once

#include <bary/sdk/error.hpp>

namespace bary::io {

// Tries make(first, count) on all the items, or else on their halves. In the order of the items, it calls
// take(what was made) for each run that succeeds, and fail(item, its error) for each other item.
template <class Make, class Take, class Fail>
void isolate_faults(std::size_t first, std::size_t count, const Make& make, const Take& take,
                    const Fail& fail) {
  if (count == 0) return;
  std::optional<decltype(make(first, count))> made;
  try {
    made = make(first, count);
  } catch (const UsageError&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& fault) {  // also a missing picture, or a decoder that an extreme number breaks
    if (count == 1) return fail(first, fault);
  }
  if (made) return take(*made);
  isolate_faults(first, count / 2, make, take, fail);
  isolate_faults(first + count / 2, count - count / 2, make, take, fail);
}

}  // namespace bary::io
