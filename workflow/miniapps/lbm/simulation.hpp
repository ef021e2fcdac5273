// Time steps of a lattice on either back end, timed and checked.
#pragma once

#include "common/regions.hpp"
#include "lbm/beltrami.hpp"

namespace bench::lbm {

// Deliberate mistakes, to show that the check finds them.
struct Fault {
  bool no_op = false;
  double viscosity_factor = 1;
  int skipped_axis = -1;
};

template <class Lattice>
void advance(Lattice& lattice, const Decomposition& decomposition, double viscosity, Index steps,
             Regions& regions, const Fault& fault = {}) {
  const double omega = relaxation_rate(viscosity * fault.viscosity_factor);
  const bool has_halo = volume(decomposition.grid) > 1;
  for (Index step = 0; step < steps && !fault.no_op; ++step) {
    regions.time("collide_stream", [&] {
      lattice.collide_and_stream(omega);
      // A halo must wait for the kernel anyway. Without one, launches run ahead of the device.
      if (has_halo || step + 1 == steps) lattice.synchronize();
    });
    if (!has_halo) continue;
    regions.time("halo", [&] {
      for (int axis = 0; axis < 3; ++axis) {
        if (decomposition.is_split(axis) && axis != fault.skipped_axis) lattice.exchange(axis);
      }
      lattice.synchronize();
    });
  }
}

// Times `steps` steps under the region "steps", and returns the largest error.
//
// The check is sharp only for a certain span of steps, so a long run is cut into episodes that
// each start the flow anew, and a short one goes on untimed. Thus every timed step is checked.
template <class Lattice>
double run_checked(Lattice& lattice, const World& world, const Decomposition& decomposition,
                   const Beltrami& flow, Index steps, Regions& regions, const Fault& fault = {}) {
  constexpr Index warm_up = 2;
  const Index longest = flow.most_steps() - warm_up;
  Regions untimed;
  double error = 0;
  for (Index episodes = round_up(steps, longest) / longest; episodes > 0; --episodes) {
    const Index timed = steps / episodes;
    const Index before = std::max(warm_up, flow.fewest_steps() - timed);
    steps -= timed;
    regions.time("initialise", [&] {
      lattice.impose(flow);
      lattice.synchronize();
    });
    regions.time("warm_up", [&] {
      advance(lattice, decomposition, flow.viscosity, before, untimed, fault);
      world.barrier();
    });
    regions.time("steps", [&] {
      advance(lattice, decomposition, flow.viscosity, timed, regions, fault);
      world.barrier();
    });
    regions.time("check", [&] {
      const double deviation = world.max(lattice.largest_deviation(flow, before + timed));
      error = std::max(error, flow.error(deviation, before + timed));
    });
  }
  return error;
}

}  // namespace bench::lbm
