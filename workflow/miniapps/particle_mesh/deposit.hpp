// Mass and momentum onto the mesh. It reads 7 values a particle, and updates 4 a node.
//
// Particles of one cell add up in registers, and reach the mesh together. No atomics are needed:
// each thread takes an even share of the particles, and owns the planes of nodes where those were
// at the last sort. A particle that touches another's plane is put aside. Afterwards all threads
// take those, plane by plane: first the even planes, which share no node, then the odd ones.
#pragma once

#include <omp.h>

#include <algorithm>

#include "particle_mesh/particles.hpp"
#include "particle_mesh/weights.hpp"

namespace bench::pm {

template <class Precision>
class Deposit {
  using ParticleReal = typename Precision::ParticleReal;
  using Real = typename Precision::MeshReal;
  using Node = Quad<Real>;
  using ByPlane = std::vector<std::vector<Slot>>;

 public:
  void operator()(const Particles<ParticleReal>& particles, Mesh<Real>& mesh) {
    const Index planes = mesh.decomposition().extent[2];
    mesh.clear();
    aside_.resize(omp_get_max_threads(), ByPlane(planes));
#pragma omp parallel
    {
      take_share(particles, mesh, omp_get_thread_num(), omp_get_num_threads());
#pragma omp barrier
      for (int parity = 0; parity < 2; ++parity) {
#pragma omp for schedule(dynamic)
        for (Index plane = parity; plane < planes; plane += 2) {
          for (ByPlane& lists : aside_) take_list(particles, mesh, lists[plane]);
        }
      }
    }
    for (int axis = 0; axis < 3; ++axis) mesh.add_ghosts_to_owners(axis);
  }

  double list_bytes() const {
    double bytes = 0;
    for (const ByPlane& lists : aside_) {
      for (const auto& list : lists) bytes += list.capacity() * sizeof(Slot);
    }
    return bytes;
  }

 private:
  // `accept` gets each run of particles in one cell, and says whether it may go to the mesh.
  template <class Accept>
  BENCH_INLINE static void add_block(const Weights<Real>& weights, const Quad<ParticleReal>* motion,
                                     int count, Node* origin, Accept accept) {
    for (int p = 0; p < count;) {
      const int first = p;
      const Index cell = weights.cell[p];
      CellSums<Real> sums;
      do {
        sums.add(weights.spot(p), quad_of<Real>(motion[p]));
      } while (++p < count && weights.cell[p] == cell);
      if (!accept(cell, first, p)) continue;
      BENCH_UNROLL
      for (int line = 0; line < lines; ++line) {
        Node* const pair = origin + cell + weights.frame.line_offset(line);
        pair[0] += sums.low[line];
        pair[1] += sums.high[line];
      }
    }
  }

  void take_share(const Particles<ParticleReal>& particles, Mesh<Real>& mesh, int thread,
                  int threads) {
    const std::vector<Index>& starts = particles.plane_starts;
    const Index planes = starts.size() - 1, plane_stride = mesh.stride()[2];
    const auto first_plane = [&](Index t) -> Index {
      if (t == 0 || t == threads) return t ? planes + 1 : 0;
      return std::lower_bound(starts.begin(), starts.end(), starts.back() * t / threads) -
             starts.begin();
    };
    const Index lowest = first_plane(thread) * plane_stride;
    const Index beyond = (first_plane(thread + 1) - 1) * plane_stride;
    const Index end = particles.size() * (thread + 1) / threads;
    Weights<Real> weights(mesh);
    for (Index at = particles.size() * thread / threads; at < end; at += block_size) {
      const int count = static_cast<int>(std::min<Index>(block_size, end - at));
      weights.find(particles.position(0) + at, particles.position(1) + at,
                   particles.position(2) + at, count);
      add_block(weights, particles.motion() + at, count, mesh.origin(),
                [&](Index cell, int from, int to) {
                  if (__builtin_expect(cell >= lowest && cell < beyond, 1)) return true;
                  put_aside(aside_[thread][cell / plane_stride], at + from, at + to);
                  return false;
                });
    }
  }

  __attribute__((noinline)) static void put_aside(std::vector<Slot>& list, Index from, Index to) {
    for (; from < to; ++from) list.push_back(static_cast<Slot>(from));
  }

  static void take_list(const Particles<ParticleReal>& particles, Mesh<Real>& mesh,
                        std::vector<Slot>& list) {
    if (list.empty()) return;
    Weights<Real> weights(mesh);
    ParticleReal position[3][block_size];
    Quad<ParticleReal> motion[block_size];
    for (size_t at = 0; at < list.size(); at += block_size) {
      const int count = static_cast<int>(std::min<size_t>(block_size, list.size() - at));
      for (int p = 0; p < count; ++p) {
        for (int axis = 0; axis < 3; ++axis)
          position[axis][p] = particles.position(axis)[list[at + p]];
        motion[p] = particles.motion()[list[at + p]];
      }
      weights.find(position[0], position[1], position[2], count);
      add_block(weights, motion, count, mesh.origin(), [](Index, int, int) { return true; });
    }
    list.clear();
  }

  std::vector<ByPlane> aside_;  // by thread
};

}  // namespace bench::pm
