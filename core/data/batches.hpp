#pragma once

#include <algorithm>
#include <iterator>

#include <bary/data/dataset.hpp>
#include <bary/sdk/random.hpp>

namespace bary {

// Joins the vectors that `work` makes of each run of at most `most` examples.
template <class Work>
auto in_batches(const Dataset& data, std::size_t most, const Work& work) {
  if (data.size() <= most) return work(data);
  decltype(work(data)) joined;
  for (std::size_t first = 0; first < data.size(); first += most) {
    const Dataset batch = data.select(indices(std::min(most, data.size() - first), first));
    std::ranges::move(work(batch), std::back_inserter(joined));
  }
  return joined;
}

}  // namespace bary
