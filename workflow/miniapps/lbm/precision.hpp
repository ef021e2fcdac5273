// The precisions of Lehmann et al., Phys. Rev. E 106, 015308 (2022). A population is stored less
// its lattice weight, times `scale`. The collision works on the scaled values, so scaling is free.
#pragma once

#include "common/float16.hpp"

namespace bench::lbm {

template <class T>
struct Unconverted {
  using Real = T;
  using Stored = T;
  static constexpr T scale = 1;
  template <class V>
  BENCH_INLINE static V decode(V value) {
    return value;
  }
  template <class V>
  BENCH_INLINE static V encode(V value) {
    return value;
  }
};

// `tolerance` bounds the error of beltrami.hpp, which the grid's resolution dominates.
struct fp64 : Unconverted<double> {
  static constexpr const char* name = "fp64";
  static constexpr double tolerance = 0.015;
};

struct fp32 : Unconverted<float> {
  static constexpr const char* name = "fp32";
  static constexpr double tolerance = 0.015;
};

struct fp16s : IeeeHalf {
  using Real = float;
  using Stored = std::int16_t;
  static constexpr float scale = 32768;
  static constexpr const char* name = "fp16s";
  static constexpr double tolerance = 0.02;
};

struct fp16c : CustomHalf<> {
  using Real = float;
  using Stored = std::int16_t;
  static constexpr float scale = 1;
  static constexpr const char* name = "fp16c";
  static constexpr double tolerance = 0.02;
};

}  // namespace bench::lbm
