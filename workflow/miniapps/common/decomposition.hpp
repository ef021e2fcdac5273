// A periodic box of cells, divided among ranks on a Cartesian grid.
#pragma once

#include <string>

#include "common/portable.hpp"

namespace bench {

struct Decomposition {
  Index3 global;                    // cells of the whole box
  Index3 grid;                      // ranks along each axis
  Index3 place;                     // this rank's coordinates on the grid
  Index3 origin;                    // this rank's first cell
  Index3 extent;                    // this rank's cells
  std::array<int, 3> below, above;  // the neighbouring ranks

  // `request` is "auto", or ranks per axis such as "1x2x2". Where rows run along x, a value on
  // an x face costs a whole cache line, and so several times as much as one on another face.
  Decomposition(const Index3& cells, int ranks, int rank, const std::string& request,
                double x_face_cost = 8);

  bool is_split(int axis) const { return grid[axis] > 1; }
};

// The box that `copies` cubes of edge `size` make when stacked as compactly as they can be.
Index3 stack_cubes(Index size, Index copies);

std::string format_triple(const Index3& values);

}  // namespace bench
