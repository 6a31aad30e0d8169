// What transforms need to know of each column. It adds up over batches, so a stream can give it.
#pragma once

#include <bary/data/rows.hpp>

namespace bary {

struct ColumnMoments {
  static ColumnMoments of(const Rows& rows, RowWeights weights);
  void merge(const ColumnMoments& other);

  template <class Archive>
  void transfer(Archive& archive) {
    archive(mass, means, squares, lows, highs, sparse);
  }

  double mass = 0;
  std::vector<double> means{};
  std::vector<double> squares{};  // summed about the means
  std::vector<double> lows{};     // of the stored entries
  std::vector<double> highs{};
  bool sparse = false;
};

}  // namespace bary
