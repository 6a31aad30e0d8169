// An expansion as a predictor.
#pragma once

#include <bary/model/predictors/ridge_weights.hpp>

namespace bary {

// One that ridge regression fitted has weights, which its `recipe` finds again.
SharedPredictor predictor_of(Expansion expansion, const Device& device = {},
                             std::optional<RidgeRecipe> recipe = {});

// Throws unless the sizes of one from a file agree.
void require_sound(const Expansion& expansion);

}  // namespace bary
