#include "http.hpp"

#include <atomic>
#include <csignal>
#include <unordered_set>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <bary/algebra/machine.hpp>
#include <bary/io/value.hpp>

namespace bary::server {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using Fault = beast::error_code;

namespace {
class Connection;
}

// Only `held_bytes` is touched by the workers.
struct HttpServer::State {
  explicit State(const HttpLimits& limits) : limits(limits) {}

  void accept();
  void stop();

  HttpLimits limits;
  Handler* handler = nullptr;
  std::unordered_set<Connection*> connections;
  std::size_t waiting = 0;
  std::atomic<std::size_t> held_bytes = 0;
  bool is_stopping = false;

  asio::io_context loop{1};
  tcp::acceptor acceptor{loop};
  asio::signal_set signals{loop};
  asio::steady_timer pause{loop};
  asio::thread_pool workers{limits.workers};
};

namespace {

Response overloaded() {
  Response response = refusal(503, "the server is overloaded; try again");
  response.headers.emplace_back("Retry-After", "1");
  return response;
}

// read_head ─▶ screen ─▶ read_body ─▶ hand_over ─▶ respond ─▶ read_head, or linger
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(HttpServer::State& server, tcp::socket socket)
      : server_(server), limits_(server.limits), stream_(std::move(socket)), buffer_(2 * limits_.head_bytes) {
    buffer_.reserve(limits_.head_bytes);
    server_.connections.insert(this);
  }
  Connection(const Connection&) = delete;
  ~Connection() {
    hold(0);
    server_.connections.erase(this);
  }

  void read_head() {
    request_ = {};
    parser_.emplace();
    parser_->header_limit(limits_.head_bytes);
    parser_->body_limit(limits_.body_bytes);
    stream_.expires_after(limits_.timeout);
    parse_head(0);
  }

  void close_if_idle() {
    Fault ignored;
    if (parser_ && !parser_->got_some() && stream_.socket().available(ignored) == 0) stream_.close();
  }

  // For one connection too many, which may not wait for anything.
  static void turn_away(tcp::socket socket) {
    const std::string body = overloaded().body;
    const std::string response =
        concat("HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\n",
               "Content-Length: ", body.size(), "\r\n\r\n", body);
    Fault ignored;
    socket.non_blocking(true, ignored);
    socket.write_some(asio::buffer(response), ignored);
    socket.shutdown(tcp::socket::shutdown_send, ignored);
  }

 private:
  using Step = void (Connection::*)(Fault);
  struct Then {
    std::shared_ptr<Connection> connection;
    Step step;
    void operator()(Fault fault, std::size_t /*bytes*/) const { ((*connection).*step)(fault); }
  };
  Then then(Step step) { return {shared_from_this(), step}; }

  // What this connection counts for among the server's bytes.
  void hold(std::size_t bytes) {
    server_.held_bytes += bytes;
    server_.held_bytes -= std::exchange(held_, bytes);
  }

  Response too_large() const {
    return refusal(
        413, "the request is larger than the limit, " + spell_bytes(static_cast<double>(limits_.body_bytes)));
  }

  // A client that has gone, or has timed out, gets nothing.
  void refuse(Fault fault) {
    const bool is_of_http = fault.category() == Fault(http::error::bad_target).category();
    if (!is_of_http || fault == http::error::end_of_stream || fault == http::error::partial_message) return;
    if (fault == http::error::body_limit) return respond(too_large());
    if (fault == http::error::header_limit)
      return respond(refusal(431, "the headers are larger than the limit"));
    respond(refusal(400, "this is not HTTP: " + fault.message()));
  }

