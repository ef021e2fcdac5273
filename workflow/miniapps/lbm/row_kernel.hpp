// The timed CPU kernel: CellUpdate for a row of cells along x, a SIMD vector at a time.
// layout.hpp gives the memory layout and the bytes per update.
#pragma once

#include "common/simd.hpp"
#include "lbm/layout.hpp"

namespace bench::lbm {

template <class Precision>
class RowKernel {
 public:
  using Real = typename Precision::Real;
  using Stored = typename Precision::Stored;
  static constexpr int lanes = simd::lanes<Real>;

  // Rows must be padded to whole vectors, and the padding flagged as wall.
  static void update(const Field<Precision>& field, Index y, Index z, Real omega) {
    const Layout& layout = field.layout;
    const std::uint8_t* flags = field.flags + layout.offset({0, y, z});
    Stored* rows[directions];
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) {
      // The slot of cell x is rows[i][x], until the row wraps.
      rows[i] = field.values + layout.slot(i, field.parity, {-1, y, z}) + 1;
    }

    const Index last = (layout.extent[0] - 1) / lanes * lanes;
    for (Index x = 0; x < last; x += lanes) {
      prefetch(rows, x);
      update_vector(rows, x, flags + x, omega);
    }
    prefetch(rows, last);

    // Directions that point along +x sit one slot further, so the last cell's slot is the ghost or
    // the start of the row. Give the last vector a copy in which that slot follows on.
    const Index cells = layout.extent[0] - last, beyond = layout.beyond[0] - 1;
    Stored staged[directions][2 * lanes];
    Stored* ends[directions];
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) {
      ends[i] = rows[i] + last;
      if (velocity(i, 0) <= 0) continue;
      simd::store(staged[i], simd::load<Packed>(ends[i] - 1));
      staged[i][lanes] = 0;
      staged[i][cells] = rows[i][beyond];
      ends[i] = staged[i] + 1;
    }
    update_vector(ends, 0, flags + last, omega);
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) {
      if (velocity(i, 0) <= 0) continue;
      simd::store(rows[i] + last - 1, simd::load<Packed>(staged[i]));
      rows[i][beyond] = staged[i][cells];
    }
  }

 private:
  using Vector = simd::Vec<Real>;
  using Packed = simd::Vec<Stored, lanes>;

  // Hardware prefetchers follow fewer streams than 19, and stop at each page.
  BENCH_INLINE static void prefetch(Stored* const (&rows)[directions], Index x) {
    constexpr Index ahead = 512 / sizeof(Stored);
    if (x * sizeof(Stored) % 64) return;
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) __builtin_prefetch(rows[i] + x + ahead, 0, 3);
  }

  BENCH_INLINE static void update_vector(Stored* const (&rows)[directions], Index x,
                                         const std::uint8_t* flags, Real omega) {
    Vector f[directions];
    BENCH_UNROLL
    for (int i = 0; i < directions; ++i) {
      f[opposite(i)] = simd::in_register(Precision::decode(simd::load<Packed>(rows[i] + x)));
    }
    collide<Precision>(f, omega);

    std::uint64_t words[2] = {};
    std::memcpy(words, flags, lanes);
    if (__builtin_expect((words[0] | words[1]) == 0, 1)) {
      BENCH_UNROLL
      for (int i = 0; i < directions; ++i) simd::store(rows[i] + x, Precision::encode(f[i]));
    } else {
      const auto is_fluid =
          simd::convert<Stored>(simd::load<simd::Vec<std::uint8_t, lanes>>(flags)) == 0;
      BENCH_UNROLL
      for (int i = 0; i < directions; ++i) {
        const Packed old = simd::load<Packed>(rows[i] + x);
        simd::store(rows[i] + x, is_fluid ? Precision::encode(f[i]) : old);
      }
    }
  }
};

}  // namespace bench::lbm
