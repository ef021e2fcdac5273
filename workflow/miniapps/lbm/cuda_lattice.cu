// One thread per cell, with a block along x. layout.hpp gives the layout and the bytes per update.
#include "common/halo.hpp"
#include "lbm/cuda_lattice.hpp"
#include "lbm/face.hpp"
#include "lbm/precision.hpp"

namespace bench::lbm {
namespace {

constexpr int warp = 32;
constexpr int largest_block = 256;

struct Launch {
  dim3 grid, block;

  // Equal blocks of whole warps along the first index; the other two are the block's y and z.
  explicit Launch(const Index3& extent) {
    const Index blocks = round_up(extent[0], largest_block) / largest_block;
    block = dim3(round_up(round_up(extent[0], blocks) / blocks, warp));
    grid = dim3(blocks, extent[1], extent[2]);
  }
};

__device__ Index3 own_index() {
  return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y, blockIdx.z};
}

// With the parity known at compile time, each array's offset is a constant multiple of one stride.
template <class Precision, int Parity>
__global__ void __launch_bounds__(largest_block)
    update_kernel(Field<Precision> field, typename Precision::Real omega) {
  field.parity = Parity;
  const Index3 cell = own_index();
  if (cell[0] < field.layout.extent[0]) field.update(cell, omega);
}

template <class Precision>
__global__ void impose_kernel(Field<Precision> field, FlowState<Precision> state) {
  const Index3 cell = own_index();
  if (cell[0] < field.layout.extent[0]) state.impose(field, cell);
}

template <class Precision>
__global__ void deviation_kernel(Field<Precision> field, FlowState<Precision> state, int* largest) {
  const Index3 cell = own_index();
  if (cell[0] >= field.layout.extent[0]) return;
  // Floats that are not negative order as their bits do. The plain read spares most atomics.
  const int bits = __float_as_int(state.deviation(field, cell));
  if (bits > *static_cast<volatile int*>(largest)) atomicMax(largest, bits);
}

template <bool Pack, class Stored>
__global__ void face_kernel(Face face, Stored* lattice, Stored* buffer) {
  const Index3 at = own_index();
  if (at[0] < face.columns) face.move<Pack>(lattice, buffer, at[2], at[1], at[0]);
}

template <class Stored>
Layout layout_that_fits(const World& world, const Decomposition& decomposition) {
  const Layout layout(decomposition, warp, sizeof(Stored));
  constexpr Index largest_grid = 65535;
  world.refuse_if_any(std::max(layout.stored[1], layout.stored[2]) <= largest_grid
                          ? ""
                          : "a GPU takes at most 65534 cells along y and z");
  require_device_memory(world, footprint_bytes(layout, sizeof(Stored)));
  return layout;
}

}  // namespace

template <class Precision>
CudaLattice<Precision>::CudaLattice(const World& world, const Decomposition& decomposition)
    : world_(world),
      decomposition_(decomposition),
      field_{layout_that_fits<Stored>(world, decomposition), nullptr, nullptr, 0},
      values_(allocate_on_device(field_.layout.values() * sizeof(Stored))),
      flags_(allocate_on_device(field_.layout.slots())),
      face_(allocate_on_device(largest_face(field_.layout) * sizeof(Stored))),
      outgoing_(allocate_pinned(largest_face(field_.layout) * sizeof(Stored))),
      incoming_(allocate_pinned(largest_face(field_.layout) * sizeof(Stored))),
      table_(allocate_on_device(
          2 * sizeof(Real) *
          (decomposition.extent[0] + decomposition.extent[1] + decomposition.extent[2]))),
      deviation_(allocate_on_device(sizeof(float))) {
  field_.values = static_cast<Stored*>(values_.get());
  field_.flags = static_cast<std::uint8_t*>(flags_.get());
}

template <class Precision>
FlowState<Precision> CudaLattice<Precision>::state_on_device(const Beltrami& flow,
                                                             Index steps) const {
  const auto table = wave_table<Real>(flow, decomposition_);
  copy_bytes(table_.get(), table.data(), table.size() * sizeof(Real));
  return {flow, steps, static_cast<const Real*>(table_.get())};
}

template <class Precision>
void CudaLattice<Precision>::impose(const Beltrami& flow) {
  const Launch launch(field_.layout.extent);
  const auto state = state_on_device(flow, 0);
  impose_kernel<<<launch.grid, launch.block>>>(field_, state);
  check_launch();
}

template <class Precision>
double CudaLattice<Precision>::largest_deviation(const Beltrami& flow, Index steps) const {
  float largest = 0;
  copy_bytes(deviation_.get(), &largest, sizeof largest);
  const Launch launch(field_.layout.extent);
  const auto state = state_on_device(flow, steps);
  deviation_kernel<<<launch.grid, launch.block>>>(field_, state,
                                                  static_cast<int*>(deviation_.get()));
  check_launch();
  copy_bytes(&largest, deviation_.get(), sizeof largest);
  return largest;
}

template <class Precision>
void CudaLattice<Precision>::collide_and_stream(double omega) {
  const Launch launch(field_.layout.extent);
  const auto kernel = field_.parity ? update_kernel<Precision, 1> : update_kernel<Precision, 0>;
  kernel<<<launch.grid, launch.block>>>(field_, static_cast<Real>(omega));
  check_launch();
  field_.parity ^= 1;
}

template <class Precision>
void CudaLattice<Precision>::exchange(int axis) {
  const Face face(field_.layout, axis, field_.parity ^ 1);
  const Launch launch({face.columns, face.rows, Face::sheets});
  const size_t bytes = face.values() * sizeof(Stored);
  Stored* const buffer = static_cast<Stored*>(face_.get());
  face_kernel<true><<<launch.grid, launch.block>>>(face, field_.values, buffer);
  check_launch();
  copy_bytes(outgoing_.get(), buffer, bytes);
  exchange_faces(world_, decomposition_, axis, outgoing_.get(), incoming_.get(), bytes / 2);
  copy_bytes(buffer, incoming_.get(), bytes);
  face_kernel<false><<<launch.grid, launch.block>>>(face, field_.values, buffer);
  check_launch();
}

template <class Precision>
double CudaLattice<Precision>::memory_bytes() const {
  return footprint_bytes(field_.layout, sizeof(Stored));
}

template <class Precision>
double CudaLattice<Precision>::copy_bandwidth() {
  return device_copy_bandwidth(values_.get(), field_.layout.values() * sizeof(Stored));
}

template class CudaLattice<LBM_PRECISION>;

}  // namespace bench::lbm