  // Beast's own limit counts only what it has not parsed yet, so it would take any number of short lines.
  void parse_head(std::size_t parsed) {
    Fault fault = http::error::need_more;
    const std::size_t used = buffer_.size() > 0 ? parser_->put(buffer_.data(), fault) : 0;
    buffer_.consume(used);
    parsed += used;
    if (fault != http::error::need_more) return screen(fault);
    if (parsed + buffer_.size() >= limits_.head_bytes) return screen(http::error::header_limit);
    stream_.async_read_some(buffer_.prepare(limits_.head_bytes - parsed - buffer_.size()),
                            [self = shared_from_this(), parsed](Fault gone, std::size_t bytes) {
                              self->buffer_.commit(bytes);
                              if (!gone) self->parse_head(parsed);
                            });
  }

  void screen(Fault fault) {
    const auto& head = parser_->get();
    const std::string target(head.target());
    const std::size_t mark = std::min(target.find('?'), target.size());
    request_ = {.method = head.method() == http::verb::head ? "GET" : std::string(head.method_string()),
                .path = target.substr(0, mark),
                .query = target.substr(std::min(mark + 1, target.size())),
                .host = std::string(head[http::field::host]),
                .origin = std::string(head[http::field::origin]),
                .authorization = std::string(head[http::field::authorization]),
                .arrived = Clock::now()};
    if (fault) return refuse(fault);
    if (auto response = server_.handler->screen(request_)) return respond(std::move(*response));
    if (head.count(http::field::content_encoding) > 0 && head[http::field::content_encoding] != "identity")
      return respond(refusal(415, "the request must not be compressed"));

    const std::size_t size = parser_->content_length().value_or(0);
    if (size > limits_.body_bytes) return respond(too_large());
    if (server_.held_bytes + size > limits_.held_bytes) return respond(overloaded());
    hold(size);
    stream_.expires_after(limits_.timeout);
    if (!beast::iequals(head[http::field::expect], "100-continue")) return read_body({});
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(stream_, asio::buffer(kContinue.data(), kContinue.size()),
                      then(&Connection::read_body));
  }

  // A body in chunks has no length beforehand, so it is counted as it comes.
  void read_body(Fault fault) {
    if (fault) return refuse(fault);
    if (parser_->is_done()) return hand_over();
    if (parser_->chunked()) hold(parser_->get().body().capacity());
    if (parser_->chunked() && server_.held_bytes > limits_.held_bytes) return respond(overloaded());
    parser_->eager(true);
    http::async_read_some(stream_, buffer_, *parser_, then(&Connection::read_body));
  }

  void hand_over() {
    request_.body = std::move(parser_->get().body());
    hold(request_.body.size());
    if (server_.waiting >= limits_.waiting + limits_.workers) return respond(overloaded());
    ++server_.waiting;
    // The connection goes back with its response, so that it never ends on a worker.
    asio::post(
        server_.workers, [self = shared_from_this(), busy = asio::make_work_guard(server_.loop)]() mutable {
          Response response = self->work();
          asio::post(busy.get_executor(), [self = std::move(self), response = std::move(response)]() mutable {
            --self->server_.waiting;
            self->respond(std::move(response));
          });
        });
  }

  // Responses that nobody reads fill the memory too.
  Response work() {
    if (server_.held_bytes > limits_.held_bytes) return overloaded();
    Response response = server_.handler->work(request_);
    std::string().swap(request_.body);
    hold(response.body.size());
    return response;
  }

  void respond(Response response) {
    server_.handler->count(request_, response.status);
    const bool is_whole = parser_->is_header_done() && parser_->is_done();
    response_ = {};
    response_.result(response.status);
    response_.version(is_whole ? parser_->get().version() : 11);
    response_.keep_alive(is_whole && parser_->keep_alive() && !server_.is_stopping);
    response_.set(http::field::content_type, response.content_type);
    response_.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) response_.set(name, value);
    response_.content_length(response.body.size());
    if (parser_->get().method() != http::verb::head) response_.body() = std::move(response.body);
    parser_.reset();
    std::string().swap(request_.body);
    hold(response_.body().size());
    stream_.expires_after(limits_.timeout);
    http::async_write(stream_, response_, then(&Connection::go_on));
  }

