// How a file writes label sets, as a column of 0 and 1 for each label or as a list, and which sets it holds.
//
// Of the marks that the training lists hold outside quotes, the strongest separates, and the others belong to
// the labels: beside "Food, Drink|Travel", the cell "Food, Drink" is one label.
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
  bool has_columns() const { return columns_ > 0; }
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

  using Lists = std::vector<std::string>;  // the cells of one target

  char mark() const;
  void require_one_mark(char mark) const;
  void cut_pending();
  void find_doubtful(const Names& labels);
  std::vector<std::string> labels_in(const std::string& list) const;
  std::string plain_list(const std::vector<std::string>& names) const;
  Lists lists_in(CellsView target) const;
  Names names_of(const Lists& lists) const;
  Names names_in(CellsView target) const;
  Set positions_of(const Names& names) const;
  void add(const Names& names, Seen& seen) const;

  Encoding encoding_;
  std::string separator_;  // empty unless the user gave one
  bool keeps_sets_;

  std::size_t columns_ = 0;   // 0 for lists
  std::set<char> marks_;      // those of kMarks that occur
  Seen seen_;                 // a column is named by its position
  std::set<Lists> pending_;   // not in seen_ yet, since a stronger mark may follow
  char cut_at_ = 0;           // the mark of the lists that are in seen_, if it had to be chosen
  bool version_one_ = false;  // of the state: every mark separates, and a number is one label in any spelling

  Names doubtful_;  // labels of the training lists that may as well be several
  sdk::Labels labels_;
  bool quotes_ = false;  // some label cannot be written without them
};

}  // namespace bary::multilabel
