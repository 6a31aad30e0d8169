// An HTTP/1.1 server whose memory is bounded, on Boost.Beast. It knows nothing of models.
//
// One thread reads and writes every connection, so a slow client holds no worker, and a probe of health is
// answered however busy the workers are.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace bary::server {

using Clock = std::chrono::steady_clock;

struct Request {
  std::string method{};  // HEAD comes as GET
  std::string path{};
  std::string query{};
  std::string host{};
  std::string origin{};
  std::string authorization{};
  std::string body{};
  Clock::time_point arrived{};
};

struct Response {
  unsigned status = 200;
  std::string body{};
  std::string content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers{};
};

// With the body {"error": message}.
Response refusal(unsigned status, std::string_view message);

class Handler {
 public:
  virtual ~Handler() = default;

  // Sees each request before its body, and must be quick. Without a response, the body is read for `work`.
  virtual std::optional<Response> screen(const Request& head) = 0;
  // On a worker.
  virtual Response work(const Request& request) = 0;
  // Of every response, also of those that the server gives itself.
  virtual void count(const Request& request, unsigned status) = 0;
};

struct HttpLimits {
  std::size_t workers = 1;
  Clock::duration timeout = std::chrono::seconds(10);  // for each of a head, a body and a response
  std::size_t head_bytes = 16 << 10;                   // beyond it, 431
  std::size_t body_bytes = 16 << 20;                   // 413
  // Beyond any of these, 503.
  std::size_t connections = 1000;
  std::size_t waiting = 256;           // requests, for a worker
  std::size_t held_bytes = 256 << 20;  // of all the bodies and responses
};

class HttpServer {
 public:
  // Binds the address, without taking connections yet. Throws Error if it cannot.
  HttpServer(const std::string& host, unsigned short port, const HttpLimits& limits);
  HttpServer(const HttpServer&) = delete;
  ~HttpServer();

  bool is_loopback() const;
  // Returns its URL. From here on, connections wait for `run`, and so do SIGTERM and SIGINT.
  std::string listen();
  // Until one of those signals, and then until the requests that have begun are answered. A second signal
  // ends the process.
  void run(Handler& handler);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

// Whether the value of a Host header, with any port, can only mean this machine.
bool names_loopback(std::string_view host);

}  // namespace bary::server
