// An embedded-atom potential of one element, as tables with even steps from 0, in eV and Å:
//   E = sum over pairs of phi(r) + sum over atoms of F(sum over neighbours of density(r)).
// This file and its sources need only the standard library.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace bench::md {

struct EamTable {
  std::string element;
  int atomic_number;
  double mass, lattice_constant, cutoff;
  double density_step, distance_step;
  std::vector<double> embedding;    // F, by density
  std::vector<double> density;      // by distance
  std::vector<double> r_times_phi;  // by distance
};

// Copper after Sutton and Chen, Phil. Mag. Lett. 61, 139 (1990), cut off smoothly.
EamTable sutton_chen_copper();

// Reads funcfl or setfl. Throws a Refusal that names the line and what is wrong with it.
EamTable parse_eam(const std::string& text, const std::string& file_name);

// The table of the file, or the one above for "sutton-chen".
EamTable load_eam(const std::string& source);

// With all digits, so that it reads back the same.
void write_setfl(const EamTable& table, std::ostream& out);

}  // namespace bench::md
