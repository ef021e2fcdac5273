// The search and the forces in SIMD tiles: a CPU's kernels. thread_kernels.hpp has the same for a
// GPU. A tile reads 8 bytes of a cluster list, or 4 a lane of a Verlet list; points come from
// cache.
#pragma once

#include "md/potentials.hpp"
#include "md/simd_search.hpp"
#include "md/tile_sums.hpp"

namespace bench::md {

// Looking a pair up in EAM's tables costs far more than finding its distance, and most lanes of a
// tile are past the cutoff. So the distances within it are packed, for a few groups at a time;
// the tables are read for full vectors of those; and the results are dealt back to their lanes.
template <class Kind, class Real>
class PackedPairs {
  using V = Lanes<Real>;
  static constexpr int lanes = tile_lanes<Real>;

 public:
  static constexpr int groups = 8 / Kind::rows;

  explicit PackedPairs(int capacity)
      : room_(groups * capacity * Kind::pairs_per_entry + lanes),
        values_(2 * room_),
        chosen_(room_ / lanes) {}

  // `look_up(r2, first, second)` stores one vector of results, or two.
  template <class LookUp>
  BENCH_INLINE void fill(const Lists<Kind, Real>& lists, Index from, Index to, Real cutoff_squared,
                         LookUp look_up) {
    const V limit = simd::broadcast<V>(cutoff_squared);
    Real* end = values_.data();
    unsigned* chosen = chosen_.data();
    for (Index group = from; group < to; ++group) {
      for_each_tile(lists, group, [&](const Tile<Real>& tile) BENCH_INLINED {
        const unsigned within = *chosen++ = simd::lanes_below(tile.r2, limit);
        end += simd::store_chosen(end, within, tile.r2);
      });
    }
    simd::store(end, limit);
    const size_t room = room_;
    for (Real* at = values_.data(); at < end; at += lanes)
      look_up(simd::load<V>(at), at, at + room);
  }

  // Gives the results for the tiles in the order in which they were filled.
  struct Dealer {
    const Real* values;
    const unsigned* chosen;
    size_t room;

    BENCH_INLINE std::array<V, 2> next() {
      const unsigned within = *chosen++;
      const Real* const from = std::exchange(values, values + __builtin_popcount(within));
      return {simd::load_chosen<V>(from, within), simd::load_chosen<V>(from + room, within)};
    }
  };
  Dealer dealer() const { return {values_.data(), chosen_.data(), room_}; }

 private:
  size_t room_;
  space::Buffer<Real> values_;
  space::Buffer<unsigned> chosen_;
};

struct SimdKernels {
  template <class Real>
  using Clusters = Cluster<tile_lanes<Real> / cluster_size>;
  static constexpr bool interleaves_lists = false;
  template <class Kind, class Real>
  static constexpr int entries_per_step = tile_lanes<Real> / Kind::pairs_per_entry;

  template <class Kind, class Real>
  static void search(const Lists<Kind, Real> lists, const Finder<Real> finder, Real reach_squared) {
#pragma omp parallel firstprivate(lists, finder)
    {
      Candidates candidates;
      std::conditional_t<std::is_same_v<Kind, Verlet>, VerletSearch<Real>,
                         ClusterSearch<Kind, Real>>
          sift;
#pragma omp for schedule(static)
      for (Slot first = 0; first < lists.own_slots; first += cluster_size) {
        candidates.find<Kind>(lists.points, finder, first);
        sift(lists, candidates, reach_squared, first);
      }
    }
  }

  template <class Kind, class Real, class Potential, class Total>
  static void densities(const Lists<Kind, Real> lists, const Potential potential, Total* density) {
    for_each_packed(
        lists, potential.cutoff_squared,
        [=](Lanes<Real> r2, Real* first, Real*)
            BENCH_INLINED { simd::store(first, potential.pair(r2).density); },
        [=](Index group, auto& dealer) BENCH_INLINED {
          LaneSums<Real, Total> sums;
          for_each_tile(lists, group, [&](const Tile<Real>&) { sums.add(dealer.next()[0]); });
          sums.template store<Kind::rows>(density + group * Kind::rows);
        });
  }

