// A space, and then its model. The work runs on a thread of its own, while the caller's thread waits without
// the GIL, passes messages on, and watches for Ctrl-C.
#pragma once

#include <bary/bary.hpp>

#include "python_space.hpp"

namespace bary::python {

// The name of an option's file that was never on a disk.
inline constexpr const char* kInMemory = "(in memory)";

class Engine {
 public:
  // `python_space` may be None. `threads` count as in joblib, with 0 for all that the caller's thread may
  // use. tell(is a warning, message) runs on that thread.
  Engine(const py::object& python_space, const std::vector<std::string>& plugin_path, int threads,
         py::function tell);

  const Registry& registry() const { return registry_; }
  // An option that holds a line end is the contents of its file.
  void open(const std::string& name, const Options& options, std::uint64_t seed);
  void fit(const py::handle& data, const TrainOptions& options);
  void load(std::string_view bytes);
  // Throws if there is none.
  Model& model();
  const Space& space() const { return space_.value(); }
  const io::Schema& schema() const { return schema_; }
  Form form() const { return space().traits().form; }

  // A batch of cells or, for ratings, the text of a CSV file.
  py::object predict(const py::handle& data);
  // A batch with a row for each example or token, and a column for each label.
  py::tuple probabilities(const py::handle& data);
  // The loss and the space's own figures.
  Evaluation evaluate(const py::handle& data);
  Scores score(const py::handle& data, const Scoring& scoring);
  struct Reported {
    Scores scores;
    std::string conclusion;
    std::string page;
  };
  Reported report(const py::handle& data, const ReportOptions& options);
  Matrix<double> weights(const py::handle& data);
  py::list assess(const py::handle& data, const Questions& questions);

  // The reply to a request in JSON. `encoders` are the folders of the model's networks.
  py::str answer(const std::string& request, const std::vector<std::string>& encoders);

  // `keys` are those of the queries; see Candidates.
  std::vector<Shortlist> retrieve(const py::handle& data, Candidates candidates,
                                  const std::vector<std::string>& keys, std::size_t wanted);
  Evaluation score_candidates(const py::handle& data, Candidates candidates,
                              const std::vector<std::string>& keys);
  // Of `data` it reads the encoders alone.
  std::vector<io::Entities> spans(const py::handle& data, std::vector<std::string> texts);

 private:
  void run(const std::function<void()>& work);
  void deliver();
  std::size_t thread_count() const;
  // For examples that have been read. It shares the open encoders.
  Answerer answerer();

  std::unique_ptr<PythonPlugin> plugin_;
  Registry registry_;
  int threads_;
  py::function tell_;
  std::mutex mutex_;
  std::vector<std::pair<Level, std::string>> messages_;
  std::atomic<bool> interrupted_ = false;
  Monitor monitor_;
  std::optional<Space> space_;
  std::optional<Model> model_;
  io::Schema schema_;
  std::optional<Answerer> for_records_;  // from the first that is answered
};

}  // namespace bary::python
