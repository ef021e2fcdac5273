"""Benchmark HPC machines with verified mini-apps and real codes."""

__version__ = "0.1.0"
