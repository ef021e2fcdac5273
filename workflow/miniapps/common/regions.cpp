#include "common/regions.hpp"

namespace bench {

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
  const auto print_spread = [&](const std::string& metric, const std::string& name, double time_s) {
    const Spread spread = world.spread(time_s);
    output.metric(metric + "_min", spread.min, "s", name);
    output.metric(metric + "_avg", spread.mean, "s", name);
    output.metric(metric + "_max", spread.max, "s", name);
  };
  for (const auto& [name, total] : totals_) {
    output.metric("region_calls", total.calls, "calls", name);
    print_spread("region_inclusive", name, total.inclusive_s);
    print_spread("region_exclusive", name, total.exclusive_s);
  }
}

}  // namespace bench
