// Plain fp64 sums and formulas to hold the fast kernels against. All that take a world are
// collective.
#pragma once

#include "particle_mesh/mesh.hpp"
#include "particle_mesh/particles.hpp"

namespace bench::pm {

using Totals = std::array<double, 4>;  // mass and momentum

// Calls `visit` with each node around a position, in the whole box, and its linear weight.
template <class Real, class Visit>
void for_each_corner(const Real (&position)[3], Visit visit) {
  for (int corner = 0; corner < 8; ++corner) {
    Index3 node;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      node[axis] = static_cast<Index>(position[axis]) + (corner >> axis & 1);
      weight *= 1 - std::abs(double(position[axis]) - double(node[axis]));
    }
    visit(node, weight);
  }
}

// A weight for every node of the box: one factor per axis, all 1 or all random. Sums under random
// weights agree between particles and mesh only if each node got just what it should.
class Probe {
 public:
  Probe(const Index3& box, bool random) {
    for (int axis = 0; axis < 3; ++axis) {
      for (Index i = 0; i <= box[axis]; ++i) {
        factors_[axis].push_back(random ? 2 * random_at(3 * (i % box[axis]) + axis) : 1);
      }
    }
  }

  double at(int axis, double x) const {
    const Index low = static_cast<Index>(x);
    return factors_[axis][low] + (x - low) * (factors_[axis][low + 1] - factors_[axis][low]);
  }

 private:
  std::vector<double> factors_[3];
};

// Sums `term(i)` over i, in pieces, so that rounding does not grow with the count.
template <class Term>
Totals sum_over(const World& world, Index count, Term term) {
  constexpr Index piece = 4096;
  double sums[4] = {};
#pragma omp parallel for schedule(static) reduction(+ : sums[ : 4])
  for (Index from = 0; from < count; from += piece) {
    Totals part{};
    for (Index i = from; i < std::min(count, from + piece); ++i) {
      const Totals each = term(i);
      for (int c = 0; c < 4; ++c) part[c] += each[c];
    }
    for (int c = 0; c < 4; ++c) sums[c] += part[c];
  }
  return {world.sum(sums[0]), world.sum(sums[1]), world.sum(sums[2]), world.sum(sums[3])};
}

template <class Real>
Totals totals(const World& world, const Particles<Real>& particles, const Probe& probe) {
  return sum_over(world, particles.size(), [&](Index i) {
    const Particle<Real> particle = particles.get(i);
    double mass = particle.motion[0];
    for (int axis = 0; axis < 3; ++axis) mass *= probe.at(axis, particle.position[axis]);
    return Totals{mass, mass * particle.motion[1], mass * particle.motion[2],
                  mass * particle.motion[3]};
  });
}

template <class Real>
Totals totals(const World& world, const Mesh<Real>& mesh, const Probe& probe) {
  const Decomposition& part = mesh.decomposition();
  return sum_over(world, volume(part.extent), [&](Index i) {
    const Index3 node{i % part.extent[0], i / part.extent[0] % part.extent[1],
                      i / part.extent[0] / part.extent[1]};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) weight *= probe.at(axis, part.origin[axis] + node[axis]);
    const Quad<Real> values = mesh.at(node[0], node[1], node[2]);
    return Totals{weight * values[0], weight * values[1], weight * values[2], weight * values[3]};
  });
}

// Keeps NaN, which std::max would drop.
inline double worse(double a, double b) {
  return std::isnan(a) || std::isnan(b) ? INFINITY : std::max(a, b);
}

inline double mass_error(const Totals& found, const Totals& wanted) {
  return std::abs(found[0] / wanted[0] - 1);
}

// Relative to the mass times the usual speed.
inline double momentum_error(const Totals& found, const Totals& wanted) {
  double error = 0;
  for (int c = 1; c < 4; ++c)
    error = worse(error, std::abs(found[c] - wanted[c]) / (0.1 * wanted[0]));
  return error;
}

// Of a sample of particles, relative to the strongest field on any node around them.
template <class ParticleReal, class Real>
double gather_error(const World& world, const Particles<ParticleReal>& particles,
                    const Mesh<Real>& field) {
  const Index3& origin = field.decomposition().origin;
  double error = 0, strongest = 0;
  for (Index i = particles.size() - 1; i >= 0; i -= particles.size() / 20000 * 2 + 1) {
    Totals wanted{};
    for_each_corner(particles.get(i).position, [&](const Index3& node, double weight) {
      const Quad<Real> values =
          field.at(node[0] - origin[0], node[1] - origin[1], node[2] - origin[2]);
      for (int c = 1; c < 4; ++c) {
        wanted[c] += weight * values[c];
        strongest = std::max<double>(strongest, std::abs(values[c]));
      }
    });
    for (int c = 1; c < 4; ++c) error = worse(error, std::abs(particles.field()[i][c] - wanted[c]));
  }
  return world.max(error) / world.max(strongest);
}

}  // namespace bench::pm
