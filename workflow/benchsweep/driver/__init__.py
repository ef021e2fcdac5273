"""The main Snakemake process: what the Snakefile and its hooks call."""
