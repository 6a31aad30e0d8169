// The processes that fit one model together, each on rows of its own. By default there is only this one.
// All of them make the same calls in the same order.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace bary {

struct Team {
  std::size_t rank = 0;
  std::size_t size = 1;
  // Each number becomes its sum over the processes.
  std::function<void(std::span<double>)> sum = [](std::span<double> /*numbers*/) {};
  // The bytes of each process, by rank.
  std::function<std::vector<std::string>(std::string)> gather = [](std::string own) {
    return std::vector{std::move(own)};
  };

  bool leads() const { return rank == 0; }

  // Everyone takes the leader's numbers. Processors round differently, and what is summed must not.
  void share(std::span<double> numbers) const {
    if (!leads()) std::fill(numbers.begin(), numbers.end(), 0);
    sum(numbers);
  }
  // The least of the processes' counts.
  std::size_t least(std::size_t count) const {
    for (const std::string& other : gather(std::to_string(count)))
      count = std::min<std::size_t>(count, std::stoull(other));
    return count;
  }
  // The leader's answer.
  bool agree(bool answer) const {
    double number = answer ? 1 : 0;
    share({&number, 1});
    return number != 0;
  }
};

}  // namespace bary
