// Blocks of a basis in a device's memory. An accelerator computes those of dense rows itself, and is sent the
// others, so that sparse rows stay sparse.
#pragma once

#include <bary/algebra/backend.hpp>
#include <bary/kernels/basis.hpp>

namespace bary {

// The methods are those of Blocks. Views of T lie on the device, and the others on the host.
template <class T>
class DeviceBlocks {
 public:
  DeviceBlocks(Basis basis, Device device);

  const Backend<T>& backend() const { return device_.backend<T>(); }
  const Basis& basis() const { return host_.basis(); }
  std::size_t size() const { return host_.size(); }
  // Rows of a block that keep the device busy, where the host would take `on_host`.
  std::size_t height(std::size_t on_host) const;

  void fill(const Rows& rows, std::size_t first, View<T> out) const;
  // An accelerator fills both triangles.
  void gram(View<T> out) const;
  // Rows of that matrix from `first` on, and its columns from there on. For an accelerator only.
  void band(std::size_t first, View<T> out) const;
  void combine(const Rows& rows, std::size_t first, In<T> coefficients, View<double> out) const;

 private:
  Buffer<T> upload(const Rows& rows, std::size_t first, std::size_t count) const;

  Device device_;
  Blocks<T> host_;
  Buffer<T> centres_;  // empty unless the accelerator computes the kernel
};

}  // namespace bary
