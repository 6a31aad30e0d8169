// A transform is a fitted map from rows to rows, which stands between a model's inputs and its predictor. It
// is fitted once, to the training rows, and saved. Every learner sees the rows that come out of it, and none
// knows that it is there.
//
// A new one is a file in transforms/ that defines a TransformKind, and a line in the list of transform.cpp.
// Training fits them in the order of that list, each to the rows that the ones before it give.
//
// Laws: saved equals loaded, a row's image does not depend on the other rows, and rows keep their origins.
#pragma once

#include <bary/data/feature_blocks.hpp>
#include <bary/data/moments.hpp>
#include <bary/data/monitor.hpp>
#include <bary/model/predictor.hpp>
#include <bary/weights/plan.hpp>

namespace bary {

class Transform {
 public:
  virtual ~Transform() = default;

  // Its name in a model file.
  virtual std::string_view kind() const = 0;
  virtual void save(Writer& archive) const = 0;
  virtual Rows apply(const Rows& rows) const = 0;
};

using SharedTransform = std::shared_ptr<const Transform>;
using Transforms = std::vector<SharedTransform>;

// Each in turn.
Rows transformed(const Transforms& transforms, Rows rows);

struct TransformTask {
  Rows rows;  // all the training rows, or a uniform sample of a stream
  RowWeights weights{};
  Transforms done{};  // that these rows have been through
  FeatureBlocks blocks{};
  Scale scale = Scale::none;     // of the plain columns
  BlockWeights block_weights{};  // 1 for a block that is not named
  Monitor monitor{};
  std::function<std::string(std::size_t row)> locate{};
  // Whether the target of a row lies far from the others, which vouches for an input that does.
  std::function<bool(std::size_t row)> stands_out{};
  // For a stream: the moments of the plain columns of all its rows, after those transforms.
  using Measure = std::function<ColumnMoments(const Transforms&)>;
  Measure measure{};

  ColumnMoments moments() const {
    return measure ? measure(done) : ColumnMoments::of(plain_columns(rows, blocks), weights);
  }
};

enum class Phase {
  cleaning,  // of a table, before any row is held out. Applied twice, it does no more
  tuned,     // for each fit, as its settings say
  learned    // from the targets too, by code in learners/, so that its kind has no `fit`
};

struct TransformKind {
  std::string_view name;
  Phase phase;
  // Null if it would change nothing.
  SharedTransform (*fit)(const TransformTask& task);
  // The bytes come from a file: it checks them.
  SharedTransform (*load)(Reader& archive);
};

// Fits those of that phase, adds them to task.done, and applies them to task.rows.
void fit_transforms(Phase phase, TransformTask& task);

// With standard columns, and each other block at the weight 1.
Rows evenly_scaled(const Rows& rows, const FeatureBlocks& blocks);

// With its kind in front.
void transfer(Writer& archive, SharedTransform& transform);
void transfer(Reader& archive, SharedTransform& transform);

}  // namespace bary
