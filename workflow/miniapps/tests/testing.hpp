#pragma once

#include <cmath>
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
