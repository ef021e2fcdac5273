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
    const Index row = field.stride()[1], plane = field.stride()[2];
#pragma omp for schedule(static)
    for (Index at = 0; at < particles.size(); at += block_size) {
      const int count = static_cast<int>(std::min<Index>(block_size, particles.size() - at));
      weights.find(particles.position(0) + at, particles.position(1) + at,
                   particles.position(2) + at, count);
      Quad<ParticleReal>* const found = particles.field() + at;
      for (int p = 0; p < count; ++p) {
        prefetch_ahead(particles, at, p, found);
        const Quad<Real>* const node = origin + weights.cell[p];
        Quad<Real> low{}, high{};
        BENCH_UNROLL
        for (int line = 0; line < lines; ++line) {
          const Quad<Real>* const pair = node + (line & 1) * row + (line >> 1) * plane;
          low = line ? low + weights.across[line][p] * pair[0] : weights.across[0][p] * pair[0];
          high = line ? high + weights.across[line][p] * pair[1] : weights.across[0][p] * pair[1];
        }
        found[p] = simd::convert<ParticleReal>(low + weights.along[p] * (high - low));
      }
    }
  }
}

}  // namespace bench::pm
