// The push, and the migration of particles that it takes out of their rank's part of the box.
#pragma once

#include <algorithm>

#include "common/halo.hpp"
#include "particle_mesh/particles.hpp"

namespace bench::pm {

template <class Real>
BENCH_INLINE bool is_inside(Real x, const Decomposition& part, int axis) {
  return x >= Real(part.origin[axis]) && x < Real(part.origin[axis] + part.extent[axis]);
}

// A kick, then a drift. Returns the slots of those that have left, in rising order.
template <class Real>
std::vector<Slot> push(Particles<Real>& particles, const Decomposition& part) {
  std::vector<Slot> left;
#pragma omp parallel
  {
    std::vector<Slot> mine;
    Real* position[3];
    Real low[3], high[3];
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] = particles.position(axis);
      low[axis] = Real(part.origin[axis]);
      high[axis] = Real(part.origin[axis] + part.extent[axis]);
    }
    Quad<Real>* const motion = particles.motion();
    const Quad<Real>* const field = particles.field();
    const Index count = particles.size();
#pragma omp for schedule(static) nowait
    for (Index p = 0; p < count; ++p) {
      const Quad<Real> kicked = motion[p] += field[p];
      bool has_left = false;
      BENCH_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        Real x = position[axis][p] + kicked[axis + 1];
        if (__builtin_expect(!(x >= low[axis] && x < high[axis]), 0)) {
          const Real length = Real(part.global[axis]);
          if (x < 0) x += length;
          if (x >= length) x -= length;  // The line above may round to the length itself.
          has_left |= !is_inside(x, part, axis);
        }
        position[axis][p] = x;
      }
      if (has_left) mine.push_back(static_cast<Slot>(p));
    }
#pragma omp critical
    left.insert(left.end(), mine.begin(), mine.end());
  }
  std::sort(left.begin(), left.end());
  return left;
}

// Axis by axis, so that a particle reaches a diagonal neighbour in two or three hops. Collective.
template <class Real>
void migrate(Particles<Real>& particles, std::vector<Slot> holes, const World& world,
             const Decomposition& part) {
  std::vector<Particle<Real>> moving;
  for (const Slot slot : holes) moving.push_back(particles.get(slot));
  for (int axis = 0; axis < 3; ++axis) {
    if (!part.is_split(axis)) continue;
    const double length = part.global[axis], middle = part.origin[axis] + part.extent[axis] / 2.0;
    std::vector<Particle<Real>> staying, up, down;
    for (const Particle<Real>& particle : moving) {
      const Real x = particle.position[axis];
      (is_inside(x, part, axis)                 ? staying
       : std::remainder(x - middle, length) > 0 ? up
                                                : down)
          .push_back(particle);
    }
    moving = exchange_lists(world, part, axis, up, down);
    moving.insert(moving.end(), staying.begin(), staying.end());
  }

  size_t filled = 0;
  for (const Particle<Real>& particle : moving) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!is_inside(particle.position[axis], part, axis)) {
        throw std::runtime_error("a particle has gone past the neighbouring rank in one step");
      }
    }
    if (filled == holes.size()) particles.resize(particles.size() + 1);
    particles.set(filled < holes.size() ? holes[filled++] : particles.size() - 1, particle);
  }
  // From the highest hole down, so that the last particle is never a hole itself, unless this one.
  for (; holes.size() > filled; holes.pop_back()) {
    particles.set(holes.back(), particles.get(particles.size() - 1));
    particles.resize(particles.size() - 1);
  }
}

}  // namespace bench::pm
