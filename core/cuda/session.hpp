// The GPU in use, with its library handles. All work goes to the default stream, one call at a time.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <unistd.h>

#include <bary/cuda/sharing.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::cuda {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that the next call does not report it again
  if (status == cudaErrorMemoryAllocation) throw Error("the GPU is out of memory; use fewer --centers");
  throw Error(concat("CUDA failed: ", cudaGetErrorString(status)));
}

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw Error(concat("cuBLAS failed: ", cublasGetStatusString(status)));
}

inline void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw Error(concat("cuSOLVER failed with status ", static_cast<int>(status)));
}

class Session {
 public:
  // Among the devices that CUDA_VISIBLE_DEVICES shows; a lone process takes the first.
  explicit Session(const Team& team) {
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0) {
      throw Error(concat("there is no usable GPU here (", cudaGetErrorString(status), "); use --device cpu"));
    }
    std::array<char, 256> machine{};
    gethostname(machine.data(), machine.size() - 1);
    ordinal_ = ordinal_for(team, machine.data(), count);
    select();
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal_));
    generation = properties.major;
    open_pool();
    check(cublasCreate(&blas));
    check(cusolverDnCreate(&solver));
    check(cusolverGetVersion(&solver_version));
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    memory = memory_for(team, std::string(properties.uuid.bytes, sizeof properties.uuid.bytes), free);
  }
  Session(const Session&) = delete;
  ~Session() {
    cudaSetDevice(ordinal_);
    cusolverDnDestroy(solver);
    cublasDestroy(blas);
    trim_pool();
  }

  // The current device belongs to a thread, and a new thread has device 0.
  void select() const { check(cudaSetDevice(ordinal_)); }
  // For a call that uses a handle.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> take_turn() {
    select();
    return std::unique_lock(turn_);
  }

  // Freed after the work that uses it: in the order of the stream, or without a pool by waiting.
  template <class T>
  std::shared_ptr<T> allocate(std::size_t count) const {
    select();
    const bool pooled = pool_ != nullptr;
    const std::size_t bytes = std::max<std::size_t>(count, 1) * sizeof(T);
    void* block = nullptr;
    check(pooled ? cudaMallocAsync(&block, bytes, pool_, nullptr) : cudaMalloc(&block, bytes));
    const auto release = [pooled, ordinal = ordinal_](T* own) {
      cudaSetDevice(ordinal);
      pooled ? cudaFreeAsync(own, nullptr) : cudaFree(own);
    };
    return {static_cast<T*>(block), release};
  }

  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;
  int solver_version = 0;
  int generation = 0;
  std::size_t memory = 0;  // to plan for, of what was free at the start

 private:
  void open_pool() {
    int has_pools = 0;
    check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, ordinal_));
    if (has_pools == 0) return;
    check(cudaDeviceGetDefaultMemPool(&pool_, ordinal_));
    std::uint64_t keep_all = UINT64_MAX;  // or each wait would hand the freed blocks back to the driver
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_all));
    trim_pool();  // what an earlier fit has freed does not count as free while the pool keeps it
  }
  // A block can go only once the host has seen it freed.
  void trim_pool() const {
    if (pool_ != nullptr && cudaStreamSynchronize(nullptr) == cudaSuccess) cudaMemPoolTrimTo(pool_, 0);
  }

  int ordinal_ = 0;
  cudaMemPool_t pool_ = nullptr;  // if the device has one
  std::recursive_mutex turn_;
};

}  // namespace bary::cuda
