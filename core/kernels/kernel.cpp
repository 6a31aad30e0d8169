#include <tuple>

#include <bary/kernels/kernel.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {

bool Kernel::operator==(const Kernel& other) const {
  const auto fields = [](const Kernel& k) {
    return std::tie(k.family, k.gamma, k.nu, k.degree, k.coef0, k.trend.column, k.trend.centre,
                    k.trend.factor);
  };
  return fields(*this) == fields(other);
}

void Kernel::validate() const {
  if (static_cast<std::size_t>(family) >= kFamilyNames.size()) throw UsageError("unknown kernel");
  if (!(gamma > 0) || std::isinf(gamma)) throw UsageError(concat("gamma must be above 0, not ", gamma));
  if (nu != 0.5 && nu != 1.5 && nu != 2.5) throw UsageError(concat("nu must be 0.5, 1.5 or 2.5, not ", nu));
  if (degree < 1 || degree > 64) throw UsageError(concat("the degree must be from 1 to 64, not ", degree));
  if (!(coef0 >= 0) || std::isinf(coef0)) throw UsageError(concat("coef0 must be 0 or more, not ", coef0));
}

std::string Kernel::text() const {
  std::string text = concat(name_of(family), " kernel");
  if (family == Family::matern) text += concat(", nu ", nu);
  if (family == Family::polynomial) text += concat(", degree ", degree, ", coef0 ", coef0);
  if (has_gamma()) text += concat(", gamma ", gamma);
  if (has_trend()) text += concat(", with a trend in feature ", trend.column + 1);
  return text;
}

}  // namespace bary
