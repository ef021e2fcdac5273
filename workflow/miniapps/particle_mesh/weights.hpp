// Linear (cloud-in-cell) weights, for a block of particles at a time.
#pragma once

#include <algorithm>

#include "particle_mesh/mesh.hpp"
#include "particle_mesh/particles.hpp"

namespace bench::pm {

constexpr int block_size = 64;  // Its weights stay in the first cache.
// A cell has 4 edges along x. Bit 0 of an edge's number says that it is the upper in y; bit 1, in
// z.
constexpr int lines = 4;

// Work on a block takes turns with finding its weights, and hardware prefetchers stall in between.
// So while at particle `p` of the block that starts at `first`, ask for a part of a later block.
template <class Real>
BENCH_INLINE void prefetch_ahead(const Particles<Real>& particles, Index first, int p,
                                 const Quad<Real>* quads) {
  constexpr int ahead = 2 * block_size;
  __builtin_prefetch(quads + p + ahead);
  __builtin_prefetch(particles.position(std::min(p & 3, 2)) + first + p + ahead);
}

template <class Real>
struct Weights {
  alignas(
      64) Index cell[block_size];  // the offset of the cell's lower corner from the mesh's origin
  alignas(64) Real across[lines][block_size];  // the weight of each edge
  alignas(64) Real along[block_size];          // the share of it that goes to the edge's upper node
  Index line_offset[lines];

  explicit Weights(const Mesh<Real>& mesh)
      : origin_(mesh.decomposition().origin), stride_(mesh.stride()) {
    for (int line = 0; line < lines; ++line)
      line_offset[line] = (line & 1) * stride_[1] + (line >> 1) * stride_[2];
  }

  template <class Coordinate>
  BENCH_INLINE void find(const Coordinate* x, const Coordinate* y, const Coordinate* z, int count) {
    const int x0 = origin_[0], y0 = origin_[1], z0 = origin_[2];
    const int row = stride_[1], rows = stride_[2] / stride_[1];
#pragma omp simd
    for (int p = 0; p < count; ++p) {
      const int i = static_cast<int>(x[p]), j = static_cast<int>(y[p]), k = static_cast<int>(z[p]);
      cell[p] = Index{j - y0 + (k - z0) * rows} * row + (i - x0);
      const Real v = y[p] - j, w = z[p] - k;
      along[p] = x[p] - i;
      across[0][p] = (1 - v) * (1 - w);
      across[1][p] = v * (1 - w);
      across[2][p] = (1 - v) * w;
      across[3][p] = v * w;
    }
  }

 private:
  Index3 origin_, stride_;
};

}  // namespace bench::pm
