#include "common/program.hpp"

#include <cstdio>

#include "common/errors.hpp"
#include "common/gpus.hpp"
#include "common/instruction_set.hpp"
#include "common/placement.hpp"

namespace bench {
namespace {

std::string help(const Program& program) {
  std::string text = program.summary + "\n\nUsage: " + program.name + " [--option VALUE]...\n";
  for (const Option& option : program.options) {
    text += "\n  --" + option.name + " (default " + option.value + ")\n      " + option.help;
  }
  return text + "\n\nExit status: 0 verified, 1 failed, 2 refused, 3 wrong answer.";
}

std::string mpi_library() {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(version, &length);
  const std::string text = version;
  return text.substr(0, text.find_first_of(",\n"));
}

int run_on(World&& world, Program program, const std::vector<std::string>& arguments) {
  program.options.push_back(
      {"gpu_aware_mpi", "no", "yes hands a GPU's memory to MPI; no stages it in pinned memory."});
  Output output(world);
  try {
    const Options options(program.options, arguments);
    if (options.wants_help()) {
      output.line(help(program));
      return exit_ok;
    }
    output.line(program.summary);
    output.line(JsonLine("start").text("app", program.name).str());
    output.label("mpi", mpi_library());
#ifndef BENCH_DEVICE
    output.label("simd", simd::instruction_set(simd::register_bytes));
    output.label("cpu_simd", simd::instruction_set(simd::cpu_register_bytes()));
#endif
    print_placement(world, output);
    world.is_gpu_aware = options.choice("gpu_aware_mpi", {"no", "yes"}) == "yes";
    select_gpu(world, output);
    program.body(world, options, output);
    output.line(JsonLine("end").str());
    if (!output.all_checks_passed()) output.line("WRONG ANSWER: the figures above do not count.");
    return output.all_checks_passed() ? exit_ok : exit_wrong_answer;
  } catch (const Refusal& refusal) {
    if (world.is_root()) {
      std::fprintf(stderr, "%s: error: %s\n", program.name.c_str(), refusal.what());
    }
    return exit_refused;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: error: rank %d: %s\n", program.name.c_str(), world.rank(),
                 error.what());
    MPI_Abort(world.comm(), exit_failed);
    return exit_failed;
  }
}

}  // namespace

int run_program(const Program& program, int argc, char** argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = run_on(World(MPI_COMM_WORLD), program, {argv + 1, argv + argc});
  // A launcher kills the other ranks as soon as one exits with an error: let the root finish first.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}

}  // namespace bench
