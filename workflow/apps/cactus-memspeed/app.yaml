description: Cactus's thorn MemSpeed, on caches, memory and MPI
package: {name: cactus}
sources: ../require_program.sh
build: bash require_program.sh prefix/exe/{program}
run: prefix/exe/{program} memspeed.par
params:
  program: {default: cactus_sim, help: the executable under the prefix's exe/}
parser: memspeed
