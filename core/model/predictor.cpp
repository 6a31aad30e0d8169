#include <bary/model/archive.hpp>
#include <bary/model/predictor.hpp>

namespace bary {

// Each is defined by its file in predictors/. The last is made of others.
extern const PredictorKind kExpansionKind, kLookupKind, kNeighboursKind, kRidgeWeightsKind, kForestKind,
    kForestWeightsKind, kCompletionKind, kBlendKind;
constexpr std::array kPredictorKinds{&kExpansionKind,    &kLookupKind, &kNeighboursKind,
                                     &kRidgeWeightsKind, &kForestKind, &kForestWeightsKind,
                                     &kCompletionKind,   &kBlendKind};

double Predictor::cost() const {
  constexpr double kExponential = 100;
  const Rows centres = rows();
  const auto columns = static_cast<double>(width());
  return 100 * columns +
         static_cast<double>(centres.size()) * (2 * (centres.entries() + columns) + kExponential);
}

void transfer(Writer& archive, SharedPredictor& predictor) { archive.write_kind(*predictor); }
void transfer(Reader& archive, SharedPredictor& predictor) { predictor = archive.read_kind(kPredictorKinds); }

SharedPredictor read_member(Reader& archive) {
  return archive.read_kind(std::span(kPredictorKinds).first(kPredictorKinds.size() - 1));
}

}  // namespace bary
