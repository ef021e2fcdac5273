// What CUDA sources need beside device.hpp.
#pragma once

#include <cuda_runtime.h>

// Throws, with the call's text, unless it succeeds.
#define BENCH_CHECK(call) bench::device::check(call, #call)

namespace bench::device {

void check(cudaError_t status, const char* call);

// Where kernels are to be launched now.
cudaStream_t stream();

// Device memory for the temporary results of one call. The next call reuses it.
void* scratch(size_t bytes);

}  // namespace bench::device
