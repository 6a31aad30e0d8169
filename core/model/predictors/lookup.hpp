// A linear function of wide, sparse rows, which keeps only the weights that are not zero.
#pragma once

#include <bary/model/predictor.hpp>

namespace bary {

struct Lookup {
  std::vector<std::uint32_t> features;  // ascending
  SparseMatrix weights;                 // a row for each of them
  std::vector<double> bias;
  std::optional<SparseMatrix> readout{};  // as in an expansion

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive(features, weights, bias, readout);
    ByteReader::require(weights.rows() == features.size());
    ByteReader::require(weights.columns == (readout ? readout->columns : bias.size()));
    ByteReader::require(weights.columns <= weights.values.size() + bias.size());
    ByteReader::require(!readout || readout->rows() == bias.size());
  }
};

SharedPredictor predictor_of(Lookup lookup);

}  // namespace bary
