description: The work of particle-mesh, in AMReX's ParticleToMesh and MeshToParticle
package: {name: amrex, parallel: openmp} # conda-forge's build has no MPI.
sources: [../../miniapps/particle_mesh/workload.hpp, ../../miniapps/common/random.hpp]
build: bash build.sh {mpi}
run: >-
  ./driver size={size} ppc={ppc} steps={steps} sort_every={sort_every}
  filter_passes={filter_passes} distribution={distribution} box={box}
  particles.do_tiling={tiling} tiny_profiler.print_threshold=0
precisions: fp64
params:
  size: {default: 128, min: 4, help: cells along an edge of the cube}
  ppc: {default: 10, min: 1, help: particles per cell}
  steps: {default: 8, min: 1, help: timed steps}
  sort_every: {default: 4, min: 0, help: steps between sorts; 0 for never}
  filter_passes: {default: 1, min: 0}
  distribution: {default: uniform, choices: [uniform, clustered]}
  box: {default: 32, min: 4, help: the largest edge of a box}
  tiling: {default: 0, choices: [0, 1]}
size: {param: size, dimensions: 3, multiple_of: 8, times: ppc, bytes: 95}
work: {metric: deposit_rate, per: 1e6, bytes: 56}
parser: [benchsweep, tinyprofiler]
headline: [deposit_rate, gather_rate]
metrics:
  deposit_rate: {title: Deposit, unit: Mparticle/s, better: higher}
  gather_rate: {title: Gather, unit: Mparticle/s, better: higher}
  step_rate: {title: Whole step, unit: Mparticle/s, better: higher}
