// Random numbers that depend only on a counter, so that any thread of any rank gets the same ones.
#pragma once

#include <cstdint>

namespace bench {

// The finaliser of SplitMix64, as a number in [0, 1) with 24 bits.
constexpr double random_at(std::uint64_t counter) {
  std::uint64_t z = (counter + 1) * 0x9e3779b97f4a7c15u;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
  return static_cast<std::int32_t>((z ^ (z >> 31)) >> 40) * 0x1p-24;
}

}  // namespace bench
