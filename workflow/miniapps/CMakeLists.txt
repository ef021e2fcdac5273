cmake_minimum_required(VERSION 3.24)
project(benchsweep_miniapps LANGUAGES CXX)

set(PRECISION fp32 CACHE STRING "The precision that the mini-apps are built in")
set(BACKEND cpu CACHE STRING "cpu or cuda")
set_property(CACHE BACKEND PROPERTY STRINGS cpu cuda)
option(WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)
option(BUILD_TESTS "Build the unit tests of the mini-apps" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WARNINGS_AS_ERRORS})

# No build type is set: it would add flags that the toolchain did not ask for.
if(NOT CMAKE_CXX_FLAGS AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_CXX_FLAGS "-O3 -march=native")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

if(BACKEND STREQUAL "cuda")
  # Compile for the GPUs of this node where it has some, else for all that nvcc knows.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
    if(no_gpu)
      set(CMAKE_CUDA_ARCHITECTURES all-major)
    else()
      set(CMAKE_CUDA_ARCHITECTURES native)
    endif()
  endif()
  if(NOT DEFINED CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
    set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")  # An MPI wrapper brings mpi.h along.
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
elseif(NOT BACKEND STREQUAL "cpu" AND NOT (BACKEND STREQUAL "emulated" AND BUILD_TESTS))
  message(FATAL_ERROR "BACKEND is '${BACKEND}'; use cpu or cuda")
endif()

# Marks sources that use the loops of common/space.hpp.
function(compile_for_backend)
  if(BACKEND STREQUAL "cuda")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()

add_subdirectory(common)
# A campaign copies only the mini-app that it builds.
foreach(app IN ITEMS lbm md memspeed particle_mesh)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${app}")
    add_subdirectory(${app})
  endif()
endforeach()
if(BUILD_TESTS AND BACKEND STREQUAL "cpu")
  add_subdirectory(tests)
endif()
