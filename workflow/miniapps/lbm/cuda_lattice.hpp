// A rank's part of the lattice on its GPU. Halos are staged through pinned host memory.
#pragma once

#include "common/device.hpp"
#include "lbm/beltrami.hpp"

namespace bench::lbm {

template <class Precision>
class CudaLattice {
 public:
  using Real = typename Precision::Real;
  using Stored = typename Precision::Stored;

  CudaLattice(const World& world, const Decomposition& decomposition);

  void impose(const Beltrami& flow);
  double largest_deviation(const Beltrami& flow, Index steps) const;
  void collide_and_stream(double omega);
  void exchange(int axis);
  void synchronize() const { synchronize_device(); }
  double memory_bytes() const;

  // Bytes per second of a plain copy within this lattice's memory. It overwrites the populations.
  double copy_bandwidth();

 private:
  FlowState<Precision> state_on_device(const Beltrami& flow, Index steps) const;

  const World& world_;
  Decomposition decomposition_;
  Field<Precision> field_;
  DeviceMemory values_, flags_, face_, outgoing_, incoming_, table_, deviation_;
};

}  // namespace bench::lbm
