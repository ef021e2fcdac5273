#include "common/timed_part.hpp"

#include <cmath>

#include "common/gpus.hpp"
#include "common/space.hpp"

namespace bench {

TimedPart::TimedPart(const World& world, Regions& regions)
    : world_(world),
      regions_(regions),
      // A processor's joules must not pass for those of a run on GPUs.
      rapl_(world.node_rank() == 0 && !space::is_device ? rapl_counters() : Counters{}),
      nvml_(gpu_energy_counters(world)) {}

void TimedPart::run(const std::function<void()>& work) {
  const auto rest = [&] {
    space::synchronize();
    world_.barrier();
  };
  rest();
  for (EnergyMeter* meter : {&rapl_, &nvml_}) meter->start();
  world_.barrier();  // Only some ranks have had counters to read.
  const double start_s = MPI_Wtime();
  regions_.time("steps", [&] {
    work();
    rest();
  });
  seconds_ += MPI_Wtime() - start_s;
  for (EnergyMeter* meter : {&rapl_, &nvml_}) meter->stop();
}

void TimedPart::print(const Output& output) {
  const double in_regions_s = regions_.inclusive_s("steps") - regions_.exclusive_s("steps");
  const double time_s = seconds();
  output.metric("regions_share", 100 * world_.max(in_regions_s) / time_s, "%");
  const auto print_energy = [&](const char* source, const EnergyMeter& meter, double shortest_s) {
    const double joules = world_.sum(meter.joules());
    if (!(joules > 0) || time_s < shortest_s) return;
    output.metric("energy", joules, "J", source);
    output.metric("power", joules / time_s, "W", source);
  };
  // RAPL counts about every millisecond, and NVML as seldom as every tenth of a second.
  print_energy("RAPL", rapl_, 0.02);
  print_energy("NVML", nvml_, 2);
}

}  // namespace bench
