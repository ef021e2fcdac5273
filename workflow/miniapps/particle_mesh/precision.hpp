#pragma once

#include "particle_mesh/quad.hpp"

namespace bench::pm {

// `tolerance` bounds the relative errors of checks.hpp, which are all from rounding.
struct fp64 {
  using ParticleReal = double;
  using MeshReal = double;
  static constexpr const char* name = "fp64";
  static constexpr double tolerance = 1e-11;
};

struct mixed {
  using ParticleReal = float;
  using MeshReal = double;
  static constexpr const char* name = "mixed";
  static constexpr double tolerance = 2e-6;
};

struct fp32 {
  using ParticleReal = float;
  using MeshReal = float;
  static constexpr const char* name = "fp32";
  static constexpr double tolerance = 2e-6;
};

}  // namespace bench::pm
