// Four values side by side: a node of a mesh, a particle's mass and velocity, or its field.
#pragma once

#include "common/simd.hpp"

#ifdef BENCH_DEVICE

namespace bench {

template <class T>
BENCH_INLINE Four<T> operator+(const Four<T>& a, const Four<T>& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}

template <class T>
BENCH_INLINE Four<T> operator-(const Four<T>& a, const Four<T>& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
}

template <class T>
BENCH_INLINE Four<T> operator*(T factor, const Four<T>& a) {
  return {factor * a[0], factor * a[1], factor * a[2], factor * a[3]};
}

namespace pm {

template <class T>
using Quad = Four<T>;

template <class To, class From>
BENCH_INLINE Quad<To> quad_of(const Four<From> a) {
  return {To(a[0]), To(a[1]), To(a[2]), To(a[3])};
}

}  // namespace pm
}  // namespace bench

#else

namespace bench::pm {

template <class T>
using Quad = simd::Vec<T, 4>;

template <class To, class From>
BENCH_INLINE Quad<To> quad_of(From a) {
  return simd::convert<To>(a);
}

}  // namespace bench::pm

#endif
