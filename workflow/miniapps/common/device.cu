#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "common/cuda.hpp"
#include "common/device.hpp"

namespace bench::device {
namespace {

// What is here lasts as long as the process: CUDA may be gone before a static's destructor runs.
struct State {
  Facts facts;
  cudaStream_t main, urgent, current;
  std::vector<cudaEvent_t> spare_events;
  void* scratch = nullptr;
  size_t scratch_bytes = 0;
} state;

// CUDA would otherwise load a kernel at its first launch, which may lie in the timed part. This
// comes before main, since MPI may start CUDA.
[[maybe_unused]] const int loads_eagerly = setenv("CUDA_MODULE_LOADING", "EAGER", 0);

// Destructors cannot throw.
void warn(cudaError_t status, const char* call) {
  if (status != cudaSuccess) std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
}

// As nvidia-smi and NVML write it.
std::string uuid_of(const cudaDeviceProp& properties) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    char digits[3];
    std::snprintf(digits, sizeof digits, "%02x",
                  static_cast<unsigned char>(properties.uuid.bytes[i]));
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += digits;
  }
  return text;
}

Facts facts_of(int index) {
  cudaDeviceProp properties;
  int version, clock_khz, memory_clock_khz;
  BENCH_CHECK(cudaGetDeviceProperties(&properties, index));
  BENCH_CHECK(cudaDriverGetVersion(&version));
  BENCH_CHECK(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, index));
  BENCH_CHECK(cudaDeviceGetAttribute(&memory_clock_khz, cudaDevAttrMemoryClockRate, index));
  return {properties.name,
          uuid_of(properties),
          std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10),
          clock_khz / 1e3,
          memory_clock_khz / 1e3,
          1.0 * properties.l2CacheSize,
          properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor};
}

cudaEvent_t handle(const Event& event) { return static_cast<cudaEvent_t>(event.get()); }

void continue_on(cudaStream_t next, const Event& after) {
  BENCH_CHECK(cudaStreamWaitEvent(next, handle(after), 0));
  state.current = next;
}

}  // namespace

void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
  }
}

cudaStream_t stream() { return state.current; }

void* scratch(size_t bytes) {
  if (bytes >= state.scratch_bytes) {
    synchronize();
    BENCH_CHECK(cudaFree(state.scratch));
    state.scratch_bytes = bytes + bytes / 4 + 65536;
    BENCH_CHECK(cudaMalloc(&state.scratch, state.scratch_bytes));
  }
  return state.scratch;
}

int count(std::string& why) {
  int visible = 0;
  const cudaError_t status = cudaGetDeviceCount(&visible);
  why = cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status);
  return status == cudaSuccess ? visible : 0;
}

void open(int index) {
  BENCH_CHECK(cudaSetDevice(index));
  state.facts = facts_of(index);
  int lowest, highest;
  BENCH_CHECK(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  BENCH_CHECK(cudaStreamCreateWithPriority(&state.main, cudaStreamNonBlocking, lowest));
  BENCH_CHECK(cudaStreamCreateWithPriority(&state.urgent, cudaStreamNonBlocking, highest));
  state.current = state.main;
}

const Facts& facts() { return state.facts; }

double free_bytes() {
  size_t free, total;
  BENCH_CHECK(cudaMemGetInfo(&free, &total));
  return static_cast<double>(free);
}

Memory allocate(size_t bytes) {
  void* start = nullptr;
  BENCH_CHECK(cudaMalloc(&start, std::max<size_t>(bytes, 1)));
  Memory memory(start, [](void* each) {
    warn(cudaDeviceSynchronize(), "cudaDeviceSynchronize");  // A kernel may still use it.
    warn(cudaFree(each), "cudaFree");
  });
  BENCH_CHECK(cudaMemsetAsync(start, 0, bytes, stream()));
  return memory;
}

Memory allocate_pinned(size_t bytes) {
  void* start = nullptr;
  BENCH_CHECK(cudaMallocHost(&start, std::max<size_t>(bytes, 1)));
  return Memory(start, [](void* each) { warn(cudaFreeHost(each), "cudaFreeHost"); });
}

void copy(void* to, const void* from, size_t bytes) {
  BENCH_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
  BENCH_CHECK(cudaStreamSynchronize(stream()));
}

void queue_copy(void* to, const void* from, size_t bytes) {
  BENCH_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()));
}

void synchronize() { BENCH_CHECK(cudaDeviceSynchronize()); }

void with_access(const std::function<void()>& work) {
  BENCH_CHECK(cudaStreamSynchronize(stream()));
  work();
}

void overlap(const std::function<void()>& bulk, const std::function<void()>& urgent) {
  const Event fork = record_event();
  bulk();
  continue_on(state.urgent, fork);
  urgent();
  continue_on(state.main, record_event());
}

Event record_event() {
  if (state.spare_events.empty()) BENCH_CHECK(cudaEventCreate(&state.spare_events.emplace_back()));
  const cudaEvent_t event = state.spare_events.back();
  state.spare_events.pop_back();
  BENCH_CHECK(cudaEventRecord(event, stream()));
  return Event(event, [](cudaEvent_t each) { state.spare_events.push_back(each); });
}

double seconds_between(const Event& earlier, const Event& later) {
  float milliseconds;
  BENCH_CHECK(cudaEventSynchronize(handle(later)));
  BENCH_CHECK(cudaEventElapsedTime(&milliseconds, handle(earlier), handle(later)));
  return milliseconds / 1e3;
}

}  // namespace bench::device
