#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/learners/sketch.hpp>
#include <bary/tuning/embedding_errors.hpp>

namespace bary {
namespace {

// A row for each of the parts. `folded` has their values, or no rows.
Matrix<double> sketched_errors(const Model& model, const Parts& parts, In<double> folded) {
  constexpr std::size_t kColumns = 64;
  const ModelRecord& record = model.record();
  const bool folds = record.link == Link::folded;
  const Sketch sketch(model.space(), folds ? parts.outputs : record.outputs, kColumns);
  const Matrix<double> known = folds ? Matrix<double>() : sketch.of(record.outputs);
  Matrix<double> errors(parts.size(), sketch.columns());
  const std::size_t step = budget::kBatchValues / record.predictor->width() + 1;
  for (std::size_t first = 0; first < parts.size(); first += step) {
    Matrix<double> values = folded.rows > 0 ? Matrix<double>(folded.slice(first, step))
                                            : model.values(parts.rows.slice(first, step));
    const auto truths = std::span(parts.outputs).subspan(first, values.rows());
    const View<double> own = errors.view().slice(first, step);
    if (folds) {
      const Matrix<double> embedded = embed(model.space(), truths);
      as_matrix(values) -= as_matrix(embedded);
      sketch.add_projection(values, own);
    } else {
      assign(own, sketch.of(truths).view());
      multiply(values, Op::plain, known, Op::plain, own, 1, -1);
    }
  }
  return errors;
}

}  // namespace

EmbeddingErrors embedding_errors(const HeldOut& held_out) {
  EmbeddingErrors all;
  for (const HeldOut::Fold& fold : held_out.folds) {
    const Model& model = fold.model.value();
    const std::size_t most = sdk::has_parts(model.space()) ? budget::kHeldOutParts : 0;
    const Parts parts = Parts::of({model.space(), fold.examples.data, fold.examples.outputs}, {.most = most});
    const Matrix<double> errors = sketched_errors(model, parts, fold.folded);
    const std::size_t first = all.size();
    all.resize(first + fold.examples.size());
    for (std::size_t p = 0; p < parts.size(); ++p) {
      std::vector<double>& own = all[first + (parts.examples.empty() ? p : parts.examples[p])];
      std::ranges::copy(errors.row(p), std::back_inserter(own));
    }
  }
  return all;
}

std::vector<double> error_products(const EmbeddingErrors& a, const EmbeddingErrors& b) {
  std::vector<double> products(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) products[i] = as_row(a[i]).dot(as_row(b[i]));
  return products;
}

}  // namespace bary
