#include <bary/algebra/machine.hpp>
#include <bary/kernels/device_blocks.hpp>

namespace bary {

template <class T>
DeviceBlocks<T>::DeviceBlocks(Basis basis, Device device)
    : device_(std::move(device)), host_(std::move(basis)) {
  if (device_.is_host() || !host_.is_dense_kernel() || host_.basis().kernel.has_trend()) return;
  centres_ = upload(host_.basis().centres, 0, size());
}

template <class T>
std::size_t DeviceBlocks<T>::height(std::size_t on_host) const {
  constexpr std::size_t kEntries = std::size_t{1} << 27;
  return device_.is_host() ? on_host : kEntries / std::max(size(), basis().centres.width()) + 1;
}

template <class T>
Buffer<T> DeviceBlocks<T>::upload(const Rows& rows, std::size_t first, std::size_t count) const {
  Matrix<T> dense(count, rows.width());
  parallel_pieces(count, 1024, [&](std::size_t start, std::size_t length) {
    host_.densify(rows, first + start, dense.view().slice(start, length));
  });
  return {backend(), dense.view()};
}

template <class T>
void DeviceBlocks<T>::fill(const Rows& rows, std::size_t first, View<T> out) const {
  if (device_.is_host()) return host_.fill(rows, first, out);
  for (std::size_t start = 0; start < out.rows; start += height(0)) {
    const View<T> block = out.slice(start, height(0));
    if (centres_.empty()) {
      Matrix<T> values(block.rows, block.columns);
      host_.fill(rows, first + start, values.view());
      backend().copy(values, block);
    } else {
      device_.accelerator<T>()->kernel(basis().kernel, upload(rows, first + start, block.rows), centres_,
                                       block);
    }
  }
}

template <class T>
void DeviceBlocks<T>::gram(View<T> out) const {
  if (device_.is_host()) return host_.gram(out);
  centres_.empty() ? fill(basis().centres, 0, out) : band(0, out);
}

template <class T>
void DeviceBlocks<T>::band(std::size_t first, View<T> out) const {
  if (centres_.empty()) {
    Matrix<T> values(out.rows, size());
    host_.fill(basis().centres, first, values.view());
    return backend().copy(values.view().slice_columns(first, size()), out);
  }
  const In<T> later = centres_.view().slice(first, size());
  device_.accelerator<T>()->kernel(basis().kernel, later.slice(0, out.rows), later, out);
  if (!basis().kernel.is_distance()) return;
  const std::vector<T> ones(out.rows, 1);
  backend().copy({ones.data(), out.rows, 1}, diagonal_of(out));
}

template <class T>
void DeviceBlocks<T>::combine(const Rows& rows, std::size_t first, In<T> coefficients,
                              View<double> out) const {
  if (device_.is_host()) return host_.combine(rows, first, coefficients, out);
  const Buffer<T> scratch(backend(), std::min(height(0), out.rows), size());
  for (std::size_t start = 0; start < out.rows; start += height(0)) {
    const View<T> block = scratch.view().slice(0, out.rows - start);
    fill(rows, first + start, block);
    const Buffer<T> values(backend(), block.rows, out.columns);
    backend().multiply(block, Op::plain, coefficients, Op::transposed, values.view(), 1, 0);
    assign(out.slice(start, block.rows), values.download().view());
  }
}

template class DeviceBlocks<float>;
template class DeviceBlocks<double>;

}  // namespace bary
