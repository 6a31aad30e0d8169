// A request in JSON and its reply, as the server, the C interface and Python pass them:
//
//     {"instances": [{"tenure": 3}, {"tenure": "?!"}], "probabilities": true}
//     {"predictions": [{"churn": "Yes", "probabilities": {"No": 0.3, "Yes": 0.7}}, {"error": "…"}]}
#pragma once

#include <bary/answer/answerer.hpp>

namespace bary {

struct RequestLimits {
  std::size_t records = SIZE_MAX;
  std::size_t values = SIZE_MAX;  // of any kind, in all the request
  std::size_t reply_bytes = SIZE_MAX;
  std::size_t top = 10'000;
  bool explains = true;  // whether a reply may point to training rows
};

struct Reply {
  std::string json;
  std::size_t records = 0;
  std::size_t errors = 0;  // among them
};

// Throws LimitError, InputError or UsageError if the request as a whole is at fault.
Reply answer_request(const Answerer& answerer, std::string_view request, const RequestLimits& limits = {});

}  // namespace bary
