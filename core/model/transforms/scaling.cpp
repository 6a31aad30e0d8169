#include <bary/model/archive.hpp>
#include <bary/model/transforms/entrywise.hpp>
#include <bary/model/transforms/scaling.hpp>

namespace bary {

Scaling::Scaling(const ColumnMoments& moments) {
  if (!moments.sparse) shift = moments.means;
  // A deviation below this share of the mean is the rounding of the sums.
  const double noise = moments.sparse ? 0x1p-20 : 0x1p-50;
  for (std::size_t j = 0; j < moments.means.size(); ++j) {
    const double deviation = std::sqrt(moments.squares[j] / moments.mass);
    factor.push_back(deviation <= noise * std::abs(moments.means[j]) ? 1 : 1 / deviation);
  }
}

void Scaling::save(Writer& archive) const { archive.write(shift, factor); }

Rows Scaling::apply(const Rows& rows) const {
  require_width(rows, factor.size());
  const double* const times = factor.data();
  const double* const minus = shift.data();
  if (shift.empty()) return entrywise(rows, true, [=](std::size_t j, double x) { return x * times[j]; });
  return entrywise(rows, false, [=](std::size_t j, double x) { return (x - minus[j]) * times[j]; });
}

extern const TransformKind kScalingKind{
    .name = "scaling",
    .phase = Phase::tuned,
    .fit = [](const TransformTask& task) -> SharedTransform {
      const bool applies = task.scale != Scale::none && task.blocks.empty();  // or weighing does it
      return applies ? std::make_shared<Scaling>(task.moments()) : nullptr;
    },
    .load = [](Reader& archive) -> SharedTransform {
      const auto scaling = std::make_shared<Scaling>();
      archive(scaling->shift, scaling->factor);
      ByteReader::require(scaling->shift.empty() || scaling->shift.size() == scaling->factor.size());
      return scaling;
    }};

}  // namespace bary
