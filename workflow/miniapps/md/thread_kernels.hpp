// The search and the forces with one thread for each atom or group: a GPU's kernels. Neighbouring
// threads read neighbouring entries. simd_kernels.hpp has the same for a CPU.
#pragma once

#include "md/neighbours.hpp"
#include "md/potentials.hpp"

namespace bench::md {

// The sum over an own slot's neighbours.
template <class Total, class Lists, class Potential>
BENCH_INLINE Total density_at(const Lists& lists, const Potential& potential, Index slot) {
  const auto own = lists.point(slot);
  Total density = 0;
  lists.for_each_neighbour(slot, [&](Slot, const decltype(own)& other) {
    const auto r2 = distance_squared(own, other);
    if (r2 < potential.cutoff_squared) density += potential.pair(r2).density;
  });
  return density;
}

template <class Potential, class Real>
BENCH_INLINE Real push_of(const PairTerms<Real>& terms, Real both_slopes) {
  return Potential::is_embedded ? terms.push + both_slopes * terms.density_push : terms.push;
}

struct ThreadKernels {
  template <class Real>
  using Clusters = Cluster<cluster_size>;
  static constexpr bool interleaves_lists = true;
  // A list's entries are computed in steps of so many.
  template <class Kind, class Real>
  static constexpr int entries_per_step = 1;

  template <class Kind, class Real>
  static void search(const Lists<Kind, Real> lists, const Finder<Real> finder, Real reach_squared) {
    space::for_each(lists.groups(), [=] BENCH_KERNEL(Index group) {
      lists.counts[group] = search_group(lists, finder, reach_squared, group);
    });
  }

  template <class Real>
  BENCH_INLINE static int search_group(const Lists<Verlet, Real>& lists, const Finder<Real>& finder,
                                       Real reach_squared, Index slot) {
    const Four<Real> own = lists.point(slot);
    if (!(own[0] < far)) return 0;
    const Real here[3] = {own[0], own[1], own[2]};
    int count = 0;
    finder.for_each_run(here, here, [&](Slot begin, Slot end) {
      for (Slot other = begin; other < end; ++other) {
        if (other == slot || !(distance_squared(own, lists.point(other)) < reach_squared)) continue;
        if (count < lists.capacity) lists.entry(slot, count) = other;
        ++count;
      }
    });
    return count;
  }

  template <class Real>
  BENCH_INLINE static int search_group(const Lists<Clusters<Real>, Real>& lists,
                                       const Finder<Real>& finder, Real reach_squared,
                                       Index group) {
    const Slot first = group * cluster_size;
    Real low[3], high[3];
    bound_cluster<Clusters<Real>>(lists.points, first, low, high);
    Four<Real> own[cluster_size];
    BENCH_UNROLL
    for (int row = 0; row < cluster_size; ++row) {
      own[row] = lists.point(first + row);
      if (!(own[row][0] < far)) own[row][0] = -far;  // Two empty slots are no pair.
    }
    int count = 0;
    finder.for_each_run(low, high, [&](Slot begin, Slot end) {
      for (Slot other = begin - begin % cluster_size; other < end; other += cluster_size) {
        const auto* const values = reinterpret_cast<const Four<Real>*>(lists.points) + other;
        const Four<Real> x = values[0], y = values[1], z = values[2];
        unsigned pairs = 0;
        BENCH_UNROLL
        for (int bit = 0; bit < cluster_size * cluster_size; ++bit) {
          const int j = bit % cluster_size;
          const Real r2 =
              distance_squared(own[bit / cluster_size], Four<Real>{x[j], y[j], z[j], 0});
          pairs |= unsigned{r2 < reach_squared} << bit;
        }
        if (other == first) pairs &= ~0x8421u;
        if (!pairs) continue;
        if (count < lists.capacity) lists.entry(group, count) = {other, pairs};
        ++count;
      }
    });
    return count;
  }

  template <class Kind, class Real, class Potential, class Total>
  static void densities(const Lists<Kind, Real> lists, const Potential potential, Total* density) {
    space::for_each(lists.own_slots, [=] BENCH_KERNEL(Index slot) {
      density[slot] = density_at<Total>(lists, potential, slot);
    });
  }

  // All x first, then all y, then all z.
  template <class Kind, class Real, class Potential, class Total>
  static void forces(const Lists<Kind, Real> lists, const Potential potential, Total* force) {
    space::for_each(lists.own_slots, [=] BENCH_KERNEL(Index slot) {
      const Four<Real> own = lists.point(slot);
      Total sums[3] = {};
      lists.for_each_neighbour(slot, [&](Slot, const Four<Real>& other) {
        const Real r2 = distance_squared(own, other);
        if (!(r2 < potential.cutoff_squared)) return;
        const Real push = push_of<Potential>(potential.pair(r2), own[3] + other[3]);
        for (int axis = 0; axis < 3; ++axis) sums[axis] += push * (own[axis] - other[axis]);
      });
      for (Index axis = 0; axis < 3; ++axis) force[axis * lists.own_slots + slot] = sums[axis];
    });
  }
};

}  // namespace bench::md
