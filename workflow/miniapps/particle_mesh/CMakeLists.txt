set(particle_mesh_precisions fp64 mixed fp32)
if(NOT PRECISION IN_LIST particle_mesh_precisions)
  message(STATUS "particle-mesh has no precision ${PRECISION}, and is left out")
  return()
endif()

add_executable(particle-mesh main.cpp)
target_link_libraries(particle-mesh PRIVATE common)
target_compile_definitions(particle-mesh PRIVATE PM_PRECISION=${PRECISION})
