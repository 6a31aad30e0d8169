// Examples as a file or a host gives them, before any space has read them.
#pragma once

#include <functional>

#include <bary/data/feature_blocks.hpp>
#include <bary/data/input_columns.hpp>
#include <bary/sdk/values.hpp>

namespace bary {

// Nothing, if there are no `items`.
template <class Items>
auto pick(const Items& items, std::span<const std::size_t> chosen) {
  std::vector<typename Items::value_type> picked;
  if (items.empty()) return picked;
  picked.reserve(chosen.size());
  for (const std::size_t i : chosen) picked.push_back(items[i]);
  return picked;
}

// Each member is empty, or has one entry for each example.
struct Dataset {
  Rows features{};
  std::vector<Cells> targets{};
  std::vector<Cells> inputs{};        // what the space sees of an example
  std::vector<std::size_t> groups{};  // examples of one group are held out together
  std::vector<std::string> target_names{};
  std::function<std::string(std::size_t example)> locate{};  // as "train.csv:12"
  std::vector<std::size_t> origins{};                        // positions before any `select`
  // Where an example has a line for each row, as a sentence has for each token. Rows count from 0.
  std::function<std::string(std::size_t example, std::size_t row)> locate_row{};
  // An example of weight 2 counts as two, and one of weight 0 as none.
  std::vector<double> weights{};

  // For a space with parts: what encoders made of each row of an example's input.
  std::vector<Rows> encoded{};
  FeatureBlocks blocks{};  // of `encoded`, or else of `features`
  // Set if encoders have learned from these examples, and lost by `select`. It gives `all`, which has the
  // same examples, the features that they get from encoders that have observed only some of them.
  std::function<void(std::span<const std::size_t> observed, Dataset& all)> encode_anew{};
  InputColumns columns{};  // that `features` came from, if they are known
  // Those columns of an example as its file spells them, for a person to read. It may be unset.
  std::function<std::vector<std::string>(std::size_t example)> spell_columns{};

  // When each example happened, in any unit. By default as timeline.hpp says.
  std::vector<double> times{};
  std::vector<std::string> moments{};  // those times, for a person to read
  // Predictions to compare with, such as the last observation, spelled as targets. An example may have no
  // cells.
  std::vector<Cells> baselines{};

  std::size_t size() const { return inputs.empty() ? features.size() : inputs.size(); }
  Dataset select(std::span<const std::size_t> chosen) const;
  // Removes the examples of weight 0.
  void drop_weightless();
  // Throws unless the members agree in size, every feature is finite, and no weight is negative.
  void validate() const;

  // Runs `work`, and puts the place of the example in front of an InputError that names one. Its items
  // count from `first`.
  template <class Work>
  auto blame(Work&& work, std::size_t first = 0) const {
    try {
      return work();
    } catch (const InputError& fault) {
      if (!fault.item()) throw;
      throw InputError(concat(where(first + *fault.item()), ": ", fault.what()));
    }
  }
  std::size_t origin(std::size_t i) const { return origins.empty() ? i : origins[i]; }
  std::string where(std::size_t i) const { return locate ? locate(i) : concat("example ", i + 1); }
};

}  // namespace bary
