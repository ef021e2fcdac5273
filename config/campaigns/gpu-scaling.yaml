# LBM on 1 to 8 GPUs in three precisions, each with the largest grid that a GPU holds.
campaign: gpu-scaling
site: example-gpu
time_limit: 3m
benchmarks:
  - app: lbm
    backend: cuda
    precision: [fp32, fp16s, fp16c]
    gpus: [1, 2, 4, 8]
    scaling: weak
    weak_per: gpu
    params: {size: {memory: 90%}, steps: 200}
