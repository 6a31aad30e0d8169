// A predictor is a fitted function from a row of features to a row of values: the weights α(x), a folded
// vector Σᵢ αᵢ(x) φ(yᵢ), or scores. It knows no space and no learner. A learner returns one, a model saves
// it, and the model's link says what the space is to make of its values.
//
// The mean of the training targets, as a predictor:
//
//     struct Mean final : Predictor {
//       std::string_view kind() const override { return "mean"; }
//       std::string describe() const override { return "a constant"; }
//       void save(Writer& archive) const override { archive.write(mean); }
//       std::size_t width() const override { return mean.size(); }
//       void evaluate(const Rows&, View<double> out) const override {
//         as_matrix(out).rowwise() = as_row(mean);
//       }
//       std::vector<double> mean;
//     };
//
// with a PredictorKind that loads it, listed in predictor.cpp.
//
// Laws, which tests/model/predictor_test.cpp checks for every learner:
//
//     Saved equals loaded.   What `save` writes loads as a predictor with the same values.
//     Batch equals single.   A row's values do not depend on the rows that come with it, beyond rounding.
//     Weights fold.          If it has weights, its values are Σᵢ αᵢ(x) times its training targets.
//
// A predictor never changes, so copies of a model share it, and any number of threads may use it.
#pragma once

#include <optional>
#include <string>

#include <bary/algebra/backend.hpp>
#include <bary/data/rows.hpp>
#include <bary/sdk/bytes.hpp>

namespace bary {

// See archive.hpp.
template <class Bytes>
class Archive;
using Writer = Archive<ByteWriter>;
using Reader = Archive<ByteReader>;

struct Weight {
  std::uint32_t row;
  double value;
};
using SparseWeights = std::vector<Weight>;  // by ascending row

class Predictor;
using SharedPredictor = std::shared_ptr<const Predictor>;

class Predictor : public std::enable_shared_from_this<Predictor> {
 public:
  virtual ~Predictor() = default;

  // Its name in a model file.
  virtual std::string_view kind() const = 0;
  // As "an expansion on 5000 centres".
  virtual std::string describe() const = 0;
  virtual void save(Writer& archive) const = 0;

  virtual std::size_t width() const = 0;
  // `out` has a row for each of the rows, and that width.
  virtual void evaluate(const Rows& rows, View<double> out) const = 0;

  // Of evaluating one row: about how many operations of a large matrix product take as long.
  virtual double cost() const;

  // The training rows that it needs in order to predict. Each remembers its origin.
  virtual Rows rows() const { return {}; }
  // The predictor whose values are α(x), given all the training rows. Null if it has no weight for each.
  virtual SharedPredictor weights(const Rows& /*training*/, RowWeights /*weights*/) const { return nullptr; }
  // Whether its values are weights of which few are not zero, and if so those of each row.
  virtual bool is_sparse() const { return false; }
  virtual std::vector<SparseWeights> sparse_values(const Rows& /*rows*/) const { return {}; }
  // The same function, computed there as far as it can be.
  virtual SharedPredictor on(const Device& /*device*/) const { return shared_from_this(); }
};

struct PredictorKind {
  std::string_view name;
  // The bytes come from a file: it checks them.
  SharedPredictor (*load)(Reader& archive);
};

// With its kind in front.
void transfer(Writer& archive, SharedPredictor& predictor);
void transfer(Reader& archive, SharedPredictor& predictor);
// One that is not made of others, so that a file cannot nest them without end.
SharedPredictor read_member(Reader& archive);

}  // namespace bary
