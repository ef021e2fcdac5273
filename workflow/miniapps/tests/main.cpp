#include <iostream>

#include "tests/testing.hpp"

int main(int argc, char** argv) {
  const auto& tests = bench::testing::registry();
  if (argc != 2 || !tests.count(argv[1])) {
    for (const auto& test : tests) std::cout << test.first << '\n';
    return argc == 2 && std::string(argv[1]) == "--list" ? 0 : 2;
  }
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  try {
    tests.at(argv[1])(bench::World(MPI_COMM_WORLD));
  } catch (const std::exception& error) {
    std::cerr << argv[1] << " failed: " << error.what() << std::endl;
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
