// The loops of space.hpp on a rank's threads. cuda_loops.hpp has the same.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "common/device.hpp"
#include "common/portable.hpp"

#define BENCH_KERNEL

namespace bench::space {

// Below this count, waking the threads costs more than they save.
constexpr Index worth_threads = 256;

template <class Work>
void run(Work work) {
#ifdef BENCH_DEVICE
  device::with_access(work);  // It is emulated.
#else
  work();
#endif
}

template <class Body>
void for_each(Index count, Body body) {
  run([&] {
#pragma omp parallel for schedule(static) firstprivate(body) if (count >= worth_threads)
    for (Index i = 0; i < count; ++i) body(i);
  });
}

// A GPU takes an extent of at most 65535 along y and z.
template <class Body>
void for_each_cell(const Index3& extent, Body body) {
  run([&] {
#pragma omp parallel for collapse(2) schedule(static) firstprivate(body)
    for (Index z = 0; z < extent[2]; ++z) {
      for (Index y = 0; y < extent[1]; ++y) {
        for (Index x = 0, end = extent[0]; x < end; ++x) body(Index3{x, y, z});
      }
    }
  });
}

// In pieces, so that rounding does not grow with the count.
template <class Term>
double sum(Index count, Term term) {
  constexpr Index piece = 4096;
  double total = 0;
  run([&] {
#pragma omp parallel for schedule(static) firstprivate(term) reduction(+ : total)
    for (Index from = 0; from < count; from += piece) {
      double part = 0;
      for (Index i = from, end = std::min(count, from + piece); i < end; ++i) part += term(i);
      total += part;
    }
  });
  return total;
}

// Of terms that are not negative. A NaN counts as infinite.
template <class Term>
double max(Index count, Term term) {
  double most = 0;
  run([&] {
#pragma omp parallel for schedule(static) firstprivate(term) reduction(max : most)
    for (Index i = 0; i < count; ++i) {
      const double value = term(i);
      if (__builtin_expect(!(value <= most), 0)) most = std::isnan(value) ? INFINITY : value;
    }
  });
  return most;
}

// Each value becomes the sum of those before it.
inline void exclusive_scan(int* values, Index count) {
  run([&] {
    for (int total = 0, *at = values; at < values + count; ++at) total += std::exchange(*at, total);
  });
}

// Writes the indices that pass, in order, and returns their number. There must be room for all.
template <class Test>
Index select(Index count, int* passed, Test test) {
  const int threads = omp_get_max_threads();
  std::vector<Index> ends(threads);
  Index found = 0;
  run([&] {
#pragma omp parallel for schedule(static) firstprivate(test) if (count >= worth_threads)
    for (int part = 0; part < threads; ++part) {
      Index next = count * part / threads;
      for (Index i = next, end = count * (part + 1) / threads; i < end; ++i) {
        if (test(i)) passed[next++] = static_cast<int>(i);
      }
      ends[part] = next;
    }
    for (int part = 0; part < threads; ++part) {
      for (Index i = count * part / threads; i < ends[part]; ++i) passed[found++] = passed[i];
    }
  });
  return found;
}

// A stable sort of keys below 2^bits, and of their values, from one pair of arrays to another.
inline void sort_by_key(Index count, int /*bits*/, const unsigned* keys, unsigned* sorted_keys,
                        const unsigned* values, unsigned* sorted_values) {
  run([&] {
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return keys[a] < keys[b]; });
    for (Index i = 0; i < count; ++i) {
      sorted_keys[i] = keys[order[i]];
      sorted_values[i] = values[order[i]];
    }
  });
}

// For a loop's body. Returns the value before.
template <class T>
BENCH_INLINE T atomic_add(T* target, T value) {
  T before;
#pragma omp atomic capture
  {
    before = *target;
    *target += value;
  }
  return before;
}

// The same for four aligned values.
template <class T>
BENCH_INLINE void atomic_add4(T* target, T a, T b, T c, T d) {
  for (const T value : {a, b, c, d}) atomic_add(target++, value);
}

}  // namespace bench::space
