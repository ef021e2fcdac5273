// The CUDA device of a rank. This header needs no CUDA compiler.
#pragma once

#include <cstddef>
#include <memory>

#include "common/output.hpp"

namespace bench {

// Gives each rank of a node a GPU and prints which. Refuses if there is none, or if two ranks
// would share one. Collective.
void select_device(const World& world, const Output& output);

// Refuses, on all ranks, if any GPU has less memory free. Collective.
void require_device_memory(const World& world, double bytes);

// Waits for the device, and throws if any launch has failed.
void synchronize_device();

// Throws if the launch just made was refused.
void check_launch();

using DeviceMemory = std::unique_ptr<void, void (*)(void*)>;
DeviceMemory allocate_on_device(size_t bytes);  // zeroed
DeviceMemory allocate_pinned(size_t bytes);     // on the host

// Copies in any direction, after all earlier work on the device.
void copy_bytes(void* to, const void* from, size_t bytes);

// Bytes read plus bytes written per second by cudaMemcpy from one half of `scratch` to the other.
double device_copy_bandwidth(void* scratch, size_t bytes);

}  // namespace bench
