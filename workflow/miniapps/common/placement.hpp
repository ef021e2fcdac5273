#pragma once

#include "common/output.hpp"

namespace bench {

// Prints, for each rank, its host and the CPUs that each of its threads may run on. Collective.
void print_placement(const World& world, const Output& output);

}  // namespace bench
