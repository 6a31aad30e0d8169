// The options that several commands share, and the library's structs that they fill.
#pragma once

#include <bary/io/examples.hpp>
#include <bary/loader/registry.hpp>
#include <bary/select/train.hpp>

#include "arguments.hpp"

namespace bary::cli {

Option device_option();
Option weight_option();
Option balance_option();
Option baseline_option();
Option network_option();
OptionGroup general_options();
OptionGroup space_options();
OptionGroup file_options();
OptionGroup column_options();
OptionGroup learning_options();

// All that a command runs with.
struct Context {
  explicit Context(Arguments given);

  // `given` adds to the options on the command line.
  Space open_space(Options given = {}) const;
  Device device() const;
  // The operands, with their patterns expanded.
  std::vector<std::filesystem::path> data_files() const;
  io::ReadOptions read_options() const;
  // Of --match: the queries' column, and the candidates'.
  std::pair<std::string, std::string> matched_columns() const;
  io::Formulas formulas() const;
  // Without the validation data, which can be read only after the training data.
  TrainOptions train_options() const;

  Arguments arguments;
  Monitor monitor;
  Registry registry;
};

}  // namespace bary::cli
