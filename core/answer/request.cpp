#include <bary/algebra/machine.hpp>
#include <bary/answer/request.hpp>
#include <bary/io/forms/forms.hpp>

namespace bary {
namespace {

struct Asked {
  const Value::List* records = nullptr;
  Questions questions{};
  Draw draw = Draw::no;
};

void take_field(const std::string& name, const Value& value, const RequestLimits& limits, Asked& asked) {
  const std::string what = io::quote(name);
  Questions& questions = asked.questions;
  if (name == "instances") {
    if (asked.records != nullptr) throw InputError("the request has 'instances' twice");
    asked.records = &value.list(what);
  } else if (name == "probabilities") {
    questions.probabilities = value.truth(what);
  } else if (name == "risk") {
    questions.risk = value.truth(what);
  } else if (name == "coverage") {
    questions.coverage = value.number(what);
  } else if (name == "abstain") {
    questions.abstain = value.number(what);
  } else if (name == "top") {
    questions.top = value.count(what, limits.top);
  } else if (name == "explain") {
    if (!limits.explains) throw UsageError("'explain' is not offered here, since it points to training rows");
    questions.explain = value.count(what, limits.top);
  } else if (name == "draw") {
    asked.draw = value.truth(what) ? Draw::yes : Draw::no;
  } else {
    throw InputError(concat("a request has no field ", what,
                            R"(; its records go in {"instances": [...]}, beside )",
                            "which it may ask for probabilities, risk, coverage, abstain, top and draw"));
  }
}

Asked read_request(const Value& request, const RequestLimits& limits) {
  Asked asked;
  for (const auto& [name, value] : request.record("a request")) {
    if (!value.is_null()) take_field(name, value, limits, asked);
  }
  if (asked.records == nullptr) throw InputError(R"(a request needs its records, as {"instances": [...]})");
  if (asked.records->size() > limits.records)
    throw LimitError(concat("the request has more records than the limit, ", limits.records));
  return asked;
}

}  // namespace

Reply answer_request(const Answerer& answerer, std::string_view request, const RequestLimits& limits) {
  const Value parsed = parse_json(request, limits.values);
  const Asked asked = read_request(parsed, limits);
  answerer.prepare(asked.questions, asked.draw);

  // The records are answered in runs of about this much, so that a reply past its limit is never held. Only
  // the answers to rows are alike enough for one to tell the size of the next.
  constexpr std::size_t kRunBytes = 1 << 20;
  const bool has_rows = io::entry_of(answerer.schema().form).streams;
  std::size_t longest = 0;
  Reply reply{R"({"predictions":[)"};
  for (std::span rest(*asked.records); !rest.empty();) {
    const std::size_t most = has_rows && longest > 0 ? kRunBytes / longest + 1 : threads_in_use();
    const auto run = rest.first(std::min(most, rest.size()));
    rest = rest.subspan(run.size());
    for (Record& answer : answerer.answer_all(run, asked.questions, asked.draw)) {
      const bool is_error = answer.find("error") != nullptr;
      if (reply.records++ > 0) reply.json += ',';
      const std::size_t before = reply.json.size();
      append_json(std::move(answer), reply.json);
      reply.errors += is_error ? 1 : 0;
      if (!is_error) longest = std::max(longest, reply.json.size() - before);
    }
    if (reply.json.size() > limits.reply_bytes) {
      throw LimitError(concat("the reply would be larger than the limit, ",
                              spell_bytes(static_cast<double>(limits.reply_bytes)), "; send fewer records"));
    }
  }
  reply.json += "]}";
  return reply;
}

}  // namespace bary
