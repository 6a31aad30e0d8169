// The examples of one call, as _inputs.py and _targets.py lay them out. They borrow Python's arrays, so they
// end with the call.
#pragma once

#include <bary/io/examples.hpp>

#include "batch.hpp"

namespace bary::python {

class Given {
 public:
  // Needs the GIL, which nothing else here does.
  explicit Given(const py::handle& data);

  // Decides what the columns mean, as the command line would for a file of these inputs and then the targets.
  io::Examples for_training(Form form, const Monitor& monitor);
  io::Examples for_model(const io::Schema& schema, bool with_targets, const Monitor& monitor);

 private:
  Rows encode(const io::Schema& schema, const Monitor& monitor);

  io::Table table_;
  Rows encoded_;
  Dataset data_;
  io::ReadOptions options_;
};

}  // namespace bary::python
