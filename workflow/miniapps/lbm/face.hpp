// The populations that cross the two faces of a rank along one axis: 5 of 19 through each.
//
// A rank's ghost layer and the first layer of the rank above are copies of the same slots. After a
// step each side sends what it has just written there. Faces include the ghosts of the other axes,
// so exchanging the axes in turn also carries populations across edges.
#pragma once

#include "lbm/layout.hpp"

namespace bench::lbm {

struct Face {
  static constexpr int crossing = 5;
  static constexpr int sheets = 2 * crossing;  // those that travel up, then those that travel down

  Index rows, columns, row_stride, column_stride;
  Index source[sheets], target[sheets];

  // `parity` is that of the step just made.
  Face(const Layout& layout, int axis, int parity) {
    const int inner = axis == 0 ? 1 : 0, outer = axis == 2 ? 1 : 2;
    rows = layout.stored[outer];
    columns = layout.stored[inner];
    row_stride = layout.stride[outer];
    column_stride = layout.stride[inner];
    const Index ghost = layout.extent[axis] * layout.stride[axis];
    for (int i = 0, sheet = 0; i < directions; ++i) {
      if (velocity(i, axis) <= 0) continue;
      const Index up = layout.array(i, parity), down = layout.array(opposite(i), parity);
      source[sheet] = up + ghost;
      target[sheet] = up;
      source[crossing + sheet] = down;
      target[crossing + sheet] = down + ghost;
      ++sheet;
    }
  }

  BENCH_INLINE Index values() const { return sheets * rows * columns; }

  template <bool Pack, class Stored>
  BENCH_INLINE void move(Stored* lattice, Stored* buffer, Index sheet, Index row,
                         Index column) const {
    const Index in_layer = row * row_stride + column * column_stride;
    const Index in_buffer = (sheet * rows + row) * columns + column;
    if constexpr (Pack) {
      buffer[in_buffer] = lattice[source[sheet] + in_layer];
    } else {
      lattice[target[sheet] + in_layer] = buffer[in_buffer];
    }
  }
};

// The values that a buffer needs to hold the faces of any split axis.
inline Index largest_face(const Layout& layout) {
  Index most = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Index values = Face(layout, axis, 0).values();
    if (layout.beyond[axis] && values > most) most = values;
  }
  return most;
}

// The bytes of a rank's populations, flags and two face buffers.
inline double footprint_bytes(const Layout& layout, double value_bytes) {
  return (layout.values() + 2 * largest_face(layout)) * value_bytes + layout.slots();
}

}  // namespace bench::lbm
