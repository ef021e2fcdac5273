// The GPU of a rank. This header needs no CUDA compiler. device.cu implements it with CUDA, and
// tests/emulated_device.cpp on the host, so that machines without a GPU test all that stands on it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace bench::device {

struct Facts {
  std::string name, uuid, cuda_version;
  double clock_mhz, memory_clock_mhz, l2_bytes;
  int resident_threads;  // on all its multiprocessors together
};

// The GPUs that this process sees. With none, `why` says what is wrong.
int count(std::string& why);
// Makes one of them the device of all later calls.
void open(int index);
const Facts& facts();
double free_bytes();

using Memory = std::shared_ptr<void>;
Memory allocate(size_t bytes);         // zeroed
Memory allocate_pinned(size_t bytes);  // on the host

// Copies in any direction, after all earlier work, and returns when it is done.
void copy(void* to, const void* from, size_t bytes);
// Copies within the device, and returns at once.
void queue_copy(void* to, const void* from, size_t bytes);

// Waits for all work, and throws if any has failed.
void synchronize();

// Waits for earlier work, then runs host code that is handed device memory: a CUDA-aware MPI.
void with_access(const std::function<void()>& work);

// Both follow all earlier work and precede all later work, in any order between them. `bulk` must
// only launch kernels. `urgent` goes first on the device, and may also copy and wait.
void overlap(const std::function<void()>& bulk, const std::function<void()>& urgent);

// The moment at which the device has done all that was launched before.
using Event = std::shared_ptr<void>;
Event record_event();
// Waits for the later one.
double seconds_between(const Event& earlier, const Event& later);

}  // namespace bench::device
