# The default campaign. It fits itself to the machine; README.md here describes every key.
campaign: default
site: local
repeats: 5
time_limit: 10m

benchmarks:
  # The whole machine in every precision, on a lattice well past the last cache.
  - app: lbm
    precision: [fp64, fp32, fp16s, fp16c]
    params: {size: {cache: 4x}, steps: 40}

  - app: particle-mesh
    precision: [fp64, mixed, fp32]
    repeats: 3
    params: {size: {cache: 4x}, steps: 12}

  # Both kinds of neighbour list, and both potentials.
  - app: md
    precision: [fp64, mixed, fp32]
    repeats: 3
    scaling: weak
    weak_per: rank
    threads: 1
    params: {size: 16, potential: [lj, eam], neighbor: [cluster, verlet]}

  # Every level of the machine. The ceilings for the other cases are added unasked.
  - app: memspeed
    threads: 1 # So one rank on each core.
    repeats: 1
    params: {sweep: true}

  # Strong scaling over threads.
  - app: lbm
    precision: fp32
    ranks_per_node: 1
    threads: doubling
    params: {size: 160, steps: 40}

  # Weak scaling over ranks.
  - app: lbm
    precision: fp32
    scaling: weak
    weak_per: rank
    ranks_per_node: doubling
    threads: 1
    params: {size: 128, steps: 40}
