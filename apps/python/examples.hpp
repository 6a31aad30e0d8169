// The examples of one call, as _inputs.py and _targets.py lay them out. They borrow Python's arrays, so they
// end with the call.
#pragma once

#include <bary/io/forms/forms.hpp>
#include <bary/loader/registry.hpp>

#include "batch.hpp"

namespace bary::python {

class Given {
 public:
  // Needs the GIL, which nothing else here does.
  Given(const py::handle& data, const Registry& registry);

  const io::ReadOptions& options() const { return options_; }
  void ask_for_times(const std::string& column) { options_.time = column; }
  // Decides what the columns mean, as the command line would for a file of these inputs and then the targets.
  io::Examples for_training(const Space& space, const Monitor& monitor);
  io::Examples for_evaluation(const io::Schema& schema, const Space& space, const Monitor& monitor);
  io::Examples for_prediction(const io::Schema& schema, const Monitor& monitor);

 private:
  io::Examples read(const io::Schema& schema, bool with_targets, const Monitor& monitor);
  void lend(Dataset& data);

  std::optional<io::Table> table_;  // with the targets as its outputs
  Dataset data_;                    // if there is no table; otherwise only its groups and baselines
  io::ReadOptions options_;
  Rows encoded_;
};

}  // namespace bary::python
