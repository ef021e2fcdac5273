// A GPU's arithmetic, and what it costs the host to feed it.
#include <cstring>

#include "memspeed/gpu_team.hpp"

namespace bench::memspeed {
namespace gpu {

constexpr int chains = 8, steps_per_round = 64;

// Independent chains of fused multiply-adds. With a factor of 1, which the compiler does not know,
// each chain counts its steps, until fp32 can count no further.
template <class Real>
void multiply_and_add(Index threads, long rounds, Real factor, int* wrong) {
  space::for_each(threads, [=] BENCH_KERNEL(Index thread) {
    Real x[chains];
    for (int k = 0; k < chains; ++k) x[k] = Real(thread % 1024 + k);
    for (long round = 0; round < rounds; ++round) {
      BENCH_UNROLL
      for (int step = 0; step < steps_per_round; ++step) {
        for (Real& each : x) each = each * factor + 1;
      }
    }
    bool is_wrong = false;
    for (int k = 0; k < chains; ++k) {
      const double steps = thread % 1024 + k + rounds * steps_per_round;
      is_wrong |= x[k] != (sizeof(Real) == 4 && steps > 0x1p24 ? 0x1p24 : steps);
    }
    if (is_wrong) *wrong = 1;
  });
}

template <class Real>
void measure_peak(GpuTeam& team, const std::string& metric) {
  const Index threads = 4 * device::facts().resident_threads;
  const space::Buffer<int> wrong(1);
  const volatile Real factor = 1;
  const double seconds = team.measure(
      [&](long rounds) { multiply_and_add<Real>(threads, rounds, factor, wrong.data()); });
  team.verify(metric, wrong.get(0));
  team.print_rate(metric, "", 2.0 * chains * steps_per_round * threads / seconds / 1e9, "GFLOP/s");
}

void count_launch(int* launches) {
  space::for_each(1, [=] BENCH_KERNEL(Index) { ++*launches; });
}

}  // namespace gpu

void measure_device_flops(GpuTeam& team) {
  gpu::measure_peak<double>(team, "fp64_peak");
  gpu::measure_peak<float>(team, "fp32_peak");
}

void measure_host_transfers(GpuTeam& team) {
  const size_t bytes = static_cast<size_t>(std::min(0x1p27, 4 * device::facts().l2_bytes));
  const device::Memory there = space::allocate(bytes);
  const device::Memory sent = device::allocate_pinned(bytes), back = device::allocate_pinned(bytes);
  std::iota(static_cast<int*>(sent.get()), static_cast<int*>(sent.get()) + bytes / sizeof(int), 1);
  std::memset(back.get(), 0, bytes);
  const auto measure = [&](const char* metric, void* to, const void* from) {
    const double seconds = team.measure_each([&] { device::copy(to, from, bytes); });
    team.print_rate(metric, "", bytes / seconds / 1e9, "GB/s");
  };
  measure("host_to_device", there.get(), sent.get());
  measure("device_to_host", back.get(), there.get());
  team.verify("host transfers", std::memcmp(sent.get(), back.get(), bytes));
}

void measure_launches(GpuTeam& team) {
  const space::Buffer<int> counted(1);
  int launches = 0;
  const auto measure = [&](const char* metric, bool wait) {
    const double seconds = team.measure_each([&] {
      gpu::count_launch(counted.data());
      ++launches;
      if (wait) space::synchronize();
    });
    team.output().metric(metric, 1e6 * seconds, "us", "gpu");
  };
  measure("launch_latency", true);
  measure("launch_interval", false);
  team.verify("launches", counted.get(0) != launches);
}

}  // namespace bench::memspeed
