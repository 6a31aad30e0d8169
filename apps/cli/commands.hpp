#pragma once

#include "options.hpp"

namespace bary::cli {

struct Command {
  std::string_view name;
  std::string_view operand;  // in brackets if it may be left out
  std::string_view usage;    // the options that matter most
  std::string_view summary;
  std::vector<std::string> examples;
  std::vector<OptionGroup> groups;
  void (*run)(const Context&);
};

std::vector<Command> commands();

void run_train(const Context& context);
void run_cv(const Context& context);
void run_predict(const Context& context);
void run_serve(const Context& context);
void run_eval(const Context& context);
void run_decode(const Context& context);
void run_locality(const Context& context);
void run_spaces(const Context& context);
void run_encoders(const Context& context);
void run_encode(const Context& context);
void run_learners(const Context& context);
void run_plugin(const Context& context);
void run_info(const Context& context);

}  // namespace bary::cli
