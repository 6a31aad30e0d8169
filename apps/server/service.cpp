#include "service.hpp"

#include <bary/algebra/machine.hpp>
#include <bary/answer/request.hpp>

#include "page.hpp"

namespace bary::server {
namespace {

constexpr RequestLimits kRequestLimits{
    .records = 10'000, .values = 1'000'000, .reply_bytes = 64 << 20, .top = 100, .explains = false};
constexpr std::chrono::seconds kMostTime(60);

thread_local Clock::time_point deadline = Clock::time_point::max();

struct Route {
  std::string_view path;
  std::string_view method;
  bool is_open;  // it shows nothing of the model, so it needs no token
};
constexpr std::array<Route, 5> kRoutes{{{"/predict", "POST", false},
                                        {"/model", "GET", false},
                                        {"/metrics", "GET", false},
                                        {"/health", "GET", true},
                                        {"/", "GET", true}}};

const Route* route_of(const Request& request) {
  const auto* found = std::ranges::find(kRoutes, request.path, &Route::path);
  return found == kRoutes.end() ? nullptr : found;
}

Response with_header(Response response, std::string name, std::string_view value) {
  response.headers.emplace_back(std::move(name), value);
  return response;
}

Response page() {
  constexpr std::string_view kPolicy =
      "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
      "connect-src 'self'; form-action 'none'; frame-ancestors 'none'";
  return with_header({200, kPage, "text/html; charset=utf-8"}, "Content-Security-Policy", kPolicy);
}

}  // namespace

bool is_out_of_time() { return Clock::now() > deadline; }

// A web page can reach loopback through the user's browser: by a name of its own that it points there, or by
// a plain cross-site request. It has no token to send.
std::optional<Response> Service::refuse_strangers(const Request& head) const {
  if (access_.is_loopback && !names_loopback(head.host))
    return refusal(403, "the Host header must be localhost or a loopback address");
  const bool is_foreign = !head.origin.empty() && !head.origin.ends_with("://" + head.host);
  if (is_foreign && access_.token.empty())
    return refusal(403, "a page of another origin may not use this server");
  return std::nullopt;
}

// The time that this takes tells nothing of how much of the token was right.
bool Service::has_token(const Request& head) const {
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view header = head.authorization;
  if (lower_case(header.substr(0, kScheme.size())) != kScheme) return false;
  const std::string_view given = trim(header.substr(kScheme.size()));
  std::size_t difference = given.size() ^ access_.token.size();
  for (std::size_t k = 0; k < given.size(); ++k)
    difference |= static_cast<unsigned char>(given[k] ^ access_.token[k % access_.token.size()]);
  return difference == 0;
}

std::optional<Response> Service::screen(const Request& head) {
  if (auto refused = refuse_strangers(head)) return refused;
  const Route* route = route_of(head);
  if (route == nullptr) return refusal(404, "there are /predict, /model, /health, /metrics and /");
  if (!route->is_open && !access_.token.empty() && !has_token(head)) {
    return with_header(refusal(401, "this server needs its token, in the header Authorization: Bearer TOKEN"),
                       "WWW-Authenticate", "Bearer");
  }
  if (head.method != route->method)
    return with_header(refusal(405, concat(route->path, " takes ", route->method)), "Allow", route->method);

  if (head.path == "/") return page();
  if (head.path == "/health") return Response{200, R"({"status":"ok"})"};
  if (head.path == "/model") return Response{200, model_.current()->description};
  if (head.path == "/metrics") {
    const auto [taken, refused] = model_.reloads();
    return Response{200, metrics_.text(taken, refused), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (!head.query.empty())
    return refusal(400, "/predict takes its questions in the body, beside \"instances\"");
  return std::nullopt;
}

Response Service::work(const Request& request) {
  if (threads_in_use() != 1) use_threads(1);  // the requests are what runs side by side
  deadline = request.arrived + kMostTime;
  try {
    const std::shared_ptr<const Edition> edition = model_.current();
    Reply reply = answer_request(edition->answerer.value(), request.body, kRequestLimits);
    metrics_.count_records(reply.records, reply.errors);
    return {200, std::move(reply.json)};
  } catch (const LimitError& fault) {
    return refusal(413, fault.what());
  } catch (const InputError& fault) {
    return refusal(400, fault.what());
  } catch (const UsageError& fault) {
    return refusal(400, fault.what());
  } catch (const Cancelled&) {
    return refusal(
        503, concat("the request took longer than the limit, ", kMostTime.count(), " s; send fewer records"));
  } catch (const std::exception& fault) {
    monitor_.warn(concat("a request failed: ", fault.what()));  // which may name a file of this machine
    return refusal(500, "the model failed; the server's log says why");
  }
}

void Service::count(const Request& request, unsigned status) {
  const Route* route = route_of(request);
  metrics_.count_response(route != nullptr ? route->path : "other", status);
  if (request.path == "/predict" && status == 200)
    metrics_.count_prediction(std::chrono::duration<double>(Clock::now() - request.arrived).count());
}

}  // namespace bary::server
