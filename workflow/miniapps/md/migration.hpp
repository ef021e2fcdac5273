// Hands atoms that have left a rank's part to its neighbours, axis by axis.
#pragma once

#include "md/faces.hpp"

namespace bench::md {

template <class Real>
struct AtomCoordinate {
  const Atom<Real>* atoms;
  int axis;
  BENCH_INLINE Real operator()(Index i) const { return atoms[i].position[axis]; }
};

template <class Real>
class Migration {
 public:
  // An atom that leaves is made `far`, and those that come are added. Collective.
  void operator()(space::Buffer<Atom<Real>>& atoms, const World& world, const Domain& domain) {
    for (int axis = 0; axis < 3; ++axis) {
      size_t first_new = 0;
      for (int hop = 0; hop < domain.hops(axis); ++hop) {
        const size_t begin = std::exchange(first_new, atoms.size());
        pass_on(atoms, begin, world, domain, axis);
      }
    }
  }

  void pass_on(space::Buffer<Atom<Real>>& atoms, size_t begin, const World& world,
               const Domain& domain, int axis) {
    const size_t end = atoms.size();
    const Real edge = static_cast<Real>(domain.edge[axis]);
    Atom<Real>* const own = atoms.data();
    choose_beyond(AtomCoordinate<Real>{own, axis}, {begin, begin}, {end, end}, edge / 2, -edge / 2,
                  spare_, leaving_);
    const int* const indices = leaving_.indices.data();
    const Index going_up = leaving_.counts[0];
    Atom<Real>* const outbox = mail_.outbox(leaving_.size());
    space::for_each(leaving_.size(), [=] BENCH_KERNEL(Index i) {
      outbox[i] = own[indices[i]];
      outbox[i].position[axis] += i < going_up ? -edge : edge;
      for (Real& x : own[indices[i]].position) x = far;
    });

    const Ways coming = announce(world, domain.part, axis, leaving_.counts);
    const Atom<Real>* const inbox = mail_.send(world, domain, axis, leaving_.counts, coming);
    atoms.resize(end + coming[0] + coming[1]);
    Atom<Real>* const added = atoms.data() + end;
    space::for_each(coming[0] + coming[1], [=] BENCH_KERNEL(Index i) { added[i] = inbox[i]; });
  }

 private:
  space::Buffer<int> spare_;
  Chosen leaving_;
  Mail<Atom<Real>> mail_;
};

}  // namespace bench::md
