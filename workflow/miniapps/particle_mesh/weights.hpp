// A CPU finds weights for a block of particles at a time, in SIMD vectors.
#pragma once

#include <algorithm>

#include "particle_mesh/cloud_in_cell.hpp"
#include "particle_mesh/particles.hpp"

namespace bench::pm {

constexpr int block_size = 64;  // Its weights stay in the first cache.

// Work on a block takes turns with finding its weights, and hardware prefetchers stall in between.
// So while at particle `p` of the block that starts at `first`, ask for a part of a later block.
template <class Real>
BENCH_INLINE void prefetch_ahead(const Particles<Real>& particles, Index first, int p,
                                 const Quad<Real>* quads) {
  constexpr int ahead = 2 * block_size;
  __builtin_prefetch(quads + p + ahead);
  __builtin_prefetch(particles.position(std::min(p & 3, 2)) + first + p + ahead);
}

// The spots of a block, with each of their parts in an array of its own.
template <class Real>
struct Weights {
  alignas(64) Index cell[block_size];
  alignas(64) Real across[lines][block_size];
  alignas(64) Real along[block_size];
  const Frame<Real> frame;

  explicit Weights(const Mesh<Real>& mesh) : frame(mesh) {}

  template <class Coordinate>
  BENCH_INLINE void find(const Coordinate* __restrict x, const Coordinate* __restrict y,
                         const Coordinate* __restrict z, int count) {
    const Frame<Real> local = frame;
    for (int p = 0; p < count; ++p) {
      const Spot<Real> found = local.spot(x[p], y[p], z[p]);
      cell[p] = found.cell;
      along[p] = found.along;
      for (int line = 0; line < lines; ++line) across[line][p] = found.across[line];
    }
  }

  BENCH_INLINE Spot<Real> spot(int p) const {
    return {cell[p], {across[0][p], across[1][p], across[2][p], across[3][p]}, along[p]};
  }
};

}  // namespace bench::pm
