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

#include "common/world.hpp"

namespace bench::testing {

using Test = std::function<void(const World&)>;

inline std::map<std::string, Test>& registry() {
  static std::map<std::string, Test> tests;
  return tests;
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

// The further arguments are printed on failure; give at least one.
#define EXPECT(condition, ...) bench::testing::expect(condition, #condition, __LINE__, __VA_ARGS__)
