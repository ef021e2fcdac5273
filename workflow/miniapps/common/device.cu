#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <stdexcept>

#include "common/device.hpp"
#include "common/memory.hpp"

namespace bench {
namespace {

void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
  }
}

// Destructors cannot throw.
void warn(cudaError_t status, const char* call) {
  if (status != cudaSuccess) std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
}

std::string uuid_of(const cudaDeviceProp& properties) {
  std::string text;
  for (const char byte : properties.uuid.bytes) {
    char digits[3];
    std::snprintf(digits, sizeof digits, "%02x", static_cast<unsigned char>(byte));
    text += digits;
  }
  return text;
}

}  // namespace

void select_device(const World& world, const Output& output) {
  int visible = 0;
  const cudaError_t status = cudaGetDeviceCount(&visible);
  world.refuse_if_any(status == cudaSuccess && visible > 0
                          ? ""
                          : std::string("this is a CUDA build, and no GPU can be used (") +
                                cudaGetErrorString(status) + ")");
  // Where SLURM binds GPUs to tasks, each rank sees only its own, as device 0.
  const int device = world.node_rank() % visible;
  check(cudaSetDevice(device), "cudaSetDevice");
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
  int driver;
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");

  const auto uuids = world.gather(uuid_of(properties));
  const size_t distinct = std::set<std::string>(uuids.begin(), uuids.end()).size();
  world.refuse_if_any(distinct == uuids.size()
                          ? ""
                          : std::to_string(uuids.size()) + " ranks found only " +
                                std::to_string(distinct) + " GPUs; start one rank per GPU");
  output.label("device", properties.name);
  output.label("cuda_driver",
               std::to_string(driver / 1000) + "." + std::to_string(driver % 1000 / 10));
}

void require_device_memory(const World& world, double bytes) {
  size_t free_bytes, total_bytes;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
  world.refuse_if_any(bytes <= free_bytes
                          ? ""
                          : "the problem needs " + format_gib(bytes) + " on a GPU that has " +
                                format_gib(free_bytes) + " free; use a smaller size or more GPUs");
}

void synchronize_device() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

void check_launch() { check(cudaGetLastError(), "kernel launch"); }

DeviceMemory allocate_on_device(size_t bytes) {
  void* start = nullptr;
  check(cudaMalloc(&start, std::max<size_t>(bytes, 1)), "cudaMalloc");
  DeviceMemory memory(start, [](void* each) { warn(cudaFree(each), "cudaFree"); });
  check(cudaMemset(start, 0, bytes), "cudaMemset");
  return memory;
}

DeviceMemory allocate_pinned(size_t bytes) {
  void* start = nullptr;
  check(cudaMallocHost(&start, std::max<size_t>(bytes, 1)), "cudaMallocHost");
  return DeviceMemory(start, [](void* each) { warn(cudaFreeHost(each), "cudaFreeHost"); });
}

void copy_bytes(void* to, const void* from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "cudaMemcpy");
}

double device_copy_bandwidth(void* scratch, size_t bytes) {
  constexpr int copies = 20;
  const size_t half = bytes / 512 * 256;
  double start_s = 0;
  for (int copy = -2; copy < copies; ++copy) {
    if (copy == 0) {
      synchronize_device();
      start_s = MPI_Wtime();
    }
    copy_bytes(static_cast<char*>(scratch) + half, scratch, half);
  }
  synchronize_device();
  return 2.0 * half * copies / (MPI_Wtime() - start_s);
}

}  // namespace bench