  void go_on(Fault fault) {
    std::string().swap(response_.body());
    hold(0);
    if (fault) return;
    if (response_.keep_alive() && !server_.is_stopping) return read_head();
    stream_.socket().shutdown(tcp::socket::shutdown_send, fault);
    stream_.expires_after(std::chrono::seconds(1));
    linger({});
  }

  // Closing with bytes unread would reset the connection, and the client might never see the response.
  void linger(Fault fault) {
    buffer_.clear();
    if (!fault) stream_.async_read_some(buffer_.prepare(limits_.head_bytes), then(&Connection::linger));
  }

  HttpServer::State& server_;
  const HttpLimits& limits_;
  beast::tcp_stream stream_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;  // until the response
  Request request_;
  http::response<http::string_body> response_;
  std::size_t held_ = 0;
};

}  // namespace

void HttpServer::State::accept() {
  acceptor.async_accept([this](Fault fault, tcp::socket socket) {
    if (!acceptor.is_open()) return;
    if (fault) {  // such as that no descriptor is free
      pause.expires_after(std::chrono::milliseconds(10));
      return pause.async_wait([this](Fault /*cancelled*/) { accept(); });
    }
    socket.set_option(tcp::no_delay(true), fault);
    if (connections.size() < limits.connections) {
      std::make_shared<Connection>(*this, std::move(socket))->read_head();
    } else {
      handler->count({}, 503);
      Connection::turn_away(std::move(socket));
    }
    accept();
  });
}

// What was sent just before the signal gets a moment to arrive.
void HttpServer::State::stop() {
  constexpr std::chrono::milliseconds kGrace(100);
  is_stopping = true;
  signals.clear();
  const auto grace = std::make_shared<asio::steady_timer>(loop, kGrace);
  grace->async_wait([this, grace, kGrace](Fault /*never*/) {
    acceptor.close();
    grace->expires_after(kGrace);
    grace->async_wait([this, grace](Fault /*never*/) {
      for (Connection* connection : connections) connection->close_if_idle();
    });
  });
}

HttpServer::HttpServer(const std::string& host, unsigned short port, const HttpLimits& limits)
    : state_(std::make_unique<State>(limits)) {
  try {
    tcp::resolver resolver(state_->loop);
    const tcp::endpoint endpoint =
        *resolver.resolve(host, std::to_string(port), tcp::resolver::passive).begin();
    state_->acceptor.open(endpoint.protocol());
    state_->acceptor.set_option(tcp::acceptor::reuse_address(true));
    state_->acceptor.bind(endpoint);
  } catch (const boost::system::system_error& fault) {
    throw Error(concat("cannot listen on ", host, ", port ", port, ": ", fault.code().message()));
  }
}

HttpServer::~HttpServer() = default;

bool HttpServer::is_loopback() const { return state_->acceptor.local_endpoint().address().is_loopback(); }

std::string HttpServer::listen() {
  for (const int signal : {SIGTERM, SIGINT}) state_->signals.add(signal);
  state_->acceptor.listen();
  const tcp::endpoint own = state_->acceptor.local_endpoint();
  const std::string address = own.address().to_string();
  return concat("http://", own.address().is_v6() ? concat("[", address, "]") : address, ":", own.port());
}

void HttpServer::run(Handler& handler) {
  state_->handler = &handler;
  state_->signals.async_wait([this](Fault /*never*/, int /*signal*/) { state_->stop(); });
  state_->accept();
  state_->loop.run();
  state_->workers.join();
}

Response refusal(unsigned status, std::string_view message) {
  return {status, json_of(Record{{"error", message}})};
}

bool names_loopback(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon != host.npos && host.find_first_not_of("0123456789", colon + 1) == host.npos)
    host = host.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  Fault is_name;
  const asio::ip::address address = asio::ip::make_address(std::string(host), is_name);
  return is_name ? lower_case(host) == "localhost" : address.is_loopback();
}

}  // namespace bary::server
