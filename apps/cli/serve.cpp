// `serve`: from its options to the server of apps/server.
#include <csignal>

#include <bary/algebra/machine.hpp>
#include <bary/data/files.hpp>
#include <bary/model/file.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "server/service.hpp"

namespace bary::cli {
namespace {

// Never from the command line, which every user of the machine can read.
std::string token_of(const Arguments& arguments) {
  const char* const variable = std::getenv("BARY_TOKEN");
  if (arguments.has("no-token") && (arguments.has("token-file") || variable != nullptr))
    throw UsageError("--no-token contradicts --token-file and BARY_TOKEN; leave one out");
  if (!arguments.has("token-file") && variable == nullptr) return "";
  const std::string given = arguments.has("token-file") ? read_bytes(arguments.text("token-file")) : variable;
  const std::string_view token = trim(given);
  if (token.empty() || !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) {
    throw UsageError(concat(arguments.has("token-file") ? arguments.text("token-file") : "BARY_TOKEN",
                            " must hold a token: one word of ASCII"));
  }
  return std::string(token);
}

server::HttpLimits limits_of(const Arguments& arguments) {
  constexpr double kLongestTimeout = 3600;
  server::HttpLimits limits{.workers = threads_in_use()};
  if (const auto seconds = arguments.number("timeout")) {
    if (!(*seconds > 0 && *seconds <= kLongestTimeout))
      throw arguments.bad_value("timeout",
                                concat("a number of seconds, above 0 and up to ", kLongestTimeout));
    limits.timeout =
        std::chrono::duration_cast<server::Clock::duration>(std::chrono::duration<double>(*seconds));
  }
  return limits;
}

// A request may not write to the log, so the space gets no monitor, and the answerer's only keeps the time.
Model open_silent(const Context& context, const std::string& option) {
  Model model = load_model(context.arguments.text(option), context.registry);
  model.use(context.device());
  return model;
}

void open_edition(const Context& context, server::Edition& edition) {
  const Arguments& arguments = context.arguments;
  AnswerOptions options{.reading = {.registry = &context.registry},
                        .limits = server::kRecordLimits,
                        .monitor = {.is_cancelled = server::is_out_of_time}};
  if (arguments.has("tagger"))
    options.tagger =
        &edition.tagger.emplace(edition.tagger_model.emplace(open_silent(context, "tagger")), options);
  options.reading.keep = join(arguments.all("keep"), ",");
  options.reading.encoders = arguments.all("encoder");
  edition.answerer.emplace(edition.model.emplace(open_silent(context, "model")), options);
}

}  // namespace

void run_serve(const Context& context) {
  constexpr std::size_t kUsualPort = 8080;
  const Arguments& arguments = context.arguments;
  const std::string host = arguments.has("host") ? arguments.text("host") : "127.0.0.1";
  const std::size_t port = arguments.count("port").value_or(kUsualPort);
  if (port > UINT16_MAX) throw arguments.bad_value("port", "a number up to 65535");
  std::vector<std::filesystem::path> files{arguments.required("model")};
  if (arguments.has("tagger")) files.emplace_back(arguments.text("tagger"));

  server::HttpServer http(host, static_cast<unsigned short>(port), limits_of(arguments));
  const server::Access access{http.is_loopback(), token_of(arguments)};
  if (!access.is_loopback && access.token.empty() && !arguments.has("no-token")) {
    throw UsageError(concat("other machines can reach --host ", host,
                            "; give a token in --token-file or BARY_TOKEN, or say --no-token"));
  }
  const server::LiveModel model(files, std::bind_front(open_edition, std::cref(context)), context.monitor);
  server::Service service(model, access, context.monitor);
  std::signal(SIGPIPE, SIG_IGN);  // whoever reads the log may go away
  print(concat("listening on ", http.listen(), "\n"));
  http.run(service);
}

}  // namespace bary::cli
