// A tile is one SIMD vector of pairs. In a Verlet list, that is an atom against as many neighbours
// as there are lanes. In a cluster list, it is a cluster against as many rows as fit.
#pragma once

#include "common/masks.hpp"
#include "md/neighbours.hpp"

namespace bench::md {

template <class Real>
constexpr int tile_lanes = std::max(cluster_size, simd::lanes<Real>);
template <class Real>
using Lanes = simd::Vec<Real, tile_lanes<Real>>;

template <class Real>
struct Tile {
  std::array<Lanes<Real>, 4> others;
  Lanes<Real> separation[3], r2, both_slopes;

  BENCH_INLINE Tile(const std::array<Lanes<Real>, 4>& own, const std::array<Lanes<Real>, 4>& other)
      : others(other),
        separation{own[0] - other[0], own[1] - other[1], own[2] - other[2]},
        r2(separation[0] * separation[0] + separation[1] * separation[1] +
           separation[2] * separation[2]),
        both_slopes(own[3] + other[3]) {}
};

// The points of a group's atoms, each in the lanes of its row.
template <class Kind, class Real>
BENCH_INLINE std::array<Lanes<Real>, 4> own_lanes(const Real* points, Index first) {
  const auto spread = [&](int value) {
    const Real* const rows = points + Kind::at(first, value);
    if constexpr (Kind::rows == 1) {
      return simd::broadcast<Lanes<Real>>(*rows);
    } else {  // What it loads past the rows is in the next cluster, at the furthest.
      const auto all = simd::load<Lanes<Real>>(rows);
      return simd::shuffle<simd::Each<cluster_size>, tile_lanes<Real>>(all, all);
    }
  };
  return {spread(0), spread(1), spread(2), spread(3)};
}

template <class Real>
BENCH_INLINE std::array<Lanes<Real>, 4> cluster_lanes(const Real* points, Slot first) {
  const Real* const x = points + 4 * size_t{static_cast<unsigned>(first)};
  using V = Lanes<Real>;
  return {simd::repeat_four<V>(x), simd::repeat_four<V>(x + 4), simd::repeat_four<V>(x + 8),
          simd::repeat_four<V>(x + 12)};
}

// A pair that is not listed gets an r2 past any cutoff.
template <class Kind, class Real, class Visit>
BENCH_INLINE void for_each_tile(const Lists<Kind, Real>& lists, Index group, Visit visit) {
  const Real* const points = lists.points;
  const auto own = own_lanes<Kind>(points, group * Kind::rows);
  const auto *entry = &lists.entry(group, 0), *const end = entry + lists.counts[group];
  if constexpr (std::is_same_v<Kind, Verlet>) {
    for (; entry < end; entry += tile_lanes<Real>) {  // The empty slot fills the last tile.
      visit(Tile<Real>(own, simd::gather_rows<Lanes<Real>>(points, entry)));
    }
  } else {
    for (; entry < end; ++entry) {
      Tile<Real> tile(own, cluster_lanes(points, entry->first));
      tile.r2 = simd::choose(entry->pairs, tile.r2, simd::broadcast<Lanes<Real>>(Real(far)));
      visit(tile);
    }
  }
}

}  // namespace bench::md
