#pragma once

#include <stdexcept>

namespace bench {

// Exit statuses of every mini-app.
constexpr int exit_ok = 0;
constexpr int exit_failed = 1;
constexpr int exit_refused = 2;
constexpr int exit_wrong_answer = 3;

// A request that cannot be met. Every rank must throw it together, so that all end in order.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace bench
