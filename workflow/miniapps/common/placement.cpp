#include "common/placement.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

namespace bench {

std::string allowed_cpus() {
  constexpr int most_cpus = 8192;
  cpu_set_t sets[most_cpus / CPU_SETSIZE];
  if (sched_getaffinity(0, sizeof sets, sets) != 0) return "";
  const auto allowed = [&](int cpu) { return CPU_ISSET_S(cpu, sizeof sets, sets); };
  std::string list;
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (!allowed(cpu)) continue;
    const int first = cpu;
    while (allowed(cpu + 1)) ++cpu;
    list += (list.empty() ? "" : ",") + std::to_string(first);
    if (cpu > first) list += "-" + std::to_string(cpu);
  }
  return list;
}

namespace {

std::string thread_masks() {
  std::vector<std::string> masks(omp_get_max_threads());
  int threads = 1;
#pragma omp parallel
  {
    masks[omp_get_thread_num()] = allowed_cpus();
#pragma omp master
    threads = omp_get_num_threads();
  }
  std::string json = "[";
  for (int i = 0; i < threads; ++i) json += (i ? ", \"" : "\"") + masks[i] + "\"";
  return json + "]";
}

}  // namespace

void print_placement(const World& world, const Output& output) {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  JsonLine mine("rank");
  mine.number("rank", world.rank()).number("of", world.size()).text("host", host);
  mine.raw("threads", thread_masks());
  for (const auto& line : world.gather(mine.str())) output.line(line);
}

}  // namespace bench
