"""Runs under a profiler, which enter no figure."""

from benchsweep.analysis.axes import axes_of
from benchsweep.analysis.results import Run
from benchsweep.analysis.status import Status
from benchsweep.report.blocks import Cell, Link, Section, Table, first_of
from benchsweep.report.catalogue import Catalogue
from benchsweep.report.labels import words

_MOST_ROWS = 100


def _row(catalogue: Catalogue, campaign: str, run: Run) -> list[Cell]:
    axes = axes_of(run.case)
    profile = run.log and run.log.with_suffix(".files") / "profile"
    files = {"log": run.log, "profile": profile if profile and profile.exists() else None}
    return [
        Cell(catalogue.within(campaign, words(axes, axes.keys() - {"site", "profiler"}))),
        Cell(run.case.profiler),
        Cell(run.status.value, tone="good" if run.status is Status.OK else "bad"),
        Cell(links=[Link(name, catalogue.file_link(path)) for name, path in files.items() if path]),
    ]


def profiles_section(catalogue: Catalogue) -> Section:
    runs = [
        (name, run)
        for name, assessment in catalogue.campaigns.items()
        for run in assessment.results.current
        if run.case.profiler
    ]
    table = Table(
        "Profiled runs",
        ["Case", "Profiler", "Status", "Files"],
        [_row(catalogue, *each) for each in runs[:_MOST_ROWS]],
        first_of(_MOST_ROWS, len(runs), "runs", "runs.csv"),
    )
    intro = "A profiler slows a run, so these enter no figure."
    return Section("profiles", "Profiles", intro, [table] * bool(runs))
