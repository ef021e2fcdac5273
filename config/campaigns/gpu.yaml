# Every mini-app on one GPU, in all its precisions. It needs nvcc, and 4 GB on the GPU.
# For a cluster, add `--site NAME`. The ceilings for the other cases are added unasked.
campaign: gpu
site: local
repeats: 3
time_limit: 5m
benchmarks:
  - {app: memspeed, backend: cuda, gpus: 1, params: {effort: full}}
  - app: lbm
    backend: cuda
    gpus: 1
    precision: [fp64, fp32, fp16s, fp16c]
    params: {size: 256, steps: 4000}
  - app: particle-mesh
    backend: cuda
    gpus: 1
    precision: [fp64, mixed, fp32]
    params: {size: 128, ppc: 10, steps: 40}
  - app: md # 2,048,000 atoms
    backend: cuda
    gpus: 1
    precision: [fp64, mixed, fp32]
    params: {size: 80, steps: 500, potential: [lj, eam], neighbor: [cluster, verlet]}
