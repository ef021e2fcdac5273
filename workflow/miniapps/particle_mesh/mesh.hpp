// A rank's part of a periodic mesh: four values a node, x fastest, and one ghost layer all round.
// Node (i, j, k) is the lower corner of cell (i, j, k).
#pragma once

#include <cstring>

#include "common/halo.hpp"
#include "common/memory.hpp"
#include "particle_mesh/precision.hpp"

namespace bench::pm {

template <class Real>
class Mesh {
 public:
  using Node = Quad<Real>;

  Mesh(const World& world, const Decomposition& decomposition)
      : world_(&world),
        decomposition_(&decomposition),
        extent_(decomposition.extent),
        stride_{1, extent_[0] + 2, (extent_[0] + 2) * (extent_[1] + 2)},
        memory_(allocate_pages(bytes(decomposition))) {
    clear();
  }

  static size_t bytes(const Decomposition& decomposition) {
    const Index3& n = decomposition.extent;
    return volume({n[0] + 2, n[1] + 2, n[2] + 2}) * sizeof(Node);
  }

  const Decomposition& decomposition() const { return *decomposition_; }
  const Index3& stride() const { return stride_; }
  // This rank's first node. Ghosts have the local coordinates -1 and `extent`.
  Node* origin() const { return static_cast<Node*>(memory_.get()) + 1 + stride_[1] + stride_[2]; }
  Node& at(Index x, Index y, Index z) const {
    return origin()[x + y * stride_[1] + z * stride_[2]];
  }

  void clear() {
#pragma omp parallel for collapse(2) schedule(static)
    for (Index z = -1; z <= extent_[2]; ++z) {
      for (Index y = -1; y <= extent_[1]; ++y)
        std::memset(&at(-1, y, z), 0, stride_[1] * sizeof(Node));
    }
  }

  // Sets each own node of this mesh to a function of the same node of `source`, given by address.
  template <class Function>
  void assign(const Mesh& source, Function function) {
#pragma omp parallel for collapse(2) schedule(static) firstprivate(function)
    for (Index z = 0; z < extent_[2]; ++z) {
      for (Index y = 0; y < extent_[1]; ++y) {
        Node* const to = &at(0, y, z);
        const Node* const from = &source.at(0, y, z);
        for (Index x = 0, end = extent_[0]; x < end; ++x) to[x] = function(from + x);
      }
    }
  }

  // Layers include the ghosts of the other axes, so all three axes in turn reach edges and corners.
  void fill_ghosts(int axis) {
    const Index n = extent_[axis];
    trade(axis, {n - 1, 0}, {-1, n}, [](Node& own, Node received) { own = received; });
  }

  void add_ghosts_to_owners(int axis) {
    const Index n = extent_[axis];
    trade(axis, {n, -1}, {0, n - 1}, [](Node& own, Node received) { own += received; });
  }

 private:
  using Layers = std::array<Index, 2>;  // for what travels up the axis, and down

  template <class Combine>
  void trade(int axis, const Layers& sent, const Layers& received, Combine combine) {
    const int inner = axis == 0 ? 1 : 0, outer = axis == 2 ? 1 : 2;
    const Index rows = extent_[outer] + 2, columns = extent_[inner] + 2, face = rows * columns;
    const auto for_each_node = [&](const Layers& layers, auto visit) {
#pragma omp parallel for schedule(static)
      for (Index row = 0; row < rows; ++row) {
        for (int way = 0; way < 2; ++way) {
          Node* const first =
              origin() + layers[way] * stride_[axis] + (row - 1) * stride_[outer] - stride_[inner];
          for (Index column = 0; column < columns; ++column) {
            visit(first[column * stride_[inner]], way * face + row * columns + column);
          }
        }
      }
    };
    outgoing_.resize(2 * face);
    for_each_node(sent, [&](Node& node, Index i) { outgoing_[i] = node; });
    if (decomposition_->is_split(axis)) {
      incoming_.resize(2 * face);
      exchange_faces(*world_, *decomposition_, axis, outgoing_.data(), incoming_.data(),
                     face * sizeof(Node));
      outgoing_.swap(incoming_);
    }
    for_each_node(received, [&](Node& node, Index i) { combine(node, outgoing_[i]); });
  }

  const World* world_;
  const Decomposition* decomposition_;
  Index3 extent_, stride_;
  Pages memory_;
  std::vector<Node> outgoing_, incoming_;
};

// One pass of the 1-2-1 binomial filter along each axis. `spare` is overwritten.
template <class Real>
void filter(Mesh<Real>& mesh, Mesh<Real>& spare) {
  for (int axis = 0; axis < 3; ++axis) {
    mesh.fill_ghosts(axis);
    spare.assign(mesh, [step = mesh.stride()[axis]](const Quad<Real>* node) {
      return Real(0.5) * node[0] + Real(0.25) * (node[-step] + node[step]);
    });
    std::swap(mesh, spare);
  }
}

// Components 1 to 3 of `field` become `factor` times the gradient of component 0 of `source`.
// Central differences are antisymmetric, so the forces on all particles sum to zero.
template <class Real>
void take_gradient(Mesh<Real>& source, double factor, Mesh<Real>& field) {
  for (int axis = 0; axis < 3; ++axis) source.fill_ghosts(axis);
  field.assign(source, [stride = source.stride(), half = Real(factor / 2)](const Quad<Real>* node) {
    const auto slope = [&](int axis) { return node[stride[axis]][0] - node[-stride[axis]][0]; };
    return half * Quad<Real>{0, slope(0), slope(1), slope(2)};
  });
  for (int axis = 0; axis < 3; ++axis) field.fill_ghosts(axis);
}

}  // namespace bench::pm
