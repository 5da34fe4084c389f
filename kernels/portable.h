#pragma once

// Marks arithmetic that the CPU and the GPU share, so that it is written once and rounds alike.
#ifdef __CUDACC__
#define SHOAL_PORTABLE __host__ __device__ __forceinline__
#else
#define SHOAL_PORTABLE [[gnu::always_inline]] inline
#endif

namespace shoal {

SHOAL_PORTABLE unsigned count_bits(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return static_cast<unsigned>(__builtin_popcount(bits));
#endif
}

}  // namespace shoal
