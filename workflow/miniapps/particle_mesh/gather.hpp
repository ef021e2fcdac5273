// The field at each particle. It reads 3 values a particle and writes 4, and reads 4 a node.
#pragma once

#include <algorithm>

#include "particle_mesh/particles.hpp"
#include "particle_mesh/weights.hpp"

namespace bench::pm {

template <class ParticleReal, class Real>
void gather(const Mesh<Real>& field, Particles<ParticleReal>& particles) {
#pragma omp parallel
  {
    Weights<Real> weights(field);
    const Quad<Real>* const origin = field.origin();
    const Frame<Real> frame(field);
#pragma omp for schedule(static)
    for (Index at = 0; at < particles.size(); at += block_size) {
      const int count = static_cast<int>(std::min<Index>(block_size, particles.size() - at));
      weights.find(particles.position(0) + at, particles.position(1) + at,
                   particles.position(2) + at, count);
      Quad<ParticleReal>* const found = particles.field() + at;
      for (int p = 0; p < count; ++p) {
        prefetch_ahead(particles, at, p, found);
        found[p] = quad_of<ParticleReal>(interpolate(origin, frame, weights.spot(p)));
      }
    }
  }
}

}  // namespace bench::pm
