// A rank's particles. Each has 11 values: three arrays of coordinates in the whole box, an array of
// quads (mass, velocity), and an array of quads (0, field). Coordinates lie apart so that weights
// are found for many particles at once; a quad goes to or from a node in one instruction.
#pragma once

#include <cstring>
#include <stdexcept>

#include "common/decomposition.hpp"
#include "common/memory.hpp"
#include "particle_mesh/precision.hpp"
#include "particle_mesh/workload.hpp"

namespace bench::pm {

using Slot = std::uint32_t;  // a particle's place on its rank
constexpr Index most_per_rank = Index{1} << 31;

template <class Real>
struct Particle {
  Quad<Real> motion;
  Real position[3];
};

template <class Real>
class Particles {
 public:
  static constexpr size_t bytes_each = 3 * sizeof(Real) + 2 * sizeof(Quad<Real>);

  Index size() const { return size_; }
  Real* position(int axis) const { return static_cast<Real*>(arrays_[axis].get()); }
  Quad<Real>* motion() const { return static_cast<Quad<Real>*>(arrays_[3].get()); }
  Quad<Real>* field() const { return static_cast<Quad<Real>*>(arrays_[4].get()); }
  void swap_motion_and_field() { arrays_[3].swap(arrays_[4]); }

  Particle<Real> get(Index i) const {
    return {motion()[i], {position(0)[i], position(1)[i], position(2)[i]}};
  }

  void set(Index i, const Particle<Real>& particle) {
    motion()[i] = particle.motion;
    for (int axis = 0; axis < 3; ++axis) position(axis)[i] = particle.position[axis];
  }

  // Room to spare costs nothing until it is touched.
  void resize(Index size) {
    if (size > most_per_rank) throw std::runtime_error("over 2^31 particles; use more ranks");
    if (size > capacity_ || !arrays_[0]) {
      capacity_ = size + size / 4 + 1024;
      for (int i = 0; i < 5; ++i) {
        const size_t each = i < 3 ? sizeof(Real) : sizeof(Quad<Real>);
        Pages larger = allocate_pages(capacity_ * each);
        if (size_) std::memcpy(larger.get(), arrays_[i].get(), size_ * each);
        arrays_[i] = std::move(larger);
      }
    }
    size_ = size;
  }

  // Where each plane of cells began, and the last one ended, when the particles were last in order.
  std::vector<Index> plane_starts;

 private:
  Index size_ = 0, capacity_ = 0;
  Pages arrays_[5];
};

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

// They come out sorted by cell. Their field is first touched by the gather.
template <class Real>
Particles<Real> create_particles(const Population& population, const Decomposition& part) {
  const std::vector<Index> starts = row_starts(population, part);
  const Index rows = part.extent[1] * part.extent[2];
  Particles<Real> particles;
  particles.resize(starts.back());
  for (Index row = 0; row <= rows; row += part.extent[1])
    particles.plane_starts.push_back(starts[row]);
#pragma omp parallel for schedule(static)
  for (Index row = 0; row < rows; ++row) {
    Index3 cell{part.origin[0], part.origin[1] + row % part.extent[1],
                part.origin[2] + row / part.extent[1]};
    Index slot = starts[row], number = population.first(cell[0], cell[1], cell[2]);
    for (; cell[0] < part.origin[0] + part.extent[0]; ++cell[0]) {
      for (const Index end = population.first(cell[0] + 1, cell[1], cell[2]); number < end;
           ++number) {
        const Seed seed(number);
        Particle<Real> particle{{Real(seed.mass), Real(seed.velocity[0]), Real(seed.velocity[1]),
                                 Real(seed.velocity[2])},
                                {}};
        for (int axis = 0; axis < 3; ++axis) {
          const Real x = Real(cell[axis] + seed.offset[axis]);  // It may round up, out of the cell.
          particle.position[axis] = x < cell[axis] + 1 ? x : Real(cell[axis]);
        }
        particles.set(slot++, particle);
      }
    }
  }
  return particles;
}

}  // namespace bench::pm
