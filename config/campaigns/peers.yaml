# Our mini-apps and their peers on the same work, in turn. docs/performance.md has the figures.
# The peers are fetched from PyPI.
campaign: peers
site: local
repeats: 5
benchmarks:
  - app: lbm
    precision: [fp64, fp32, fp16s, fp16c]
    layout: [1x1, 1x2, 2x1]
    params: {size: 256, steps: 30}
  - app: lbmpy
    precision: [fp64, fp32]
    threads: [1, 2]
    params: {size: 256, steps: 30, simd: [intrinsics, compiler]}
