// The functions of <bary/bary.h>. No exception leaves them.
#include <cstring>

#include <bary/algebra/thread_scope.hpp>
#include <bary/answer/request.hpp>
#include <bary/bary.h>
#include <bary/model/file.hpp>

namespace {

using namespace bary;

struct OpenOptions {
  std::size_t threads = 1;
  std::vector<std::filesystem::path> plugin_path{};
  std::vector<std::string> encoders{};
};

OpenOptions read_options(const Value& json) {
  constexpr std::size_t kMostThreads = 1 << 16;
  OpenOptions options;
  for (const auto& [name, value] : json.record("the options")) {
    const std::string what = io::quote(name);
    if (name == "threads") {
      options.threads = std::max<std::size_t>(value.count(what, kMostThreads), 1);
    } else if (name == "plugin_path") {
      for (const Value& folder : value.list(what)) options.plugin_path.emplace_back(folder.text("a folder"));
    } else if (name == "encoders") {
      for (const Value& folder : value.list(what)) options.encoders.push_back(folder.text("a folder"));
    } else {
      throw UsageError(concat("there is no option ", what, "; there are threads, plugin_path and encoders"));
    }
  }
  return options;
}

AnswerOptions answer_options(const OpenOptions& options, const Registry& registry) {
  AnswerOptions own;
  own.reading.encoders = options.encoders;
  own.reading.registry = &registry;
  return own;
}

thread_local std::string last_error;

template <class Work>
auto or_null(Work work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& fault) {
    last_error = fault.what();
    return nullptr;
  }
}

template <class T>
const T* given(const T* argument, std::string_view name) {
  if (argument == nullptr) throw UsageError(concat("the ", name, " is NULL"));
  return argument;
}

char* copy_of(const std::string& text) {
  char* const copy = strdup(text.c_str());
  if (copy == nullptr) throw std::bad_alloc();
  return copy;
}

}  // namespace

struct bary_model {  // NOLINT(readability-identifier-naming): the name is C's
  bary_model(const char* path, const OpenOptions& options)
      : threads(options.threads),
        registry(options.plugin_path),
        model(load_model(path, registry)),
        answerer(model, answer_options(options, registry)),
        description(json_of(answerer.describe())) {}

  std::size_t threads;
  Registry registry;
  Model model;
  Answerer answerer;
  std::string description;
};

bary_model* bary_open(const char* path, const char* options) {
  return or_null([&] {
    const OpenOptions read = options != nullptr ? read_options(parse_json(options)) : OpenOptions();
    const ThreadScope threads(read.threads);
    return std::make_unique<bary_model>(given(path, "path"), read).release();
  });
}

void bary_close(bary_model* model) { delete model; }

char* bary_answer(const bary_model* model, const char* request) {
  return or_null([&] {
    const ThreadScope threads(given(model, "model")->threads);
    return copy_of(answer_request(model->answerer, given(request, "request")).json);
  });
}

char* bary_describe(const bary_model* model) {
  return or_null([&] { return copy_of(given(model, "model")->description); });
}

void bary_free(char* text) { std::free(text); }

const char* bary_last_error(void) { return last_error.c_str(); }
