// Puts a model to work: records of names and values go in, and records come out. The command line, Python,
// the server and the C interface all answer through this. docs/records.md has the shapes of each form.
//
//     record ─ schema, encoders ─▶ example ─ model, assessor ─▶ Answer ─ form ─▶ record
//
//     const Model model = load_model("churn.bary", Registry());
//     const Answerer answerer(model);
//     const Record answer = answerer.answer({{"tenure", 3}, {"contract", "monthly"}}, {.probabilities =
//     true}); act_on(answer["churn"].text(), answer["probabilities"].record()["Yes"].number());
//
// Laws: a record gets the answer of the same row in a file, alone or in any company. What is dear is prepared
// at the first record, and kept. Const methods may run on many threads at once.
#pragma once

#include <bary/io/passages.hpp>
#include <bary/io/record_limits.hpp>
#include <bary/io/value.hpp>
#include <bary/select/assess.hpp>

namespace bary {

class Answerer;

struct AnswerOptions {
  // Of these it reads `keep`, `missing`, `decimal`, `recommend`, `encoders` and `registry`.
  io::ReadOptions reading{};
  io::RecordLimits limits{};
  bool names_files = false;  // a picture may be given by its path, and not only in base64
  // For a model that takes words with their tags: it adds them to raw text. It must outlive the answerer.
  const Answerer* tagger = nullptr;
  std::optional<io::Schema> schema{};  // the model's, if the host has it open already
  Monitor monitor{};
};

// What the questions add to a prediction, with its outputs spelled as the targets were.
struct Details {
  Assessment assessment;
  std::vector<Cells> set{};
  std::vector<Cells> top{};
  Verdict verdict = Verdict::exact;  // of `top`
  // For each label or, if the example has tokens, for the predicted tag of each.
  std::vector<double> probabilities{};
  bool of_tokens = false;
  Metrics ends{};  // the radius, its bounds and the intervals, by the names of their columns
};

// For one example.
struct Answer {
  Array output{};
  Cells prediction{};                        // the output, spelled as the targets were
  std::shared_ptr<const Details> details{};  // null unless something was asked
  std::string error{};                       // if it is set, nothing else is

  bool abstains() const { return details && details->assessment.abstains; }
};

enum class OnError { stop, row };
enum class Draw { no, yes };

class Answerer {
 public:
  // The model must outlive this.
  explicit Answerer(const Model& model, AnswerOptions options = {});
  explicit Answerer(Model&& model, AnswerOptions options = {}) = delete;
  Answerer(Answerer&&) noexcept;
  ~Answerer();

  const Model& model() const;
  const io::Schema& schema() const;
  // Those of the probabilities.
  std::span<const std::string> labels() const;
  // What it takes and gives, with an example of a record. It opens the encoders, and throws if it cannot.
  Record describe() const;
  // Throws UsageError unless the model can answer those questions.
  void prepare(const Questions& questions, Draw draw = Draw::no) const;

  // ---- Records ----

  // Throws InputError if the record is bad. With Draw::yes, the answer has the space's drawing as SVG.
  Record answer(const Value& record, const Questions& questions = {}, Draw draw = Draw::no) const;
  Record answer(std::initializer_list<Field> record, const Questions& questions = {},
                Draw draw = Draw::no) const;
  // In order. A bad record gets the one field `error`, which no other answer has.
  std::vector<Record> answer_all(std::span<const Value> records, const Questions& questions = {},
                                 Draw draw = Draw::no) const;

  // ---- Examples that have been read already, from a file or a data frame ----

  std::vector<Answer> answer_examples(const Dataset& data, const Questions& questions = {},
                                      OnError on_error = OnError::stop) const;
  // The answer to that example as a record, followed by the fields to keep.
  Record record_of(const Dataset& data, std::size_t example, const Answer& answer, const Questions& questions,
                   Record kept = {}) const;
  // A row of a table whose every input is unknown.
  Dataset blank_row() const;
  // Throws UsageError unless the model's tags mark spans.
  void prepare_entities() const;
  // Of each text.
  std::vector<io::Entities> entities(const io::Passages& passages) const;

 private:
  class State;
  std::unique_ptr<const State> state_;
};

// As JSON has them.
Value::List entities_as_values(const io::Entities& entities);

}  // namespace bary
