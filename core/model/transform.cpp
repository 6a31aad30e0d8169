#include <bary/model/archive.hpp>
#include <bary/model/transform.hpp>

namespace bary {

// Each is defined by its file in transforms/.
extern const TransformKind kClippingKind, kQuantilesKind, kScalingKind, kWeighingKind, kMetricKind;
constexpr std::array kTransformKinds{&kClippingKind, &kQuantilesKind, &kScalingKind, &kWeighingKind,
                                     &kMetricKind};

Rows transformed(const Transforms& transforms, Rows rows) {
  for (const SharedTransform& transform : transforms) rows = transform->apply(rows);
  return rows;
}

void fit_transforms(Phase phase, TransformTask& task) {
  for (const TransformKind* kind : kTransformKinds) {
    const SharedTransform transform = kind->phase == phase ? kind->fit(task) : nullptr;
    if (!transform) continue;
    task.rows = transform->apply(task.rows);
    task.done.push_back(transform);
  }
}

Rows evenly_scaled(const Rows& rows, const FeatureBlocks& blocks) {
  TransformTask task{.rows = rows, .blocks = blocks, .scale = Scale::standard};
  fit_transforms(Phase::tuned, task);
  return task.rows;
}

void transfer(Writer& archive, SharedTransform& transform) { archive.write_kind(*transform); }
void transfer(Reader& archive, SharedTransform& transform) { transform = archive.read_kind(kTransformKinds); }

}  // namespace bary
