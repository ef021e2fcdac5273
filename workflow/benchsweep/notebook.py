"""Results for notebooks and scripts."""

import os
from pathlib import Path

import pandas as pd

from benchsweep.analysis.assessment import assess
from benchsweep.analysis.results import load_results
from benchsweep.analysis.tables import make_tables
from benchsweep.store.folder import Store


def load(path: str | os.PathLike[str]) -> dict[str, pd.DataFrame]:
    """The tables of the campaign in the folder `path`, by the names of their CSV files.

    They are derived from its records and logs, and nothing is written. An unknown number is NaN.
    """
    tables = make_tables(assess(load_results(Store(Path(path).expanduser().resolve()))))
    return {name: _typed(table) for name, table in tables.items()}


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    empty = [name for name in table if table[name].isna().all()]
    return table.astype(dict.fromkeys(empty, float)).infer_objects()
