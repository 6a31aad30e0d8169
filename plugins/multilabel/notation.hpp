// How a file writes label sets, as a column of 0 and 1 for each label or as a list, and which sets it holds.
#pragma once

#include <bary/sdk/bytes.hpp>
#include <bary/sdk/labels.hpp>

#include "sets.hpp"

namespace bary::multilabel {

class Notation {
 public:
  enum class Encoding { automatic, columns, list };

  // The sets that were seen can be as many as the rows, so they are kept only on request.
  Notation(Encoding encoding, std::string_view separator, bool keeps_sets)
      : encoding_(encoding), separator_(separator), keeps_sets_(keeps_sets) {}

  void observe(CellsView target);
  void save(ByteWriter& state) const;
  void merge(ByteReader& state);
  void freeze();

  Set read(CellsView target) const;
  Cells write(const Set& set) const;
  // Reads as the given bits, before anything is observed.
  Cells spell(const std::vector<double>& bits) const;

  const sdk::Labels& names() const { return labels_; }
  std::size_t labels() const { return labels_.size(); }
  const std::set<std::size_t>& sizes() const { return seen_.sizes; }
  // Ascending.
  std::vector<Set> sets() const;

 private:
  using Names = std::set<std::string>;

  struct Seen {
    Names labels;
    std::set<std::size_t> sizes;
    std::set<Names> sets;
  };

  std::string_view separators() const;
  Names names_in(CellsView target) const;
  Set positions_of(const Names& names) const;
  void add(const Names& names, Seen& seen) const;

  Encoding encoding_;
  std::string separator_;  // empty unless the user gave one
  bool keeps_sets_;

  std::size_t columns_ = 0;  // 0 for lists
  std::set<char> marks_;     // the separators that occur; a blank is one if no other does
  Seen seen_;                // a column is named by its position

  sdk::Labels labels_;
};

}  // namespace bary::multilabel
