// The time step, with each phase under a region's timer.
#pragma once

#include "common/regions.hpp"
#include "particle_mesh/checks.hpp"
#include "particle_mesh/deposit.hpp"
#include "particle_mesh/gather.hpp"
#include "particle_mesh/motion.hpp"
#include "particle_mesh/sort.hpp"

namespace bench::pm {

template <class Precision>
struct Simulation {
  using ParticleReal = typename Precision::ParticleReal;
  using Real = typename Precision::MeshReal;

  const World& world;
  const Decomposition& part;
  Index per_cell, filter_passes;
  Particles<ParticleReal> particles;
  Mesh<Real> density{world, part}, field{world, part};
  Deposit<Precision> deposit{};
  Sort<ParticleReal> sort{};

  void smooth() {
    for (Index pass = 0; pass < filter_passes; ++pass) filter(density, field);
  }

  void find_field() { take_gradient(density, -repulsion / per_cell, field); }

  void step(Regions& regions) {
    regions.time("deposit", [&] { deposit(particles, density); });
    regions.time("filter", [&] { smooth(); });
    regions.time("field", [&] { find_field(); });
    regions.time("gather", [&] { gather(field, particles); });
    std::vector<Slot> left;
    regions.time("push", [&] { left = push(particles, part); });
    regions.time("migrate", [&] { migrate(particles, std::move(left), world, part); });
  }

  // Runs the kernels once more on the particles as they are. Returns the largest error.
  double check(const Totals& at_start, Index count_at_start, Output& output) {
    double largest = 0;
    const auto report = [&](const char* name, double error) {
      output.check(name, error, Precision::tolerance);
      largest = worse(largest, error);
    };
    const auto report_both = [&](const char* name, const Totals& found, const Totals& wanted) {
      report(name, worse(mass_error(found, wanted), momentum_error(found, wanted)));
    };
    output.check("particle_count", std::abs(world.sum(particles.size()) - count_at_start), 0);
    const Probe even(part.global, false), random(part.global, true);
    const Totals now = totals(world, particles, even);
    report("mass", mass_error(now, at_start));
    report("momentum", momentum_error(now, at_start));
    deposit(particles, density);
    report_both("deposit", totals(world, density, random), totals(world, particles, random));
    smooth();
    report_both("filter", totals(world, density, even), now);
    find_field();
    gather(field, particles);
    report("gather", gather_error(world, particles, field));
    return largest;
  }
};

}  // namespace bench::pm
