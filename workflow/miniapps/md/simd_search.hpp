// Building lists on a CPU. The atoms of a cluster share their candidates, which are gathered first,
// so that the tests of distance run in long loops without a branch.
#pragma once

#include <vector>

#include "md/tiles.hpp"

namespace bench::md {

// The first slots of the clusters that may be within reach of one.
class Candidates {
 public:
  template <class Kind, class Real>
  BENCH_INLINE void find(const Real* points, const Finder<Real>& finder, Slot first) {
    using Firsts = simd::Vec<Slot, batch>;
    Real low[3], high[3];
    bound_cluster<Kind>(points, first, low, high);
    size_t count = 0;
    finder.for_each_run(low, high, [&](Slot begin, Slot end) {
      begin &= -cluster_size;
      const size_t more = static_cast<unsigned>(end - begin + cluster_size - 1) / cluster_size;
      if (count + more + batch > firsts_.size()) firsts_.resize(2 * (count + more + batch));
      size_t i = 0;
      do {  // Most runs take one round, whatever their length.
        simd::store(&firsts_[count + i],
                    begin + cluster_size * (Slot(i) + Firsts{0, 1, 2, 3, 4, 5, 6, 7}));
      } while ((i += batch) < more);
      count += more;
    });
    count_ = count;
  }

  size_t size() const { return count_; }
  const Slot* begin() const { return firsts_.data(); }
  const Slot* end() const { return begin() + count_; }

 private:
  static constexpr int batch = 8;
  std::vector<Slot> firsts_;
  size_t count_ = 0;
};

template <class Kind, class Real>
class ClusterSearch {
 public:
  BENCH_INLINE void operator()(const Lists<Kind, Real>& lists, const Candidates& candidates,
                               Real reach_squared, Slot first) {
    using V = Lanes<Real>;
    if (found_.size() < candidates.size()) found_.resize(2 * candidates.size());
    const Real* const points = lists.points;
    for (int row = 0; row < cluster_size; row += Kind::rows) {
      auto own = own_lanes<Kind>(points, first + row);
      own[0] = own[0] < Real(far) ? own[0] : -own[0];  // Two empty slots are no pair.
      const unsigned itself = 0x8421u >> cluster_size * row;
      typename Kind::Entry* next = found_.data();
      for (const Slot other : candidates) {
        const V r2 = Tile<Real>(own, cluster_lanes(points, other)).r2;
        const unsigned pairs = simd::lanes_below(r2, simd::broadcast<V>(reach_squared)) &
                               ~(other == first ? itself : 0);
        *next = {other, pairs};
        next += pairs != 0;
      }
      const Index group = (first + row) / Kind::rows;
      const int count = lists.counts[group] = static_cast<int>(next - found_.data());
      std::copy_n(found_.data(), std::min(count, lists.capacity), &lists.entry(group, 0));
    }
  }

 private:
  std::vector<typename Kind::Entry> found_;
};

template <class Real>
class VerletSearch {
  using V = Lanes<Real>;
  using Slots = simd::MaskOf<V>;  // as wide as a Real, so that the same lanes are chosen
  static constexpr int lanes = tile_lanes<Real>, clusters = lanes / cluster_size;

  struct Near {
    std::array<V, 4> points;
    Slots slots;
  };

 public:
  BENCH_INLINE void operator()(const Lists<Verlet, Real>& lists, const Candidates& candidates,
                               Real reach_squared, Slot first) {
    const size_t tiles = collect(lists, candidates);
    for (Slot slot = first; slot < first + cluster_size; ++slot) {
      const auto own = own_lanes<Verlet>(lists.points, slot);
      int count = 0;
      for (size_t i = 0; i < tiles && own[0][0] < far; ++i) {
        const V r2 = Tile<Real>(own, near_[i].points).r2;
        const V limit = near_[i].slots == slot ? V{} : simd::broadcast<V>(reach_squared);
        count += simd::store_chosen(&found_[count], simd::lanes_below(r2, limit),
                                    simd::bit_cast<V>(near_[i].slots));
      }
      lists.counts[slot] = count;
      if (count > lists.capacity) continue;
      simd::store(&found_[count], simd::broadcast<Slots>(lists.empty_slot));
      for (int i = 0; i < count; i += lanes) {
        simd::store(&lists.entry(slot, i), simd::convert<Slot>(simd::load<Slots>(&found_[i])));
      }
    }
  }

 private:
  // Lays the candidates' points out as tiles, and returns the number of those.
  BENCH_INLINE size_t collect(const Lists<Verlet, Real>& lists, const Candidates& candidates) {
    const size_t tiles = round_up(candidates.size(), clusters) / clusters;
    if (near_.size() < tiles) {
      near_.resize(2 * tiles);
      found_.resize((2 * tiles + 1) * lanes);
    }
    for (size_t tile = 0, next = 0; tile < tiles; ++tile) {
      Slot slots[lanes];
      for (int lane = 0; lane < lanes; lane += cluster_size, ++next) {
        const Slot from = next < candidates.size() ? candidates.begin()[next] : lists.empty_slot;
        for (int i = 0; i < cluster_size; ++i) slots[lane + i] = from + i;
      }
      near_[tile].points = simd::gather_rows<V>(lists.points, slots);
      for (int lane = 0; lane < lanes; ++lane) near_[tile].slots[lane] = slots[lane];
    }
    return tiles;
  }

  std::vector<Near> near_;
  std::vector<Real> found_;
};

}  // namespace bench::md
