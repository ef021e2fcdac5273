// Markers for code that the CPU and CUDA loops share.
#pragma once

#include <array>
#include <cstdint>

#ifdef __CUDACC__
#define BENCH_INLINE __host__ __device__ __forceinline__
#else
#define BENCH_INLINE inline __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__)
#define BENCH_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define BENCH_UNROLL
#else
#define BENCH_UNROLL _Pragma("GCC unroll 32")
#endif

namespace bench {

using Index = std::int64_t;
using Index3 = std::array<Index, 3>;

BENCH_INLINE constexpr Index volume(const Index3& extent) {
  return extent[0] * extent[1] * extent[2];
}

BENCH_INLINE constexpr Index round_up(Index value, Index multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace bench
