// Nested wall-clock timers. All ranks must enter the same regions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/output.hpp"

namespace bench {

class Regions {
 public:
  template <class Work>
  void time(const std::string& name, Work&& work) {
    enter();
    work();
    leave(name);
  }

  double inclusive_s(const std::string& name) const;
  // Prints calls, and inclusive and exclusive time as min, avg and max over ranks. Collective.
  void print(const World& world, const Output& output) const;

 private:
  struct Total {
    double calls = 0, inclusive_s = 0, exclusive_s = 0;
  };
  struct Open {
    double start_s, children_s;
  };

  void enter();
  void leave(const std::string& name);

  std::map<std::string, Total> totals_;
  std::vector<Open> open_;
};

// Prints what a part of the program holds, as min, avg and max over ranks. Collective.
void print_memory_of(const std::string& name, double bytes, const World& world,
                     const Output& output);

}  // namespace bench
