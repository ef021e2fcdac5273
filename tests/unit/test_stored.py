"""Campaigns that a release has stored must report the same values in every later one.

Each folder under tests/stored holds one, and under expected/ the tables that its release wrote.
Later versions may add rows and columns. Never write these files anew.
"""

import csv
import shutil
import subprocess
import sys

import pytest

from support import REPOSITORY

STORED = sorted((REPOSITORY / "tests/stored").iterdir())


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def is_same(found, wanted):
    try:
        return float(found) == pytest.approx(float(wanted), rel=1e-9)
    except ValueError:
        return found == wanted


@pytest.mark.parametrize("stored", STORED, ids=lambda folder: folder.name)
def test_a_stored_campaign_reports_the_same_values(stored, tmp_path):
    copy = shutil.copytree(stored / "campaign", tmp_path / "copy")
    command = [sys.executable, "-m", "benchsweep", "report", copy]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    tables = sorted((stored / "expected").glob("*.csv"))
    assert {"runs", "metrics", "summary"} <= {table.stem for table in tables}
    for table in tables:
        found = rows_of(copy / table.name)
        for wanted in rows_of(table):
            assert any(
                all(is_same(row[column], value) for column, value in wanted.items())
                for row in found
            ), (table.name, wanted)
    assert len(rows_of(copy / "runs.csv")) == len(rows_of(stored / "expected/runs.csv"))
