# Ranks traded against threads on 1, 2 and 4 nodes of 128 cores.
campaign: ranks-vs-threads
site: example-cpu
time_limit: 2m
benchmarks:
  - app: lbm
    nodes: [1, 2, 4]
    layout: [128x1, 64x2, 32x4, 16x8, 8x16]
    params: {size: 768, steps: 100}
