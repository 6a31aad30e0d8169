#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/data/lazy.hpp>
#include <bary/kernels/device_blocks.hpp>
#include <bary/model/predictors/expansion.hpp>
#include <bary/model/serialize.hpp>

namespace bary {
namespace {

template <class T>
class ExpansionPredictor final : public Predictor {
 public:
  ExpansionPredictor(Expansion expansion, Device device, std::optional<RidgeRecipe> recipe)
      : expansion_(std::move(expansion)), device_(std::move(device)), recipe_(std::move(recipe)) {}

  std::string_view kind() const override { return "expansion"; }
  std::string describe() const override {
    if (rows().size() == 0) return concat("a linear function of ", expansion_.basis.size(), " features");
    return concat("a kernel expansion on ", rows().size(), " centres");
  }
  void save(Writer& archive) const override {
    archive.write(expansion_.basis, expansion_.coefficients, expansion_.bias, expansion_.readout, recipe_);
    archive.write(expansion_.precision == Precision::single);
  }

  std::size_t width() const override { return expansion_.width(); }
  void evaluate(const Rows& rows, View<double> out) const override {
    if (!expansion_.readout) {
      combine(rows, out);
      as_matrix(out).rowwise() += as_row(expansion_.bias);
      return;
    }
    const SparseMatrix& readout = *expansion_.readout;
    parallel_pieces(out.rows, 64, [&](std::size_t first, std::size_t count) {
      Matrix<double> inner(count, readout.columns);
      combine(rows.slice(first, count), inner.view());
      for (std::size_t i = 0; i < count; ++i) {
        std::ranges::copy(expansion_.bias, out.row(first + i).begin());
        add_product(readout, inner.row(i), out.row(first + i));
      }
    });
  }

  Rows rows() const override { return expansion_.basis.centres; }
  SharedPredictor weights(const Rows& training, RowWeights weights) const override {
    return recipe_ ? ridge_weights(training, weights, *recipe_)->on(device_) : nullptr;
  }
  SharedPredictor on(const Device& device) const override {
    return device.is_host() && device_.is_host() ? shared_from_this()
                                                 : predictor_of(expansion_, device, recipe_);
  }

 private:
  struct Packed {
    Packed(const Expansion& expansion, const Device& device)
        : blocks(expansion.basis, device), coefficients(blocks.backend(), expansion.coefficients.view()) {}

    DeviceBlocks<T> blocks;
    Buffer<T> coefficients;
  };

  // coefficients · basis(x)
  void combine(const Rows& rows, View<double> out) const {
    const auto& [blocks, coefficients] = packed_.get([this] { return Packed(expansion_, device_); });
    if (!coefficients.empty()) return blocks.combine(rows, 0, coefficients, out);
    const Buffer<T> block(blocks.backend(), out.rows, out.columns);
    blocks.fill(rows, 0, block.view());
    assign(out, block.download().view());
  }

  Expansion expansion_;
  Device device_;
  std::optional<RidgeRecipe> recipe_;
  Lazy<Packed> packed_;
};

SharedPredictor load_expansion(Reader& archive) {
  Expansion expansion;
  std::optional<RidgeRecipe> recipe;
  bool single = false;
  archive(expansion.basis, expansion.coefficients, expansion.bias, expansion.readout, recipe, single);
  expansion.precision = single ? Precision::single : Precision::twice;
  require_sound(expansion);
  return predictor_of(std::move(expansion), {}, std::move(recipe));
}

}  // namespace

SharedPredictor predictor_of(Expansion expansion, const Device& device, std::optional<RidgeRecipe> recipe) {
  if (expansion.precision == Precision::single)
    return std::make_shared<ExpansionPredictor<float>>(std::move(expansion), device, std::move(recipe));
  return std::make_shared<ExpansionPredictor<double>>(std::move(expansion), device, std::move(recipe));
}

void require_sound(const Expansion& expansion) {
  const auto& [basis, dense, bias, precision, readout] = expansion;
  const std::size_t inner = dense.rows() > 0 ? dense.rows() : basis.size();
  ByteReader::require(dense.rows() == 0 || dense.columns() == basis.size());
  ByteReader::require(readout ? readout->columns == inner && readout->rows() == bias.size()
                              : dense.rows() == bias.size());
}

extern const PredictorKind kExpansionKind{"expansion", load_expansion};

}  // namespace bary