  // All x first, then all y, then all z.
  template <class Kind, class Real, class Potential, class Total>
  static void forces(const Lists<Kind, Real> lists, const Potential potential, Total* force) {
    if constexpr (Potential::is_embedded) {
      for_each_packed(
          lists, potential.cutoff_squared,
          [=](Lanes<Real> r2, Real* first, Real* second) BENCH_INLINED {
            const auto terms = potential.pair(r2);
            simd::store(first, terms.push);
            simd::store(second, terms.density_push);
          },
          [=](Index group, auto& dealer) BENCH_INLINED {
            sum_forces(lists, group, force, [&](const Tile<Real>& tile) BENCH_INLINED {
              const auto [push, density_push] = dealer.next();
              return push + tile.both_slopes * density_push;
            });
          });
    } else if constexpr (sizeof(Total) > sizeof(Real) && !std::is_same_v<Kind, Verlet>) {
      forces_in_two_passes(lists, potential, force);
    } else {
      space::for_each(lists.groups(), [=](Index group) BENCH_INLINED {
        sum_forces(lists, group, force, [&](const Tile<Real>& tile) BENCH_INLINED {
          return potential.pair(tile.r2).push;
        });
      });
    }
  }

 private:
  // With widened sums, a tile is too long a chain for many to overlap, and needs more registers
  // than AVX2 has. So a group's pushes are found first, and summed in a loop of their own.
  template <class Kind, class Real, class Potential, class Total>
  static void forces_in_two_passes(const Lists<Kind, Real> lists, const Potential potential,
                                   Total* force) {
#pragma omp parallel firstprivate(lists, potential, force)
    {
      const space::Buffer<Lanes<Real>> pushes(lists.capacity);
#pragma omp for schedule(static)
      for (Index group = 0; group < lists.groups(); ++group) {
        Lanes<Real>* push = pushes.data();
        for_each_tile(lists, group, [&](const Tile<Real>& tile) BENCH_INLINED {
          *push++ = potential.pair(tile.r2).push;
        });
        push = pushes.data();
        ForceSums<Kind, Real, Total> sums;
        for_each_tile(lists, group,
                      [&](const Tile<Real>& tile) BENCH_INLINED { sums.add(*push++, tile); });
        store_forces(sums, lists, group, force);
      }
    }
  }

  template <class Kind, class Real, class Total, class Push>
  BENCH_INLINE static void sum_forces(const Lists<Kind, Real>& lists, Index group, Total* force,
                                      Push push_in) {
    ForceSums<Kind, Real, Total> sums;
    // Each tile is added while the next waits for its division.
    Tile<Real> last({}, {});
    Lanes<Real> push{};
    for_each_tile(lists, group, [&](const Tile<Real>& tile) BENCH_INLINED {
      sums.add(std::exchange(push, push_in(tile)), last);
      last = tile;
    });
    sums.add(push, last);
    store_forces(sums, lists, group, force);
  }

  template <class Kind, class Real, class Total>
  BENCH_INLINE static void store_forces(const ForceSums<Kind, Real, Total>& sums,
                                        const Lists<Kind, Real>& lists, Index group, Total* force) {
    const Index first = group * Kind::rows;
    BENCH_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      sums.store(axis, lists.points + Kind::at(first, axis),
                 force + Index{axis} * lists.own_slots + first);
    }
  }

  template <class Kind, class Real, class LookUp, class Sum>
  static void for_each_packed(const Lists<Kind, Real> lists, Real cutoff_squared, LookUp look_up,
                              Sum sum) {
#pragma omp parallel firstprivate(lists, look_up, sum)
    {
      PackedPairs<Kind, Real> packed(lists.capacity);
#pragma omp for schedule(static)
      for (Index from = 0; from < lists.groups(); from += packed.groups) {
        const Index to = std::min(lists.groups(), from + packed.groups);
        packed.fill(lists, from, to, cutoff_squared, look_up);
        auto dealer = packed.dealer();
        for (Index group = from; group < to; ++group) sum(group, dealer);
      }
    }
  }
};

}  // namespace bench::md
