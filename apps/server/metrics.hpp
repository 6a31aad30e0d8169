// What the server has done, in the text format of Prometheus.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

namespace bary::server {

// Its methods may run on many threads at once.
class Counters {
 public:
  // `route` is one of the server's own, so that no client can add series.
  void count_response(std::string_view route, unsigned status);
  void count_prediction(double seconds);
  void count_records(std::size_t records, std::size_t errors);

  std::string text(std::size_t models_taken, std::size_t models_refused) const;

 private:
  static constexpr std::array kBuckets{1e-4,  2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01,
                                       0.025, 0.1,    0.25, 1.0,  2.5,    10.0};

  mutable std::mutex mutex_;
  std::map<std::pair<std::string_view, unsigned>, std::size_t> responses_;
  std::array<std::size_t, kBuckets.size() + 1> durations_{};
  double seconds_ = 0;
  std::size_t records_ = 0;
  std::size_t errors_ = 0;
};

}  // namespace bary::server
