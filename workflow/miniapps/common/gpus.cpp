#include "common/gpus.hpp"

#ifdef BENCH_DEVICE

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/device.hpp"

namespace bench {
namespace {

// NVML comes with the driver, and not with the compiler, so it is looked for only at run time.
template <class... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* const function = library ? dlsym(library, name) : nullptr;
  return function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

void* nvml_handle() {
  void* gpu = nullptr;
  return call_nvml("nvmlDeviceGetHandleByUUID", device::facts().uuid.c_str(), &gpu) ? gpu : nullptr;
}

std::string joined(const std::set<std::string>& texts) {
  std::string all;
  for (const std::string& text : texts) all += (all.empty() ? "" : ", ") + text;
  return all;
}

}  // namespace

void select_gpu(const World& world, const Output& output) {
  std::string why;
  const int visible = device::count(why);
  world.refuse_if_any(visible ? "" : "this is a CUDA build, and no GPU can be used (" + why + ")");
  // Where SLURM binds GPUs to tasks, each rank sees only its own, as device 0.
  device::open(world.node_rank() % visible);
  const device::Facts& facts = device::facts();
  char driver[96] = "";
  if (call_nvml("nvmlInit_v2")) call_nvml("nvmlSystemGetDriverVersion", +driver, 96u);

  const auto label = [&](const char* name, const std::string& own) {
    const auto all = world.gather(own);
    const std::set<std::string> distinct(all.begin(), all.end());
    if (!joined(distinct).empty()) output.label(name, joined(distinct));
    return distinct.size() == all.size();
  };
  label("device", facts.name);
  output.label("gpus_shared", label("device_uuid", facts.uuid) ? "no" : "yes");
  label("driver", driver);
  label("cuda_driver", facts.cuda_version);
  label("device_clock_mhz", std::to_string(std::lround(facts.clock_mhz)));
  label("device_memory_clock_mhz", std::to_string(std::lround(facts.memory_clock_mhz)));
}

Counters gpu_energy_counters(const World& world) {
  const std::string& uuid = device::facts().uuid;
  const auto owners = world.share(std::vector{std::hash<std::string>{}(uuid)});
  const auto own = owners.begin() + world.rank();
  if (std::find(owners.begin(), own, *own) != own) return {};
  const auto read_joules = [gpu = nvml_handle()] {
    unsigned long long millijoules;
    const bool is_read = gpu && call_nvml("nvmlDeviceGetTotalEnergyConsumption", gpu, &millijoules);
    return is_read ? millijoules / 1e3 : NAN;
  };
  return {{read_joules, NAN}};
}

double gpu_clock_mhz() {
  constexpr int sm_clock = 1;  // NVML_CLOCK_SM
  void* const gpu = nvml_handle();
  unsigned mhz;
  return gpu && call_nvml("nvmlDeviceGetClockInfo", gpu, sm_clock, &mhz) ? mhz : 0;
}

}  // namespace bench

#else

void bench::select_gpu(const World&, const Output&) {}
bench::Counters bench::gpu_energy_counters(const World&) { return {}; }
double bench::gpu_clock_mhz() { return 0; }

#endif
