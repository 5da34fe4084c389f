// Runs the device code on a GPU. Each host thread has a stream of its own.

#include <cuda_runtime.h>

#include <string>

#include "kernels/cuda/device_backend.h"
#include "kernels/engine.h"

namespace shoal::cuda {
namespace {

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, where the device can recover.
  throw DeviceError(std::string("CUDA could not ") + doing + ": " + cudaGetErrorString(status));
}

struct Block {
  template <class T>
  struct Local {
    T value;
    __device__ T& operator[](unsigned /*thread*/) { return value; }
  };

  __device__ std::size_t index() const { return blockIdx.x; }
  __device__ std::size_t count() const { return gridDim.x; }

  template <class Work>
  __device__ __forceinline__ void each(const Work& work) const {
    work(threadIdx.x);
  }

  template <class Work>
  __device__ __forceinline__ void step(const Work& work) const {
    work(threadIdx.x);
    __syncthreads();
  }

  template <class Work>
  __device__ __forceinline__ void add(Sum* total, const Work& work) const {
    auto sum = static_cast<Word>(work(threadIdx.x));
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0) atomicAdd(reinterpret_cast<Word*>(total), sum);
    __syncthreads();
  }
};

constexpr unsigned kThreadsPerBlock = 256;

template <class Kernel>
__global__ void __launch_bounds__(kThreadsPerBlock)
    run_each(std::size_t count, const __grid_constant__ Kernel kernel) {
  const std::size_t i = std::size_t{blockIdx.x} * kThreadsPerBlock + threadIdx.x;
  if (i < count) kernel(i);
}

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads) run_blocks(const __grid_constant__ Kernel kernel) {
  __shared__ typename Kernel::Shared shared;
  kernel(Block{}, shared);
}

struct Gpu {
  static constexpr std::size_t kChunk = std::size_t{1} << 25U;
  static constexpr std::size_t kBusyBlocks = 2048;

  static void* allocate(std::size_t bytes) {
    void* pointer = nullptr;
    check(cudaMallocAsync(&pointer, bytes, cudaStreamPerThread), "allocate memory");
    return pointer;
  }
  static void release(void* pointer) {
    if (pointer != nullptr) cudaFreeAsync(pointer, cudaStreamPerThread);
  }
  // The source is pageable memory, which CUDA has read by the time this returns.
  static void upload(void* to, const void* from, std::size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread),
          "copy to the device");
  }
  static void download(void* to, const void* from, std::size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread),
          "copy from the device");
    wait();
  }
  static void zero(void* pointer, std::size_t bytes) {
    check(cudaMemsetAsync(pointer, 0, bytes, cudaStreamPerThread), "clear memory");
  }
  static void wait() { check(cudaStreamSynchronize(cudaStreamPerThread), "finish a kernel"); }

  template <class Kernel>
  static void for_each(std::size_t count, const Kernel& kernel) {
    if (count == 0) return;
    const auto blocks = static_cast<unsigned>((count + kThreadsPerBlock - 1) / kThreadsPerBlock);
    run_each<<<blocks, kThreadsPerBlock, 0, cudaStreamPerThread>>>(count, kernel);
    check(cudaGetLastError(), "start a kernel");
  }

  template <class Kernel>
  static void for_blocks(std::size_t count, const Kernel& kernel) {
    run_blocks<<<static_cast<unsigned>(count), Kernel::kThreads, 0, cudaStreamPerThread>>>(kernel);
    check(cudaGetLastError(), "start a kernel");
  }

  static const cudaDeviceProp& properties() {
    static const cudaDeviceProp card = [] {
      cudaDeviceProp read{};
      check(cudaGetDeviceProperties(&read, 0), "read the device's properties");
      return read;
    }();
    return card;
  }
  static std::size_t memory() { return properties().totalGlobalMem; }
  static std::string describe() { return properties().name; }
};

}  // namespace
}  // namespace shoal::cuda

namespace shoal {

std::unique_ptr<Backend> make_cuda_backend() {
  int devices = 0;
  cuda::check(cudaGetDeviceCount(&devices), "find a GPU");
  // Freed memory stays in the pool up to this, so that a window does not wait for the driver.
  std::uint64_t kept_bytes = std::uint64_t{2} << 30U;
  cudaMemPool_t pool = nullptr;
  cuda::check(cudaDeviceGetDefaultMemPool(&pool, 0), "open the device");
  cuda::check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "open the device");
  return std::make_unique<cuda::DeviceBackend<cuda::Gpu>>();
}

}  // namespace shoal
