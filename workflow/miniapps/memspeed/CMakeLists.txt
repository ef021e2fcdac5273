add_library(memspeed_parts STATIC
  arithmetic.cpp bandwidth.cpp latency.cpp levels.cpp messages.cpp numa.cpp stencil.cpp team.cpp)
target_link_libraries(memspeed_parts PUBLIC common)

add_executable(memspeed main.cpp)
target_link_libraries(memspeed PRIVATE memspeed_parts)
