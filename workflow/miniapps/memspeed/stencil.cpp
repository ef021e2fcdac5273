// A 7-point Jacobi sweep from one array of doubles into another, each thread on a box of its own.
// An update reads 8 bytes and writes 8, if the caches keep three planes.
#include <algorithm>
#include <cmath>

#include "common/simd.hpp"
#include "memspeed/tests.hpp"

namespace bench::memspeed {
namespace {

using Vector = simd::Vec<double>;
constexpr Index lanes = simd::lanes<double>;

// The outermost rows and planes are boundary. Rows follow on without one, as a helix.
struct Box {
  Index row, plane, cells;

  explicit Box(size_t bytes) {
    const Index most = bytes / 2 / sizeof(double);
    const Index edge = std::min<Index>(64, std::lround(std::cbrt(most)));
    row = std::max(lanes, edge / lanes * lanes);
    plane = row * edge + lanes;  // A little more keeps the planes out of each other's cache sets.
    cells = most / lanes * lanes;
  }
  Index updates() const { return cells - 2 * plane; }
};

double field(Index cell) { return static_cast<double>(cell * cell % 1021); }

template <class V, class At>
BENCH_INLINE V smoothed(const Box& box, At at) {
  return 0.25 * at(0) + 0.125 * ((at(-1) + at(1)) + (at(-box.row) + at(box.row)) +
                                 (at(-box.plane) + at(box.plane)));
}

void sweep(Box box, const double* from, double* to) {
  for (Index i = box.plane; i < box.cells - box.plane; i += lanes) {
    const auto at = [&](Index offset) { return simd::load<Vector>(from + i + offset); };
    simd::store(to + i, smoothed<Vector>(box, at));
  }
  asm volatile("" ::: "memory");
}

}  // namespace

void measure_stencil(Team& team, const std::string& level, size_t bytes) {
  const Box box(bytes);
  const auto arrays = [](char* data) { return reinterpret_cast<double*>(data); };
  team.run([&](int, char* data, long) {
    for (Index i = 0; i < box.cells; ++i) arrays(data)[i] = field(i);
    std::fill_n(arrays(data) + box.cells, box.cells, -1.0);
  });
  const double seconds = team.measure([&](int, char* data, long rounds) {
    for (long round = 0; round < rounds; ++round)
      sweep(box, arrays(data), arrays(data) + box.cells);
  });
  team.verify("stencil in " + level, [&](int, char* data) {
    bool same = true;  // Small whole numbers and powers of two: nothing rounds.
    for (Index i = box.plane; i < box.cells - box.plane; ++i) {
      const auto at = [&](Index offset) { return arrays(data)[i + offset]; };
      same &= arrays(data)[box.cells + i] == smoothed<double>(box, at);
    }
    return same;
  });
  team.print_rate("stencil_rate", level, box.updates() / seconds / 1e9, "Gupdate/s");
}

}  // namespace bench::memspeed
