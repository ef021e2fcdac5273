description: LAMMPS on the two cases of md
package: {name: lammps}
sources:
  - ../require_program.sh
  - ../../miniapps/common/errors.hpp
  - ../../miniapps/md/eam_table.hpp
  - ../../miniapps/md/eam_file.cpp
  - ../../miniapps/md/sutton_chen.cpp
build:
  - bash require_program.sh prefix/bin/{program}
  - bash build.sh {suffix} {precision} {backend}
run: >-
  bash run.sh prefix/bin/{program} {suffix} {precision} {threads} {gpus_per_node}
  {potential} {table} {skin} {rebuild} {copies}
executable: prefix/bin/{program}
templates: in.crystal
parallel: mpi-first
precisions: [fp64, mixed, fp32] # Only the suffix intel has the last two.
backends: [cpu, cuda]
params:
  size: {default: 20, min: 2, help: unit cells of 4 atoms along an edge of the cube}
  steps: {default: 100, min: 1}
  potential: {default: lj, choices: [lj, eam]}
  table: {default: sutton-chen, choices: [sutton-chen], file: true, help: a funcfl or setfl file}
  skin: {default: auto, pattern: 'auto|\d+(\.\d+)?', help: a length; auto is 0.3 for lj and 1 for eam}
  rebuild:
    default: auto
    pattern: auto|moved|[1-9]\d*
    help: steps between lists, or moved; auto is 20 for lj and moved for eam
  suffix: {default: opt, choices: [none, opt, omp, intel, kk]}
  program: {default: lmp, help: the name of the executable}
size: {param: size, dimensions: 3, bytes: 1600}
parser: [benchsweep, lammps]
headline: atom_steps
metrics:
  atom_steps: {title: Speed, unit: Matom-step/s, better: higher}
  drift: {title: Energy drift, better: lower}
