#include <bary/algebra/eigen.hpp>
#include <bary/model/predictors/blend.hpp>
#include <bary/model/serialize.hpp>

namespace bary {
namespace {

class BlendPredictor final : public Predictor {
 public:
  explicit BlendPredictor(Blend blend) : blend_(std::move(blend)) {}

  std::string_view kind() const override { return "blend"; }
  std::string describe() const override {
    if (blend_.members.size() == 1) return blend_.members.front()->describe();
    std::vector<std::string> terms;
    for (std::size_t m = 0; m < blend_.members.size(); ++m)
      terms.push_back(concat(spell(blend_.shares[m], 3), " of ", blend_.members[m]->describe()));
    return "a blend: " + join(terms, ", ");
  }
  void save(Writer& archive) const override { archive.write(blend_.shares, blend_.members, blend_.rows); }

  std::size_t width() const override { return blend_.members.front()->width(); }
  double cost() const override {
    double sum = 0;
    for (const SharedPredictor& member : blend_.members) sum += member->cost();
    return sum;
  }
  void evaluate(const Rows& rows, View<double> out) const override {
    as_matrix(out).setZero();
    Matrix<double> own(out.rows, out.columns);
    for (std::size_t m = 0; m < blend_.members.size(); ++m) {
      blend_.members[m]->evaluate(rows, own.view());
      as_matrix(out) += blend_.shares[m] * as_matrix(own);
    }
  }

  Rows rows() const override {
    Rows most = blend_.rows;
    for (const SharedPredictor& member : blend_.members) {
      if (member->rows().size() > most.size()) most = member->rows();
    }
    return most;
  }
  SharedPredictor weights(const Rows& training, RowWeights weights) const override {
    Blend alpha{.shares = blend_.shares};
    for (const SharedPredictor& member : blend_.members) {
      alpha.members.push_back(member->weights(training, weights));
      if (!alpha.members.back() || alpha.members.back()->width() != training.size()) return nullptr;
    }
    return predictor_of(alpha);
  }
  SharedPredictor on(const Device& device) const override {
    Blend moved = blend_;
    for (SharedPredictor& member : moved.members) member = member->on(device);
    return predictor_of(moved);
  }

 private:
  Blend blend_;
};

SharedPredictor load_blend(Reader& archive) {
  Blend blend;
  archive(blend.shares);
  ByteReader::require(!blend.shares.empty() && archive.count(0) == blend.shares.size());
  for (const double share : blend.shares) {
    ByteReader::require(share > 0);
    blend.members.push_back(read_member(archive));
    ByteReader::require(blend.members.back()->width() == blend.members.front()->width());
  }
  archive(blend.rows);
  return predictor_of(blend);
}

}  // namespace

SharedPredictor predictor_of(const Blend& blend) {
  Blend used{.rows = blend.rows};
  for (std::size_t m = 0; m < blend.members.size(); ++m) {
    if (blend.shares[m] == 0) continue;
    used.members.push_back(blend.members[m]);
    used.shares.push_back(blend.shares[m]);
  }
  if (used.shares == std::vector{1.0} && used.rows.size() == 0) return used.members.front();
  return std::make_shared<BlendPredictor>(std::move(used));
}

extern const PredictorKind kBlendKind{"blend", load_blend};

}  // namespace bary
