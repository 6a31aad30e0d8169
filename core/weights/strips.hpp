// The n × M kernel matrix of a source against the centres, in strips of rows. Those that fit are kept, and
// the others are computed again in each pass.
#pragma once

#include <atomic>
#include <cmath>

#include <bary/algebra/machine.hpp>
#include <bary/algebra/thin.hpp>
#include <bary/weights/system.hpp>

namespace bary {

template <class T>
class Strips {
 public:
  // All must outlive this object.
  Strips(const RidgeTask& task, const RowSource& source, const DeviceBlocks<T>& blocks)
      : task_(task), source_(source), blocks_(blocks) {}

  bool keeps_all() const { return kept_.empty() || !kept_.back().block.empty(); }

  // The first pass, which keeps up to `bytes` of strips. It also adds up the squares of each column of Y.
  CrossMoments project_targets(double bytes, std::vector<double>& squares) {
    CrossMoments moments(task_.targets(), blocks_.size());
    std::vector<Lane> lanes = make_lanes(task_.targets() + 1);
    std::size_t done = 0;
    source_.replay(true, [&](const RowBatch& batch) {
      const std::size_t base = kept_.size();
      for (std::size_t first = 0; first < batch.rows.size(); first += height_) {
        const RowBatch own = batch.slice(first, height_);
        bytes -= static_cast<double>(sizeof(T) * own.rows.size() * blocks_.size());
        kept_.emplace_back();
        if (bytes < 0) continue;
        kept_.back() = {{backend(), own.rows.size(), blocks_.size()},
                        {own.weights.begin(), own.weights.end()}};
      }
      const Matrix<double> columns = task_.columns_of(batch);
      Matrix<double> weighted = columns;
      if (!batch.weights.empty()) as_matrix(weighted) *= as_row(batch.weights).asDiagonal();
      as_row(moments.sums) += as_matrix(weighted).rowwise().sum().transpose();
      for (std::size_t j = 0; j < squares.size(); ++j)
        squares[j] += as_row(weighted.row(j)).dot(as_row(columns.row(j)));
      over(lanes, base, kept_.size(), moments.products, [&](Lane& lane, std::size_t strip) {
        const std::size_t first = (strip - base) * height_;
        task_.monitor.progress("fitting", (done + first) * source_.team.size, source_.size);
        const View<T> block = compute(lane, strip, batch.rows.slice(first, height_));
        const Buffer<T> y(backend(), weighted.view().slice_columns(first, height_));
        backend().multiply(y, Op::plain, block, Op::plain, lane.partial.view(), 1, 0);
      });
      done += batch.rows.size();
    });
    source_.team.sum(squares);
    source_.team.sum(moments.sums);
    source_.team.sum(moments.products.span());
    return moments;
  }

  // (v Kᵀ − offsets) W K, for rows v on the device with an offset each.
  Matrix<double> normal_product(In<T> v, std::span<const double> offsets) {
    std::vector<Lane> lanes = make_lanes(v.rows);
    Matrix<double> sums(v.rows, blocks_.size());
    std::size_t base = 0;
    const auto add_rows = [&](const RowBatch& batch) {
      const std::size_t end = base + (batch.rows.size() + height_ - 1) / height_;
      if (end > kept_.size()) throw InputError("the data changed while it was being read");
      over(lanes, base, end, sums, [&](Lane& lane, std::size_t strip) {
        const RowBatch own = batch.slice((strip - base) * height_, height_);
        const Buffer<T>& kept = kept_[strip].block;
        normal(lane, v, offsets, kept.empty() ? compute(lane, strip, own.rows) : kept.view(), own.weights);
      });
      base = end;
    };
    if (keeps_all()) {
      over(lanes, 0, kept_.size(), sums, [&](Lane& lane, std::size_t strip) {
        normal(lane, v, offsets, kept_[strip].block, kept_[strip].weights);
      });
    } else {
      source_.replay(false, add_rows);
    }
    source_.team.sum(sums.span());
    return sums;
  }

 private:
  struct Kept {
    Buffer<T> block;
    std::vector<double> weights;
  };
  // What one thread works with.
  struct Lane {
    Buffer<T> scratch;
    Buffer<T> images;   // of a strip's rows
    Buffer<T> partial;  // its result
  };

  const Backend<T>& backend() const { return blocks_.backend(); }
  bool on_host() const { return task_.options.device.is_host(); }

  std::vector<Lane> make_lanes(std::size_t width) const {
    std::vector<Lane> lanes(on_host() ? threads_in_use() : 1);
    for (Lane& lane : lanes) lane = {{}, {backend(), width, height_}, {backend(), width, blocks_.size()}};
    return lanes;
  }

  // A free lane takes the next strip. Their results are added in order and in double precision, so the sums
  // are the same on any number of threads.
  template <class Work>
  void over(std::vector<Lane>& lanes, std::size_t first, std::size_t last, Matrix<double>& sums,
            Work work) const {
    const std::size_t wave = lanes.size() * ((std::size_t{1} << 22) / (sums.span().size() + 1) + 1);
    for (; first < last; first += wave) {
      std::vector<Matrix<T>> partials(std::min(wave, last - first));
      std::atomic<std::size_t> next = 0;
      parallel_for(lanes.size(), [&](std::size_t lane) {
        for (std::size_t k = next++; k < partials.size(); k = next++) {
          task_.monitor.stop_if_cancelled();
          work(lanes[lane], first + k);
          partials[k] = lanes[lane].partial.download();
        }
      });
      parallel_pieces(sums.span().size(), 1 << 14, [&](std::size_t start, std::size_t count) {
        for (const Matrix<T>& partial : partials)
          as_row(sums.span().subspan(start, count)) +=
              as_row(partial.span().subspan(start, count)).template cast<double>();
      });
    }
  }

  View<T> compute(Lane& lane, std::size_t strip, const Rows& rows) const {
    const Buffer<T>& kept = kept_[strip].block;
    if (kept.empty() && lane.scratch.empty()) lane.scratch = {backend(), height_, blocks_.size()};
    const View<T> block = (kept.empty() ? lane.scratch : kept).view().slice(0, rows.size());
    blocks_.fill(rows, 0, block);
    return block;
  }

  // A thin product is bound by memory, so each panel of rows is used twice while it is in the cache.
  void normal(Lane& lane, In<T> v, std::span<const double> offsets, In<T> block, RowWeights weights) const {
    const std::size_t step = on_host() && v.rows <= thin::kMostRows ? 16 : block.rows;
    for (std::size_t first = 0; first < block.rows; first += step) {
      const In<T> panel = block.slice(first, step);
      const View<T> images = lane.images.view().slice_columns(0, panel.rows);
      backend().multiply(v, Op::plain, panel, Op::transposed, images, 1, 0);
      change_on_host(task_.options.device, images, [&](View<T> values) {
        as_matrix(values).colwise() -= as_row(offsets).transpose().cast<T>();
        if (!weights.empty())
          as_matrix(values).array().rowwise() *=
              as_row(weights.subspan(first, panel.rows)).template cast<T>().array();
      });
      backend().multiply(images, Op::plain, panel, Op::plain, lane.partial.view(), 1, first == 0 ? 0 : 1);
    }
  }

  const RidgeTask& task_;
  const RowSource& source_;
  const DeviceBlocks<T>& blocks_;
  std::size_t height_ = std::min(blocks_.height(512), source_.size);
  std::vector<Kept> kept_;  // for each strip; empty from the first that does not fit
};

}  // namespace bary
