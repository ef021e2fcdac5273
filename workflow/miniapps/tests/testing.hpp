#pragma once

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include "common/portable.hpp"
#include "common/world.hpp"

namespace bench::testing {

using Test = std::function<void(const World&)>;

inline std::map<std::string, Test>& registry() {
  static std::map<std::string, Test> tests;
  return tests;
}

template <class Body>
void for_each_cell(const Index3& extent, Body body) {
  for (Index z = 0; z < extent[2]; ++z) {
    for (Index y = 0; y < extent[1]; ++y) {
      for (Index x = 0; x < extent[0]; ++x) body(Index3{x, y, z});
    }
  }
}

// A folder that stands in for the root of the file system.
class Scratch {
 public:
  ~Scratch() { std::filesystem::remove_all(path_); }
  std::string path() const { return path_; }
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name) << text;
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("unit-test-" + std::to_string(getpid()));
};

template <class... Details>
void expect(bool holds, const char* condition, int line, const Details&... details) {
  if (holds) return;
  std::ostringstream message;
  message << "line " << line << ": " << condition;
  ((message << ' ' << details), ...);
  throw std::runtime_error(message.str());
}

}  // namespace bench::testing

#define TEST(name)                                                                         \
  static void name(const bench::World&);                                                   \
  static const bool name##_known = bench::testing::registry().emplace(#name, name).second; \
  static void name([[maybe_unused]] const bench::World& world)

// tests/miniapps/test_units.py runs these on several numbers of ranks and threads.
#define PARALLEL_TEST(name) TEST(name)

// The further arguments are printed on failure; give at least one.
#define EXPECT(condition, ...) bench::testing::expect(condition, #condition, __LINE__, __VA_ARGS__)
