// Decides what the columns of a training table are, from all of its cells. The table may be in memory, in
// pieces, or shared among processes: it is only ever seen as passes over its pieces.
#pragma once

#include <bary/data/team.hpp>
#include <bary/io/schema.hpp>

namespace bary::io {

struct Pieces {
  // Its names, types and width are those of the whole table.
  const Table& heading;
  // Visits this process's pieces, the same ones each time.
  std::function<void(const std::function<void(const Table&)>&)> pass;
  Team team{};

  static Pieces of(const Table& whole) {
    return {whole, [&whole](const auto& visit) { visit(whole); }};
  }
};

struct Survey {
  Schema schema;
  std::size_t rows = 0;
  std::size_t unlabelled = 0;                                        // of them
  std::vector<std::pair<std::size_t, std::string_view>> left_out{};  // inputs, each with the reason
  std::map<std::size_t, std::size_t> gaps{};                         // the missing cells of each input
  bool weighted = false;  // so that rows of weight 0 are unlabelled too
};

// Every process of the team calls it. Without `with_targets`, no column is a target.
Survey survey(const Pieces& table, const ReadOptions& options, bool with_targets = true,
              const Monitor& monitor = {});

// What each column became, as a small table.
std::string describe(const Survey& found, const Table& heading);

}  // namespace bary::io
