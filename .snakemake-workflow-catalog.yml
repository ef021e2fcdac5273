usage:
  mandatory-flags:
    desc: >-
      Install the package with pip and make a workspace with `benchsweep init DIR`. The workflow
      cannot be deployed as a module, since a module loses its hooks. On a cluster, add
      `--profile profiles/slurm`.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
    report: false # `snakemake report` writes a report of its own.
