// The routes of `bary serve`, and who may use them. docs/serving.md describes both.
#pragma once

#include "http.hpp"
#include "live_model.hpp"
#include "metrics.hpp"

namespace bary::server {

// For the answerer of a model in service.
inline constexpr io::RecordLimits kRecordLimits{
    .text_bytes = 1 << 20, .tokens = 500, .rows = 10'000, .samples = 40'000'000};
// For its monitor: whether the request on this thread has had its time.
bool is_out_of_time();

struct Access {
  bool is_loopback = true;  // so that a request must name this machine
  std::string token{};      // empty if none is needed
};

class Service final : public Handler {
 public:
  Service(const LiveModel& model, Access access, Monitor monitor)
      : model_(model), access_(std::move(access)), monitor_(std::move(monitor)) {}

  std::optional<Response> screen(const Request& head) override;
  Response work(const Request& request) override;
  void count(const Request& request, unsigned status) override;

 private:
  std::optional<Response> refuse_strangers(const Request& head) const;
  bool has_token(const Request& head) const;

  const LiveModel& model_;
  Access access_;
  Monitor monitor_;
  Counters metrics_;
};

}  // namespace bary::server
