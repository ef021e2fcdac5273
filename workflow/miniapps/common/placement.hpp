#pragma once

#include "common/output.hpp"

namespace bench {

// The calling thread's affinity mask in the kernel's list form, such as "0-3,8".
std::string allowed_cpus();

// Prints, for each rank, its host and the CPUs that each of its threads may run on. Collective.
void print_placement(const World& world, const Output& output);

}  // namespace bench
