#include "metrics.hpp"

#include <algorithm>

#include <bary/algebra/machine.hpp>
#include <bary/sdk/text.hpp>

namespace bary::server {

void Counters::count_response(std::string_view route, unsigned status) {
  const std::scoped_lock lock(mutex_);
  ++responses_[{route, status}];
}

void Counters::count_prediction(double seconds) {
  const std::scoped_lock lock(mutex_);
  ++durations_.at(std::ranges::lower_bound(kBuckets, seconds) - kBuckets.begin());
  seconds_ += seconds;
}

void Counters::count_records(std::size_t records, std::size_t errors) {
  const std::scoped_lock lock(mutex_);
  records_ += records;
  errors_ += errors;
}

std::string Counters::text(std::size_t models_taken, std::size_t models_refused) const {
  std::string lines;
  std::string_view family;
  const auto begin = [&](std::string_view name, std::string_view type, std::string_view help) {
    family = name;
    lines += concat("# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n");
  };
  const auto sample = [&](std::string_view ending, double value) {
    lines += concat(family, ending, " ", spell(value), "\n");
  };

  const std::scoped_lock lock(mutex_);
  begin("bary_requests_total", "counter", "Responses, by path and status.");
  for (const auto& [key, count] : responses_)
    sample(concat("{path=\"", key.first, "\",status=\"", key.second, "\"}"), count);
  begin("bary_records_total", "counter", "Records that got an answer or an error.");
  sample("", records_);
  begin("bary_record_errors_total", "counter", "Records that got an error.");
  sample("", errors_);
  begin("bary_request_duration_seconds", "histogram",
        "From the head of a request to /predict until its reply is ready.");
  std::size_t so_far = 0;
  for (std::size_t k = 0; k < durations_.size(); ++k) {
    so_far += durations_[k];
    sample(concat("_bucket{le=\"", k < kBuckets.size() ? spell(kBuckets[k], 6) : "+Inf", "\"}"), so_far);
  }
  sample("_sum", seconds_);
  sample("_count", so_far);
  begin("bary_model_reloads_total", "counter", "Changes of the model's file, by what became of them.");
  sample("{result=\"taken\"}", models_taken);
  sample("{result=\"refused\"}", models_refused);
  begin("process_resident_memory_bytes", "gauge", "Resident memory.");
  sample("", resident_memory());
  return lines;
}

}  // namespace bary::server
