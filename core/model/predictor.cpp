#include <bary/model/archive.hpp>
#include <bary/model/predictor.hpp>

namespace bary {

// Each is defined by its file in predictors/.
extern const PredictorKind kExpansionKind, kLookupKind, kNeighboursKind, kRidgeWeightsKind;
constexpr std::array kPredictorKinds{&kExpansionKind, &kLookupKind, &kNeighboursKind, &kRidgeWeightsKind};

void transfer(Writer& archive, SharedPredictor& predictor) { archive.write_kind(*predictor); }
void transfer(Reader& archive, SharedPredictor& predictor) { predictor = archive.read_kind(kPredictorKinds); }

}  // namespace bary
