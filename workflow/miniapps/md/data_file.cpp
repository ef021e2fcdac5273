#include <algorithm>
#include <ostream>

#include "common/output.hpp"
#include "md/snapshot.hpp"

namespace bench::md {

void write_data_file(const std::string& path, const std::vector<Seen>& own, const World& world,
                     const Domain& domain, const Material& material) {
  std::vector<Seen> atoms = world.share(own);
  write_on_root(path, world, [&](std::ostream& out) {
    std::sort(atoms.begin(), atoms.end(), [](const Seen& a, const Seen& b) { return a.id < b.id; });
    out << "From the md mini-app of benchsweep\n\n" << atoms.size() << " atoms\n1 atom types\n\n";
    for (int axis = 0; axis < 3; ++axis) {
      out << "0 " << domain.box[axis] << ' ' << "xyz"[axis] << "lo " << "xyz"[axis] << "hi\n";
    }
    out << "\nMasses\n\n1 " << material.mass << "\n\nAtoms # atomic\n\n";
    const auto write = [&](const Vector& v) { out << v[0] << ' ' << v[1] << ' ' << v[2] << '\n'; };
    for (const Seen& atom : atoms) out << atom.id + 1 << " 1 ", write(atom.position);
    out << "\nVelocities\n\n";
    for (const Seen& atom : atoms) out << atom.id + 1 << ' ', write(atom.velocity);
  });
}

}  // namespace bench::md
