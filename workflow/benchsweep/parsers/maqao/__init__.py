"""MAQAO ONE View: a report in any of its forms, or the folder of an experiment."""

from benchsweep.parsers.maqao.experiment import experiment_runs, merged, read_experiment
from benchsweep.parsers.maqao.report import FORMAT

__all__ = ["FORMAT", "experiment_runs", "merged", "read_experiment"]
