#include <bary/model/archive.hpp>
#include <bary/model/transform.hpp>

namespace bary {

// Each is defined by its file in transforms/.
extern const TransformKind kClippingKind, kScalingKind;
constexpr std::array kTransformKinds{&kClippingKind, &kScalingKind};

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

void transfer(Writer& archive, SharedTransform& transform) { archive.write_kind(*transform); }
void transfer(Reader& archive, SharedTransform& transform) { transform = archive.read_kind(kTransformKinds); }

}  // namespace bary
