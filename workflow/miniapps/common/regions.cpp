#include "common/regions.hpp"

namespace bench {
namespace {

void print_spread(const std::string& metric, const std::string& name, const Spread& spread,
                  const std::string& unit, const Output& output) {
  output.metric(metric + "_min", spread.min, unit, name);
  output.metric(metric + "_avg", spread.mean, unit, name);
  output.metric(metric + "_max", spread.max, unit, name);
}

}  // namespace

void Regions::enter() { open_.push_back({MPI_Wtime(), 0}); }

void Regions::leave(const std::string& name) {
  const double elapsed_s = MPI_Wtime() - open_.back().start_s;
  Total& total = totals_[name];
  total.calls += 1;
  total.inclusive_s += elapsed_s;
  total.exclusive_s += elapsed_s - open_.back().children_s;
  open_.pop_back();
  if (!open_.empty()) open_.back().children_s += elapsed_s;
}

double Regions::inclusive_s(const std::string& name) const {
  const auto found = totals_.find(name);
  return found == totals_.end() ? 0 : found->second.inclusive_s;
}

void Regions::print(const World& world, const Output& output) const {
  for (const auto& [name, total] : totals_) {
    output.metric("region_calls", total.calls, "calls", name);
    print_spread("region_inclusive", name, world.spread(total.inclusive_s), "s", output);
    print_spread("region_exclusive", name, world.spread(total.exclusive_s), "s", output);
  }
}

void print_memory_of(const std::string& name, double bytes, const World& world,
                     const Output& output) {
  print_spread("region_memory", name, world.spread(bytes / (1 << 20)), "MiB", output);
}

}  // namespace bench
