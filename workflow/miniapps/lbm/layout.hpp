// Where a rank's populations live, and how they stream in place.
//
// Memory: one array per direction, x fastest, and one flag byte per cell. An update reads and
// writes 19 values and reads a flag: 305 bytes in fp64, 153 in fp32, 77 in fp16.
//
// Streaming is the esoteric twist of Geier and Schönherr (2017). The link between cells x and
// x + c owns two slots, both at the corner x + max(c, 0). In each step a cell reads what came over
// a link from one of them, and writes what goes back into the same slot; the two cells swap slots
// every step. So no two cells touch one slot in a step, and one copy of the lattice is enough.
// A wall cell is skipped, which leaves each population to return to its sender: bounce-back.
//
// An axis that is split among ranks has one ghost layer, at its upper end. The others wrap around.
#pragma once

#include "common/decomposition.hpp"
#include "lbm/d3q19.hpp"

namespace bench::lbm {

enum Flag : std::uint8_t { fluid = 0, wall = 1 };

struct Layout {
  Index3 extent;       // own cells
  Index3 beyond;       // the index that follows the last own cell: the ghost layer, or 0
  Index3 stored;       // own cells and ghosts
  Index3 stride;       // between neighbours along each axis
  Index array_stride;  // between directions

  // Rows are padded to a multiple of `row_multiple` values.
  Layout(const Decomposition& decomposition, Index row_multiple, Index value_bytes)
      : extent(decomposition.extent) {
    for (int axis = 0; axis < 3; ++axis) {
      beyond[axis] = decomposition.is_split(axis) ? extent[axis] : 0;
      stored[axis] = extent[axis] + decomposition.is_split(axis);
    }
    const Index pitch = round_up(stored[0], row_multiple);
    stride = {1, pitch, pitch * stored[1]};
    // Stagger the arrays, or all 19 streams would compete for the same cache sets.
    constexpr Index stagger_bytes = 4096 + 3 * 128;
    array_stride = (round_up(slots() * value_bytes, 4096) + stagger_bytes) / value_bytes;
  }

  BENCH_INLINE Index slots() const { return stride[2] * stored[2]; }
  BENCH_INLINE Index values() const { return directions * array_stride; }

  BENCH_INLINE Index offset(const Index3& cell) const {
    return cell[0] + cell[1] * stride[1] + cell[2] * stride[2];
  }

  BENCH_INLINE Index array(int direction, int parity) const {
    return (parity ? opposite(direction) : direction) * array_stride;
  }

  // Where `cell` finds the population opposite to `direction`, and leaves the one along it.
  BENCH_INLINE Index slot(int direction, int parity, const Index3& cell) const {
    return array(direction, parity) + corner(direction, cell);
  }

  // The same within the direction's array.
  template <class Offset>
  BENCH_INLINE Offset corner(int direction, const std::array<Offset, 3>& cell) const {
    Offset at = 0;
    BENCH_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Offset after = cell[axis] + 1;
      const Offset next = after == Offset(extent[axis]) ? Offset(beyond[axis]) : after;
      at += (velocity(direction, axis) > 0 ? next : cell[axis]) * Offset(stride[axis]);
    }
    return at;
  }
};

// The populations of one rank at one step, cell by cell, for all that is not timed.
template <class Precision>
struct Field {
  using Real = typename Precision::Real;
  using Stored = typename Precision::Stored;

  Layout layout;
  Stored* values;
  std::uint8_t* flags;
  int parity;

  // The populations that have arrived at a cell and are about to collide.
  BENCH_INLINE void read(const Index3& cell, Real (&f)[directions]) const {
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) {
      f[opposite(i)] = Precision::decode(values[layout.slot(i, parity, cell)]);
    }
  }

  BENCH_INLINE void write(const Index3& cell, const Real (&f)[directions]) const {
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) {
      values[layout.slot(i, parity, cell)] = Precision::encode(f[opposite(i)]);
    }
  }

  BENCH_INLINE std::array<Real, 3> flow_velocity(const Index3& cell) const {
    Real f[directions];
    read(cell, f);
    const auto [excess, j] = moments(f);
    const Real inverse = 1 / (Precision::scale + excess);
    return {j[0] * inverse, j[1] * inverse, j[2] * inverse};
  }
};

// A CUDA thread's work. Each array's start is found once for all threads, and places within it have
// 32 bits. That saves a thread 40% of its registers, so more threads can wait for memory at once.
template <class Precision>
struct CellUpdate {
  using Real = typename Precision::Real;
  using Cell = std::array<std::uint32_t, 3>;
  static constexpr Index most_slots = Index{1} << 32;

  Layout layout;
  typename Precision::Stored* arrays[directions];
  const std::uint8_t* flags;
  Real omega;

  CellUpdate(const Field<Precision>& field, int parity, Real rate)
      : layout(field.layout), flags(field.flags), omega(rate) {
    for (int i = 0; i < directions; ++i) arrays[i] = field.values + layout.array(i, parity);
  }

  BENCH_INLINE void operator()(const Index3& at) const {
    const Cell cell{std::uint32_t(at[0]), std::uint32_t(at[1]), std::uint32_t(at[2])};
    const bool is_fluid = flags[layout.corner(0, cell)] == fluid;
    Real f[directions];
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) {
      f[opposite(i)] = Precision::decode(arrays[i][layout.corner(i, cell)]);
    }
    collide<Precision>(f, omega);
    if (!is_fluid) return;  // Tested late, so that the loads need not wait for the flag.
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) {
      arrays[i][layout.corner(i, cell)] = Precision::encode(f[i]);
    }
  }
};

}  // namespace bench::lbm
