// The deposit, the gather and the sort on a GPU. They move the same bytes as those of a CPU.
#pragma once

#include "particle_mesh/cloud_in_cell.hpp"
#include "particle_mesh/particles.hpp"

namespace bench::pm {

// Adds a cell's sums to the mesh: a node at a time where the GPU can, or else value by value.
template <bool ByNode, class Real>
BENCH_INLINE void add_atomically(const CellSums<Real>& sums, Quad<Real>* corner,
                                 const Frame<Real>& frame) {
  BENCH_UNROLL
  for (int i = 0; i < 2 * lines; ++i) {
    const Quad<Real>& sum = i % 2 ? sums.high[i / 2] : sums.low[i / 2];
    Real* const node = corner[frame.line_offset(i / 2) + i % 2].values;
    if constexpr (ByNode) {
      space::atomic_add4(node, sum[0], sum[1], sum[2], sum[3]);
    } else {
      for (int c = 0; c < 4; ++c) space::atomic_add(node + c, sum[c]);
    }
  }
}

// A thread takes 8 particles in a row. Those of one cell add up in its registers, so sorted
// particles need few atomics.
template <class Precision>
struct Deposit {
  using ParticleReal = typename Precision::ParticleReal;
  using Real = typename Precision::MeshReal;

  void operator()(const Particles<ParticleReal>& particles, Mesh<Real>& mesh) const {
    constexpr int run = 8;
    const ParticleArrays<ParticleReal> arrays = particles.arrays();
    const Index count = particles.size();
    const Frame<Real> frame(mesh);
    Quad<Real>* const origin = mesh.origin();
    mesh.clear();
    space::for_each(round_up(count, run) / run, [=] BENCH_KERNEL(Index thread) {
      Four<ParticleReal> x[3][run / 4];  // The arrays have room past their last particle.
      BENCH_UNROLL
      for (int i = 0; i < 3 * run / 4; ++i) {
        x[i % 3][i / 3] = reinterpret_cast<const Four<ParticleReal>*>(arrays.position[i % 3] +
                                                                      thread * run)[i / 3];
      }
      CellSums<Real> sums;
      Index cell = 0;
      BENCH_UNROLL
      for (int p = 0; p < run; ++p) {
        if (thread * run + p >= count) break;
        const Spot<Real> spot =
            frame.spot(x[0][p / 4][p % 4], x[1][p / 4][p % 4], x[2][p / 4][p % 4]);
        if (p > 0 && spot.cell != cell) {
          add_atomically<true>(sums, origin + cell, frame);
          sums = {};
        }
        cell = spot.cell;
        sums.add(spot, quad_of<Real>(arrays.motion[thread * run + p]));
      }
      add_atomically<true>(sums, origin + cell, frame);
    });
    for (int axis = 0; axis < 3; ++axis) mesh.add_ghosts_to_owners(axis);
  }

  double list_bytes() const { return 0; }
};

// What the deposit is measured against: a thread for each particle, and an atomic for each value.
template <class ParticleReal, class Real>
void deposit_plainly(const Particles<ParticleReal>& particles, Mesh<Real>& mesh) {
  const ParticleArrays<ParticleReal> arrays = particles.arrays();
  const Frame<Real> frame(mesh);
  Quad<Real>* const origin = mesh.origin();
  mesh.clear();
  space::for_each(particles.size(), [=] BENCH_KERNEL(Index p) {
    const Spot<Real> spot =
        frame.spot(arrays.position[0][p], arrays.position[1][p], arrays.position[2][p]);
    CellSums<Real> sums;
    sums.add(spot, quad_of<Real>(arrays.motion[p]));
    add_atomically<false>(sums, origin + spot.cell, frame);
  });
  for (int axis = 0; axis < 3; ++axis) mesh.add_ghosts_to_owners(axis);
}

// A warp's particles share a few cells, so most of their nodes come from the first cache.
template <class ParticleReal, class Real>
void gather(const Mesh<Real>& field, Particles<ParticleReal>& particles) {
  const ParticleArrays<ParticleReal> arrays = particles.arrays();
  const Frame<Real> frame(field);
  const Quad<Real>* const origin = field.origin();
  space::for_each(particles.size(), [=] BENCH_KERNEL(Index p) {
    const Spot<Real> spot =
        frame.spot(arrays.position[0][p], arrays.position[1][p], arrays.position[2][p]);
    arrays.field[p] = quad_of<ParticleReal>(interpolate(origin, frame, spot));
  });
}

// CUB's radix sort of each particle's cell and slot.
template <class Real>
class Sort {
 public:
  static constexpr size_t bytes_each = 6 * sizeof(Slot);  // a third of them CUB's own

  // The particles' field is lost.
  void operator()(Particles<Real>& particles, const Decomposition& part) {
    const Index count = particles.size();
    Slot *const cells = memory_.reset(4 * count), *const slots = cells + 2 * count;
    const ParticleArrays<Real> arrays = particles.arrays();
    const Index3 origin = part.origin, extent = part.extent;
    space::for_each(count, [=] BENCH_KERNEL(Index p) {
      Slot cell = 0;
      for (int axis = 2; axis >= 0; --axis) {
        cell = cell * Slot(extent[axis]) + Slot(int(arrays.position[axis][p]) - int(origin[axis]));
      }
      cells[p] = cell;
      slots[p] = Slot(p);
    });
    int bits = 1;
    while (bits < 32 && Index{1} << bits < volume(extent)) ++bits;
    space::sort_by_key(count, bits, cells, cells + count, slots, slots + count);
    rearrange(particles, slots + count);
  }

  double bytes() const { return memory_.bytes(); }

 private:
  space::Buffer<Slot> memory_;
};

}  // namespace bench::pm
