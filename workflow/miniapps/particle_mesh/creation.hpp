// Makes a rank's particles where they will live.
#pragma once

#include "common/decomposition.hpp"
#include "particle_mesh/particles.hpp"
#include "particle_mesh/workload.hpp"

namespace bench::pm {

// The slot of the first particle of each of a rank's rows of cells, and the end of the last.
inline std::vector<Index> row_starts(const Population& population, const Decomposition& part) {
  const auto [x, y, z] = part.origin;
  std::vector<Index> starts{0};
  for (Index row = 0; row < part.extent[1] * part.extent[2]; ++row) {
    const Index j = y + row % part.extent[1], k = z + row / part.extent[1];
    starts.push_back(starts.back() + population.first(x + part.extent[0], j, k) -
                     population.first(x, j, k));
  }
  return starts;
}

// The particles of one cell, by their numbers in the whole box.
struct Litter {
  Index3 cell;
  Index first_number, end_number, first_slot;

  template <class Real>
  BENCH_INLINE void make(const ParticleArrays<Real>& arrays) const {
    for (Index number = first_number; number < end_number; ++number) {
      const Seed seed(number);
      Particle<Real> particle{
          {Real(seed.mass), Real(seed.velocity[0]), Real(seed.velocity[1]), Real(seed.velocity[2])},
          {}};
      for (int axis = 0; axis < 3; ++axis) {
        const Real x = Real(cell[axis] + seed.offset[axis]);  // It may round up, out of the cell.
        particle.position[axis] = x < cell[axis] + 1 ? x : Real(cell[axis]);
      }
      arrays.set(first_slot + number - first_number, particle);
    }
  }
};

// Calls `visit(index, litter)` on the host's threads, for the cells of some of a rank's rows.
template <class Visit>
void for_each_litter(const Population& population, const Decomposition& part,
                     const std::vector<Index>& starts, Index from, Index to, Visit visit) {
#pragma omp parallel for schedule(static) firstprivate(visit)
  for (Index row = from; row < to; ++row) {
    Litter litter{{part.origin[0], part.origin[1] + row % part.extent[1],
                   part.origin[2] + row / part.extent[1]},
                  0,
                  0,
                  starts[row]};
    Index3& cell = litter.cell;
    litter.end_number = population.first(cell[0], cell[1], cell[2]);
    for (Index x = 0; x < part.extent[0]; ++x, ++cell[0]) {
      litter.first_number =
          std::exchange(litter.end_number, population.first(cell[0] + 1, cell[1], cell[2]));
      visit((row - from) * part.extent[0] + x, litter);
      litter.first_slot += litter.end_number - litter.first_number;
    }
  }
}

// They come out sorted by cell. Their field is first touched by the gather.
template <class Real>
Particles<Real> create_particles(const Population& population, const Decomposition& part) {
  const std::vector<Index> starts = row_starts(population, part);
  const Index rows = part.extent[1] * part.extent[2];
  Particles<Real> particles;
  particles.resize(starts.back());
  const ParticleArrays<Real> arrays = particles.arrays();
#ifdef BENCH_DEVICE
  std::vector<Litter> plane(part.extent[0] * part.extent[1]);
  const space::Buffer<Litter> copied(plane.size());
  const Litter* const litters = copied.data();
  for (Index row = 0; row < rows; row += part.extent[1]) {
    for_each_litter(population, part, starts, row, row + part.extent[1],
                    [&](Index i, const Litter& litter) { plane[i] = litter; });
    space::copy(copied.data(), plane.data(), copied.bytes());
    space::for_each(copied.size(), [=] BENCH_KERNEL(Index i) { litters[i].make(arrays); });
  }
#else
  for (Index row = 0; row <= rows; row += part.extent[1])
    particles.plane_starts.push_back(starts[row]);
  for_each_litter(population, part, starts, 0, rows,
                  [=](Index, const Litter& litter) { litter.make(arrays); });
#endif
  return particles;
}

}  // namespace bench::pm
