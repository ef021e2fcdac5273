// Forces by a direct sum in fp64, which needs no list, bin or ghost.
#pragma once

#include "md/potentials.hpp"
#include "md/snapshot.hpp"

namespace bench::md {

inline double length_squared(const Vector& v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

inline Vector operator-(const Vector& a, const Vector& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

// Calls `visit` with the separation of each periodic image of `b` from `a`, within a radius.
template <class Visit>
void for_each_image(const Vector& a, const Vector& b, const Vector& box, double radius,
                    Visit visit) {
  Vector first;
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = a[axis] - b[axis];
    while (first[axis] > -radius) first[axis] -= box[axis];
    while (first[axis] <= -radius) first[axis] += box[axis];
    if (!(first[axis] < radius)) return;
  }
  for (double z = first[2]; z < radius; z += box[2]) {
    for (double y = first[1]; y < radius; y += box[1]) {
      for (double x = first[0]; x < radius; x += box[0]) {
        if (length_squared({x, y, z}) < radius * radius) visit(Vector{x, y, z});
      }
    }
  }
}

struct DirectForce {
  Vector force{};
  double terms_squared = 0;       // the sum over the pairs' forces
  double from_cutoff = INFINITY;  // of the pair that is nearest to it
};

// `around` holds the separations from all atoms within two cutoffs, the atom itself included.
template <class Potential>
DirectForce direct_force(const Potential& potential, const std::vector<Vector>& around) {
  const auto slope_at = [&](const Vector& place) {
    if constexpr (Potential::is_embedded) {
      double density = 0;
      for (const Vector& other : around) {
        const double r2 = length_squared(place - other);
        if (r2 > 0 && r2 < potential.cutoff_squared) density += potential.pair(r2).density;
      }
      return potential.embed(density).slope;
    } else {
      return 0 * place[0];
    }
  };
  const double own_slope = slope_at({}), cutoff = std::sqrt(potential.cutoff_squared);
  DirectForce sum;
  for (const Vector& separation : around) {
    const double r2 = length_squared(separation);
    sum.from_cutoff = std::min(sum.from_cutoff, std::abs(std::sqrt(r2) - cutoff));
    if (r2 == 0 || r2 >= potential.cutoff_squared) continue;
    const PairTerms<double> terms = potential.pair(r2);
    const double push = terms.push + (own_slope + slope_at(separation)) * terms.density_push;
    for (int axis = 0; axis < 3; ++axis) sum.force[axis] += push * separation[axis];
    sum.terms_squared += push * push * r2;
  }
  return sum;
}

// The RMS error of a sample of atoms' forces, relative to the RMS force; or to that of its pairs,
// where those nearly cancel, as in a cold crystal. An atom with a pair that rounding may put on
// either side of the cutoff is left out. Collective.
template <class Potential>
double force_error(const Potential& potential, const std::vector<Seen>& own, const World& world,
                   const Domain& domain, Index atoms) {
  constexpr Index sample_size = 128;
  const Index step = (atoms / sample_size) | 1;
  std::vector<Seen> sample;
  std::copy_if(own.begin(), own.end(), std::back_inserter(sample),
               [&](const Seen& atom) { return atom.id % step == 0; });
  sample = world.share(sample);

  const double radius =
      (Potential::is_embedded ? 2.01 : 1.01) * std::sqrt(potential.cutoff_squared);
  std::vector<std::vector<Vector>> around(sample.size());
#pragma omp parallel for schedule(dynamic)
  for (size_t i = 0; i < sample.size(); ++i) {
    for (const Seen& atom : own) {
      for_each_image(sample[i].position, atom.position, domain.box, radius,
                     [&](const Vector& separation) { around[i].push_back(separation); });
    }
  }
  std::vector<std::pair<size_t, Vector>> found;
  for (size_t i = 0; i < sample.size(); ++i) {
    for (const Vector& separation : std::exchange(around[i], {})) found.emplace_back(i, separation);
  }
  for (const auto& [i, separation] : world.share(found)) around[i].push_back(separation);
  double errors = 0, forces = 0, terms = 0;
  for (size_t i = 0; i < sample.size(); ++i) {
    const DirectForce wanted = direct_force(potential, around[i]);
    if (wanted.from_cutoff < domain.safe_reach() - domain.reach) continue;
    errors += length_squared(sample[i].force - wanted.force);
    forces += length_squared(wanted.force);
    terms += wanted.terms_squared;
  }
  return std::sqrt(errors / std::max(forces, terms));
}

}  // namespace bench::md
