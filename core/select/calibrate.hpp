// The misfits of examples that a model has not seen, as confidence/conformal.hpp defines them.
#pragma once

#include <bary/model/model.hpp>

namespace bary {

Calibration calibrate(const Model& model, const Problem& unseen, const Monitor& monitor);

}  // namespace bary
