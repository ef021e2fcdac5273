#include "common/decomposition.hpp"

#include <cinttypes>
#include <cstdio>
#include <limits>

#include "common/errors.hpp"

namespace bench {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();

// The three factors of `product` with the least cost, or zeros if all are impossible.
// Among equals, the one with the smallest leading factors wins.
template <class Cost>
Index3 cheapest_factors(Index product, Cost cost) {
  Index3 best{};
  double least = impossible;
  for (Index x = 1; x <= product; ++x) {
    if (product % x) continue;
    for (Index y = 1; y <= product / x; ++y) {
      if (product / x % y) continue;
      const Index3 factors{x, y, product / x / y};
      if (const double each = cost(factors); each < least) {
        least = each;
        best = factors;
      }
    }
  }
  return best;
}

bool fits(const Index3& grid, const Index3& cells) {
  for (int axis = 0; axis < 3; ++axis) {
    if (grid[axis] < 1 || grid[axis] > cells[axis]) return false;
  }
  return true;
}

Index3 choose_grid(const Index3& cells, int ranks, double x_face_cost) {
  const double face_cost[3] = {x_face_cost, 1, 1};
  return cheapest_factors(ranks, [&](const Index3& grid) {
    if (!fits(grid, cells)) return impossible;
    double cost = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid[axis] > 1) cost += face_cost[axis] * grid[axis] / cells[axis];
    }
    return cost;
  });
}

Index3 parse_grid(const std::string& request, int ranks) {
  Index3 grid;
  char rest;
  if (std::sscanf(request.c_str(), "%6" SCNd64 "x%6" SCNd64 "x%6" SCNd64 "%c", &grid[0], &grid[1],
                  &grid[2], &rest) != 3) {
    throw Refusal("decomposition is '" + request + "'; give auto or ranks per axis, like 1x2x2");
  }
  if (volume(grid) != ranks) {
    throw Refusal("decomposition " + request + " needs " + std::to_string(volume(grid)) +
                  " ranks, but this run has " + std::to_string(ranks));
  }
  return grid;
}

}  // namespace

Decomposition::Decomposition(const Index3& cells, int ranks, int rank, const std::string& request,
                             double x_face_cost)
    : global(cells),
      grid(request == "auto" ? choose_grid(cells, ranks, x_face_cost)
                             : parse_grid(request, ranks)) {
  if (!fits(grid, cells)) {
    throw Refusal("a box of " + format_triple(cells) + " cells cannot be divided among " +
                  std::to_string(ranks) + " ranks (decomposition " + request + ")");
  }
  Index stride = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Index parts = grid[axis], at = place[axis] = rank / stride % parts;
    origin[axis] = cells[axis] * at / parts;
    extent[axis] = cells[axis] * (at + 1) / parts - origin[axis];
    below[axis] = static_cast<int>(rank + ((at + parts - 1) % parts - at) * stride);
    above[axis] = static_cast<int>(rank + ((at + 1) % parts - at) * stride);
    stride *= parts;
  }
}

Index3 stack_cubes(Index size, Index copies) {
  const Index3 stack = cheapest_factors(
      copies, [](const Index3& counts) { return 1.0 * (counts[0] + counts[1] + counts[2]); });
  return {size * stack[0], size * stack[1], size * stack[2]};
}

std::string format_triple(const Index3& values) {
  return std::to_string(values[0]) + "x" + std::to_string(values[1]) + "x" +
         std::to_string(values[2]);
}

}  // namespace bench
