#include <bary/algebra/bfloat.hpp>
#include <bary/algebra/modules.hpp>

namespace bary {

BfloatProduct* bfloat_product() {
  static BfloatProduct* const product = []() -> BfloatProduct* {
    try {
      return module_entry<BfloatProduct*()>("dnnl", "oneDNN")();
    } catch (const Error&) {  // it only saves time
      return nullptr;
    }
  }();
  return product;
}

}  // namespace bary
