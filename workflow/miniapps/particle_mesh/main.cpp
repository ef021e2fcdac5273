#include "common/errors.hpp"
#include "common/program.hpp"
#include "particle_mesh/simulation.hpp"

namespace bench::pm {
namespace {

using Precision = PM_PRECISION;
using ParticleReal = Precision::ParticleReal;
using Meshes = Mesh<Precision::MeshReal>;

// The steps that follow a sort at once, or the others.
struct Phase {
  Index steps = 0;
  double deposit_s = 0, gather_s = 0;
};

void require_room(const World& world, const Decomposition& part, const Population& population) {
  const double meshes = 2.0 * Meshes::bytes(part);
  require_memory(world, meshes);
  const Index count = row_starts(population, part).back();
  require_memory(world,
                 meshes + 1.0 * count * (Particles<ParticleReal>::bytes_each + sizeof(Slot)));
  world.refuse_if_any(count < most_per_rank ? "" : "a rank takes 2^31 particles at most; use more");
}

void print_memory(const World& world, const Output& output,
                  const Simulation<Precision>& simulation) {
  const double particles = 1.0 * simulation.particles.size() * Particles<ParticleReal>::bytes_each;
  const double meshes = 2.0 * Meshes::bytes(simulation.part);
  print_memory_of("particles", particles, world, output);
  print_memory_of("meshes", meshes, world, output);
  print_memory_of("sort", simulation.sort.bytes(), world, output);
  print_memory_of("deposit", simulation.deposit.list_bytes(), world, output);
  output.metric("memory_ratio", world.sum(peak_resident_bytes()) / world.sum(particles + meshes),
                "");
}

void run(const World& world, const Options& options, Output& output) {
  const Index size = options.integer("size", 4, 40'000),
              per_cell = options.integer("ppc", 1, 10'000);
  const Index steps = options.integer("steps", 1, 1'000'000'000);
  const Index sort_every = options.integer("sort_every", 0, 1'000'000'000);
  const Index filter_passes = options.integer("filter_passes", 0, 1000);
  const Index copies = options.integer("copies", 1, 1'000'000);
  const bool clustered = options.choice("distribution", {"uniform", "clustered"}) == "clustered";
  const double cells = 1.0 * size * size * size * copies, count = cells * per_cell;
  if (count > 0x1p52) throw Refusal("no machine has the memory for so many particles");
  const Decomposition part(stack_cubes(size, copies), world.size(), world.rank(),
                           options.text("decomposition"));
  const Population population(part.global, per_cell, clustered);
  require_room(world, part, population);
  output.label("precision", Precision::name);
  output.label("mesh", format_triple(part.global));
  output.label("decomposition", format_triple(part.grid));
  output.label("simd", simd::instruction_set);

  Regions regions, untimed;
  Simulation<Precision> simulation{world, part, per_cell, filter_passes, {}};
  regions.time("create",
               [&] { simulation.particles = create_particles<ParticleReal>(population, part); });
  Totals at_start;
  regions.time("warm_up", [&] {
    at_start = totals(world, simulation.particles, Probe(part.global, false));
    simulation.step(untimed);
    if (sort_every) simulation.sort(simulation.particles, part);
    world.barrier();
  });
  Phase sorted, drifted;
  Index sorts = 0;
  regions.time("steps", [&] {
    for (Index step = 0; step < steps; ++step) {
      Phase& phase = sort_every && step % sort_every == 0 ? sorted : drifted;
      phase.steps += 1;
      phase.deposit_s -= regions.inclusive_s("deposit");
      phase.gather_s -= regions.inclusive_s("gather");
      simulation.step(regions);
      phase.deposit_s += regions.inclusive_s("deposit");
      phase.gather_s += regions.inclusive_s("gather");
      if (sort_every && (step + 1) % sort_every == 0) {
        regions.time("sort", [&] { simulation.sort(simulation.particles, part); });
        ++sorts;
      }
    }
    world.barrier();
  });

  const auto print_rate = [&](const char* name, double work, double time_s, const char* scope = "",
                              const char* unit = "Mparticle/s") {
    if (work > 0) output.metric(name, work / world.max(time_s) / 1e6, unit, scope);
  };
  print_rate("deposit_rate", count * steps, regions.inclusive_s("deposit"));
  print_rate("gather_rate", count * steps, regions.inclusive_s("gather"));
  for (const auto& [scope, phase] : {std::pair{"sorted", sorted}, std::pair{"drifted", drifted}}) {
    print_rate("deposit_rate", count * phase.steps, phase.deposit_s, scope);
    print_rate("gather_rate", count * phase.steps, phase.gather_s, scope);
  }
  print_rate("filter_rate", cells * steps * filter_passes, regions.inclusive_s("filter"), "",
             "Mcell/s");
  print_rate("sort_rate", count * sorts, regions.inclusive_s("sort"));
  print_rate("step_rate", count * steps, regions.inclusive_s("steps"));
  print_rate("create_rate", count, regions.inclusive_s("create"));
  const Spread load = world.spread(simulation.particles.size());
  output.metric("imbalance", load.max / load.mean, "");
  regions.time("check", [&] {
    output.metric("error", simulation.check(at_start, population.total(), output), "");
  });
  print_memory(world, output, simulation);
  regions.print(world, output);
}

}  // namespace
}  // namespace bench::pm

int main(int argc, char** argv) {
  return bench::run_program(
      {"particle-mesh",
       "particle-mesh: deposit, filter, gather, push, migrate and sort, with linear weights",
       {{"size", "128", "Cells along an edge of the periodic cube; at least 4."},
        {"ppc", "10", "Particles per cell, on average."},
        {"steps", "8", "Timed steps."},
        {"sort_every", "4", "Steps between two sorts by cell; 0 for never."},
        {"filter_passes", "1", "Passes of the 1-2-1 filter along each axis."},
        {"distribution", "uniform", "uniform, or clustered, which loads the ranks unevenly."},
        {"copies", "1", "Stack this many cubes into one box, for weak scaling."},
        {"decomposition", "auto", "Ranks along x, y and z, such as 1x2x2."}},
       bench::pm::run},
      argc, argv);
}
