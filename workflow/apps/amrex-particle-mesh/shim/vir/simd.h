// conda-forge's AMReX includes the vir-simd headers, but does not bring them. It needs them only
// for the standard library's experimental SIMD types, and the driver uses none of those.
#pragma once

#include <experimental/simd>

namespace vir {
namespace stdx = std::experimental::parallelism_v2;
}
