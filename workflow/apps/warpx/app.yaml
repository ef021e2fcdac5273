description: WarpX on a uniform thermal plasma, with its current filter on
package: {name: warpx, parallel: openmp} # conda-forge's build has no MPI.
sources: ../require_program.sh
build:
  - bash require_program.sh prefix/bin/{program}
  - bash require_mpi.sh prefix/bin/{program} {mpi}
# WarpX aborts unless its two synchronisation options agree.
run: >-
  prefix/bin/{program} inputs my_constants.cells={size} my_constants.per_cell={ppc}
  max_step={steps} warpx.do_device_synchronize={sync_timers}
  tiny_profiler.device_synchronize_around_region={sync_timers}
precisions: fp64
params:
  size: {default: 64, min: 16, help: cells along an edge of the cube; a multiple of 8}
  ppc: {default: 2, min: 1, help: particles per cell}
  steps: {default: 20, min: 1}
  sync_timers: {default: false, choices: ["false", "true"]}
  program: {default: warpx.3d, help: the name of the 3D executable}
size: {param: size, dimensions: 3, multiple_of: 8}
parser: tinyprofiler
headline: step_time
metrics:
  step_time: {title: Time per step, unit: s, better: lower}
  total_time_max: {title: Total time, unit: s, better: lower}
