// write_table SOURCE NAME: writes md's table to NAME.eam.alloy, and what LAMMPS must know of it
// beforehand to NAME.variables.
#include <fstream>
#include <iomanip>
#include <iostream>

#include "common/errors.hpp"
#include "md/eam_table.hpp"

int main(int, char** argv) try {
  const bench::md::EamTable table = bench::md::load_eam(argv[1]);
  const std::string name = argv[2];
  std::ofstream setfl(name + ".eam.alloy"), variables(name + ".variables");
  write_setfl(table, setfl);
  variables << std::setprecision(17) << "variable spacing index " << table.lattice_constant
            << "\nvariable element index " << table.element << '\n';
  return setfl.flush() && variables.flush() ? bench::exit_ok : bench::exit_failed;
} catch (const bench::Refusal& refusal) {
  std::cerr << "error: " << refusal.what() << '\n';
  return bench::exit_refused;
}
