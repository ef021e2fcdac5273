# A GPU cluster. `benchsweep site detect` drafts such a file for yours.
scheduler: slurm
account: my-project
partitions:
  gpu:
    cores_per_node: 64
    gpus_per_node: 4 # So `gpus: 8` takes two nodes.
    gpu_memory: 79G # Of one GPU: what `size: {memory: 90%}` refers to under `backend: cuda`.
    time_limit: 12h
    datasheet: {gpu_bandwidth: 3350 GB/s, gpu_power: 700 W} # Of one GPU.
    # gpu_type: h100
toolchains:
  gcc:
    modules: [gcc/13, openmpi/5, cuda/12]
    cxx: mpicxx
    launcher: srun --mpi=pmix
    # env: {CUDAARCHS: 90} # By default, the GPUs of the node that builds.
