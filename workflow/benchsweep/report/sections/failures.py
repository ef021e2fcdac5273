"""Runs that went wrong, by cause."""

from collections.abc import Iterable, Iterator

from benchsweep.analysis.failures import group_failures
from benchsweep.analysis.results import Run
from benchsweep.common.text import count, figure
from benchsweep.parsers.run_log import last_lines
from benchsweep.report.blocks import Block, Excerpt, Fold, Link, Note, Section
from benchsweep.report.catalogue import Catalogue

_MOST_CAUSES, _MOST_OPEN, _MOST_RUNS, _MOST_VALUES, _LINES = 30, 3, 6, 8, 15


def _cause(catalogue: Catalogue, group: list[Run]) -> Iterator[Block]:
    first, named = group[0], group[:_MOST_RUNS]
    more = f"{len(group) - len(named):,} more are in runs.csv." * (len(group) > len(named))
    unlogged = ", ".join(run.id for run in named if not run.log)
    links = [
        Link(run.source.name if run.source else run.id, catalogue.file_link(run.log))
        for run in named
        if run.log
    ]
    yield Note(unlogged, "Runs:", links=list(dict.fromkeys(links)))
    if more:
        yield Note(more)
    if measured := sorted(first.parsed.values, key=lambda value: bool(value.scope)):
        values = [
            " ".join(filter(None, [each.metric, each.scope, figure(each.value), each.unit]))
            for each in measured[:_MOST_VALUES]
        ]
        values += [f"{len(measured) - len(values):,} more in metrics.csv"] * (
            len(measured) > len(values)
        )
        yield Note("; ".join(values), "Measured by the first, and not counted:")
    if tail := last_lines(first.log, _LINES) if first.log else []:
        yield Excerpt("\n".join(tail))


def _causes(catalogue: Catalogue, name: str, runs: Iterable[Run], opened: int) -> Iterator[Block]:
    groups = group_failures(runs)
    for i, group in enumerate(groups[:_MOST_CAUSES]):
        run = group[0]
        title = catalogue.within(name, f"{count(len(group), 'run')} of {run.case.app}: {run.cause}")
        yield Fold(title, list(_cause(catalogue, group)), i < opened, run.status.value)
    if len(groups) > _MOST_CAUSES:
        yield Note(f"{count(len(groups) - _MOST_CAUSES, 'more cause')} in runs.csv.")


def failures_section(catalogue: Catalogue) -> Section:
    blocks: list[Block] = []
    earlier: list[Block] = []
    for name, assessment in catalogue.campaigns.items():
        results = assessment.results
        blocks += _causes(catalogue, name, results.current, _MOST_OPEN)
        dropped = (run for run in results.runs if not run.is_current)
        earlier += _causes(catalogue, name, [*results.superseded, *dropped], 0)
    if earlier:
        blocks.append(Fold("Attempts that no longer count", earlier))
    return Section("failures", "Failures", "None of these runs enters any figure.", blocks)
