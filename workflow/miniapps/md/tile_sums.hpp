// Sums over the tiles of a group, with one total for each of its atoms.
#pragma once

#include "md/tiles.hpp"

namespace bench::md {

// Sums of vectors of Real, kept in Total.
template <class Real, class Total>
class LaneSums {
  static constexpr int parts = sizeof(Total) / sizeof(Real), width = tile_lanes<Real> / parts;

 public:
  BENCH_INLINE void add(Lanes<Real> terms) {
    if constexpr (parts == 1) {
      sums_[0] += terms;
    } else {
      sums_[0] += simd::half_as_doubles<0>(terms);
      sums_[1] += simd::half_as_doubles<1>(terms);
    }
  }

  // One total for each row.
  template <int Rows>
  BENCH_INLINE void store(Total* totals) const {
    constexpr int row_lanes = tile_lanes<Real> / Rows;
    if constexpr (row_lanes > width) {
      *totals = simd::sum_groups<width>(sums_[0] + sums_[1])[0];
    } else {
      BENCH_UNROLL
      for (int part = 0; part < parts; ++part) {
        const auto summed = simd::sum_groups<row_lanes>(sums_[part]);
        BENCH_UNROLL
        for (int lane = 0; lane < width; lane += row_lanes) *totals++ = summed[lane];
      }
    }
  }

 private:
  simd::Vec<Total, width> sums_[parts] = {};
};

// The sum of push (x_i - x_j), along each axis.
template <class Kind, class Real, class Total,
          bool = (sizeof(Total) > sizeof(Real) && Kind::rows > 1)>
class ForceSums {
 public:
  BENCH_INLINE void add(Lanes<Real> push, const Tile<Real>& tile) {
    BENCH_UNROLL
    for (int axis = 0; axis < 3; ++axis) sums_[axis].add(push * tile.separation[axis]);
  }

  BENCH_INLINE void store(int axis, const Real* /*own*/, Total* totals) const {
    sums_[axis].template store<Kind::rows>(totals);
  }

 private:
  LaneSums<Real, Total> sums_[3];
};

// Widening three products to fp64 would cost as much as all the rest of a pair. So this takes the
// same sum as x_i times the sum of push, less that of push x_j. Both halves of a tile have the same
// x_j, and their products with fp32 values are exact.
template <class Kind>
class ForceSums<Kind, float, double, true> {
  using Wide = simd::Vec<double>;

 public:
  BENCH_INLINE void add(Lanes<float> push, const Tile<float>& tile) {
    const Wide halves[2] = {simd::half_as_doubles<0>(push), simd::half_as_doubles<1>(push)};
    BENCH_UNROLL
    for (int half = 0; half < 2; ++half) {
      pushes_[half] += halves[half];
      BENCH_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        moments_[axis][half] += halves[half] * simd::half_as_doubles<0>(tile.others[axis]);
      }
    }
  }

  BENCH_INLINE void store(int axis, const float* own, double* totals) const {
    BENCH_UNROLL
    for (int half = 0; half < 2; ++half) {
      const Wide push = simd::sum_groups<cluster_size>(pushes_[half]);
      const Wide moment = simd::sum_groups<cluster_size>(moments_[axis][half]);
      BENCH_UNROLL
      for (int lane = 0; lane < simd::lanes<double>; lane += cluster_size) {
        *totals++ = *own++ * push[lane] - moment[lane];
      }
    }
  }

 private:
  Wide pushes_[2] = {}, moments_[3][2] = {};
};

}  // namespace bench::md
