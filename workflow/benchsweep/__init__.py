"""Benchmark HPC machines with verified mini-apps and real codes."""

import importlib
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """`benchsweep.load` is imported on first use: jobs have only the standard library."""
    if name != "load":
        raise AttributeError(f"module 'benchsweep' has no attribute '{name}'")
    return importlib.import_module("benchsweep.notebook").load
