#include <algorithm>
#include <cmath>

#include "md/eam_table.hpp"

namespace bench::md {

// phi = epsilon (a/r)^9, density = (a/r)^6 and F = -epsilon c sqrt(density).
EamTable sutton_chen_copper() {
  constexpr double epsilon = 1.2382e-2, c = 39.432, a = 3.61;
  // The cutoff lies between the third and fourth shells of neighbours, as that of Cu_u3.eam does.
  constexpr double fading_from = 4.45, cutoff = 4.95, closest = 1;
  constexpr int distances = 500, densities = 2000;
  EamTable table{"Cu", 29, 63.546, 3.615, cutoff, 0.25, 0.01, {}, {}, {}};
  for (int i = 0; i < densities; ++i) {
    table.embedding.push_back(-epsilon * c * std::sqrt(i * table.density_step));
  }
  for (int i = 0; i < distances; ++i) {
    const double r = i * table.distance_step, ratio = a / std::max(r, closest);
    // It falls from 1 to 0, and its first two derivatives vanish at both ends.
    const double t = std::clamp((cutoff - r) / (cutoff - fading_from), 0.0, 1.0);
    const double fade = t * t * t * (10 + t * (6 * t - 15));
    table.density.push_back(fade * std::pow(ratio, 6));
    table.r_times_phi.push_back(fade * r * epsilon * std::pow(ratio, 9));
  }
  return table;
}

}  // namespace bench::md
