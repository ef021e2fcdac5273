add_library(common STATIC
  decomposition.cpp halo.cpp memory.cpp options.cpp output.cpp placement.cpp program.cpp
  regions.cpp world.cpp)
target_include_directories(common PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(common PUBLIC MPI::MPI_CXX OpenMP::OpenMP_CXX)
# Vectors wider than the target's registers never cross a library's boundary, hence -Wno-psabi.
# Strict ISO mode would otherwise forbid fused multiply-adds.
target_compile_options(common PUBLIC
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,IntelLLVM>:-Wall;-Wextra;-Wshadow;-Wno-psabi;-ffp-contract=fast>")

if(BACKEND STREQUAL "cuda")
  target_sources(common PRIVATE device.cu)
  target_compile_definitions(common PUBLIC BENCH_CUDA)
  target_compile_options(common PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:-O3;--expt-relaxed-constexpr>")
endif()
