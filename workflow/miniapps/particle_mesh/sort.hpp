// A stable counting sort by cell: by plane across the threads, then within each plane.
// It needs 4 bytes a particle of its own, and moves the particles through their field array.
#pragma once

#include <omp.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/decomposition.hpp"
#include "common/memory.hpp"
#include "particle_mesh/particles.hpp"

namespace bench::pm {

template <class Real>
class Sort {
 public:
  static constexpr size_t bytes_each = sizeof(Slot);

  // The particles' field is lost.
  void operator()(Particles<Real>& particles, const Decomposition& part) {
    if (particles.size() >= capacity_) {
      capacity_ = particles.size() + particles.size() / 4 + 1;
      memory_ = allocate_pages(capacity_ * sizeof(Slot));
    }
    most_ = std::max(most_, particles.size());
    order_by_plane(particles, part);
    order_within_planes(particles, part);
    rearrange(particles, order());
  }

  double bytes() const { return 1.0 * most_ * sizeof(Slot); }

 private:
  Slot* order() const { return static_cast<Slot*>(memory_.get()); }

  void order_by_plane(Particles<Real>& particles, const Decomposition& part) const {
    const Index planes = part.extent[2], z0 = part.origin[2], count = particles.size();
    const Real* const z = particles.position(2);
    std::vector<std::vector<Slot>> next(omp_get_max_threads(), std::vector<Slot>(planes));
#pragma omp parallel
    {
      Slot* const mine = next[omp_get_thread_num()].data();
      Slot* const slots = order();
#pragma omp for schedule(static)
      for (Index p = 0; p < count; ++p) ++mine[static_cast<Index>(z[p]) - z0];
#pragma omp single
      {
        Slot start = 0;
        for (Index plane = 0; plane < planes; ++plane) {
          particles.plane_starts[plane] = start;
          for (auto& counts : next) start += std::exchange(counts[plane], start);
        }
        particles.plane_starts[planes] = start;
      }
#pragma omp for schedule(static)
      for (Index p = 0; p < count; ++p)
        slots[mine[static_cast<Index>(z[p]) - z0]++] = static_cast<Slot>(p);
    }
  }

  void order_within_planes(const Particles<Real>& particles, const Decomposition& part) const {
    const Real *x = particles.position(0), *y = particles.position(1);
    const Index x0 = part.origin[0], y0 = part.origin[1], row = part.extent[0];
#pragma omp parallel
    {
      std::vector<Slot> slots, cells, next;
#pragma omp for schedule(dynamic)
      for (Index plane = 0; plane < part.extent[2]; ++plane) {
        Slot* const sorted = order() + particles.plane_starts[plane];
        slots.assign(sorted, order() + particles.plane_starts[plane + 1]);
        cells.resize(slots.size());
        next.assign(row * part.extent[1] + 1, 0);
        for (size_t i = 0; i < slots.size(); ++i) {
          cells[i] = static_cast<Slot>(static_cast<Index>(x[slots[i]]) - x0 +
                                       (static_cast<Index>(y[slots[i]]) - y0) * row);
          ++next[cells[i] + 1];
        }
        std::partial_sum(next.begin(), next.end(), next.begin());
        for (size_t i = 0; i < slots.size(); ++i) sorted[next[cells[i]]++] = slots[i];
      }
    }
  }

  Index capacity_ = 0, most_ = 0;
  Pages memory_;
};

}  // namespace bench::pm
