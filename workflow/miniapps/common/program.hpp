// What every mini-app does around its own work: MPI, options, the header, errors, exit status.
#pragma once

#include <functional>

#include "common/options.hpp"
#include "common/output.hpp"

namespace bench {

struct Program {
  std::string name, summary;
  std::vector<Option> options;
  std::function<void(const World&, const Options&, Output&)> body;
};

int run_program(const Program& program, int argc, char** argv);

}  // namespace bench
