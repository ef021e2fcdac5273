#pragma once

#include <cstddef>

namespace bench::memspeed {

// One cycle through all lines, in an order that no prefetcher can foresee: a full-period linear
// congruential generator, less what lies outside.
class Cycle {
 public:
  explicit Cycle(size_t lines) : lines_(lines) {
    while (mask_ + 1 < lines) mask_ = 2 * mask_ + 1;
  }

  constexpr size_t lines() const { return lines_; }

  constexpr size_t after(size_t line) const {
    do {
      line = (line * 6364136223846793005u + 1442695040888963407u) & mask_;
    } while (line >= lines_);
    return line;
  }

  // Where a chase from line 0 is after so many hops.
  size_t reached(size_t hops) const {
    size_t line = 0;
    for (size_t i = 0; i < hops % lines_; ++i) line = after(line);
    return line;
  }

 private:
  size_t lines_, mask_ = 0;
};

}  // namespace bench::memspeed
