#include "md/material.hpp"

#include <cmath>

namespace bench::md {

Material lennard_jones_liquid() {
  Material material{};
  material.lattice_constant = std::cbrt(4 / 0.8442);
  material.mass = material.boltzmann = 1;
  material.energy_per_mv2 = material.pressure_per_energy_density = 1;
  material.temperature = 1.44;
  material.time_step = 0.005;
  material.cutoff = 2.5;
  material.skin = 0.3;
  material.rebuild_every = 20;
  material.energy_unit = "epsilon";
  material.pressure_unit = "epsilon/sigma^3";
  return material;
}

Material hot_metal(const EamTable& table) {
  Material material{};
  material.lattice_constant = table.lattice_constant;
  material.mass = table.mass;
  material.boltzmann = 8.617343e-5;
  material.energy_per_mv2 = 1.0364269e-4;
  material.pressure_per_energy_density = 1.6021765e6;
  material.temperature = 1600;
  material.time_step = 0.005;
  material.cutoff = table.cutoff;
  material.skin = 1;
  material.energy_unit = "eV";
  material.pressure_unit = "bar";
  material.eam = table;
  return material;
}

}  // namespace bench::md
