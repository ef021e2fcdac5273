"""The machine's part of the page: its ceilings, its roofline, and all else that was measured."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from benchsweep.analysis.assessment import Assessment
from benchsweep.analysis.limits import MEMORY, PEAKS, Ceilings
from benchsweep.analysis.summary import Pool
from benchsweep.common.text import count, figure
from benchsweep.report import machine_plots
from benchsweep.report.cases import median
from benchsweep.report.sections import Grid, Plot

_MOST_DETAILED = 4
_SWEPT = re.compile(r"(\d+)KiB/core")
_EXTENTS = {
    "core": "One core",
    "node": "All cores of a node; rates are totals",
    "run": "All nodes; totals",
}


@dataclass(frozen=True)
class Detail:
    title: str
    grids: list[Grid]
    plots: list[Plot]
    skips: list[str]


@dataclass(frozen=True)
class Machine:
    ceilings: Grid
    rooflines: list[Plot]
    details: list[Detail]


def _where(pool: Pool) -> str:
    shape = pool.case.shape
    words = [pool.case.partition, f"{shape.ranks_per_node}x{shape.threads}"]
    words += [f"{shape.threads_per_core} threads a core"] * (shape.threads_per_core > 1)
    return ", ".join(words + [f"bind {shape.bind}"] * (shape.bind != "cores"))


def _ceilings_grid(assessment: Assessment, ordered: list[Ceilings]) -> Grid:
    levels = sorted({level for each in ordered for level in each.bandwidths})
    rows = {
        _where(each.pool): [
            *(figure(each.bandwidths.get(level)) for level in levels),
            *(figure(each.peaks.get(name)) for name in PEAKS),
        ]
        for each in ordered
    }
    for partition, sheet in assessment.results.declaration.datasheets.items():
        cells = [figure(sheet.get("bandwidth") if level == MEMORY else None) for level in levels]
        cells += (figure(sheet.get(name)) for name in PEAKS)
        if any(cells):
            rows[f"{partition}, data sheet"] = cells
    columns = [*(f"{level} (GB/s)" for level in levels), *(f"{name} (GFLOP/s)" for name in PEAKS)]
    return Grid("Ceilings of one node", columns, rows)


def _grids(pool: Pool) -> Iterator[Grid]:
    """A scope is a level and an extent, either of which may stand alone."""
    cells: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    order = {rule.name: i for i, rule in enumerate(pool.reading.metrics)}
    for (metric, scope), sample in pool.samples.items():
        level, _, extent = scope.rpartition("/")
        if _SWEPT.fullmatch(scope) or not scope:
            continue
        title, column = _EXTENTS.get(extent), level
        if title is None:
            title, column = "Messages", scope
        elif not level:
            title, column = "Arithmetic", _EXTENTS[extent].partition(";")[0]
        cells[title][metric][column] = median(sample)
    for title in sorted(cells, key=lambda title: title not in _EXTENTS.values()):
        columns = list(dict.fromkeys(column for row in cells[title].values() for column in row))
        rows = {}
        for metric in sorted(cells[title], key=lambda name: order.get(name, len(order))):
            rule = pool.reading.rule(metric)
            row = cells[title][metric]
            rows[f"{rule.title or metric} ({rule.unit})"] = [row.get(each, "") for each in columns]
        yield Grid(title, columns, rows)


def _sweep_plots(pool: Pool, name: str) -> list[Plot]:
    curves: dict[str, dict[int, float]] = defaultdict(dict)
    caches: dict[str, float] = {}
    for (metric, scope), sample in pool.samples.items():
        if match := _SWEPT.fullmatch(scope):
            curves[metric][1024 * int(match[1])] = sample.estimate.median
        elif metric == "cache_size":  # One core's comes first, where it was measured.
            caches.setdefault(scope.partition("/")[0], 1024 * sample.estimate.median)
    if not curves:
        return []
    by_rule = {
        replace(pool.reading.rule(metric), scope=""): curve for metric, curve in curves.items()
    }
    svg = machine_plots.sweep_plot(by_rule, caches, name)
    return [Plot("One core, by working set", "Dashed lines mark the sizes of the caches.", svg)]


def _detail(pool: Pool, name: str) -> Detail:
    title = f"{pool.case.app} on {count(pool.case.shape.nodes, 'node')}: {_where(pool)}"
    skips = [f"{what}: {why}" for what, why in pool.runs[0].parsed.skips.items()]
    return Detail(title, list(_grids(pool)), _sweep_plots(pool, name), skips)


def _rooflines(assessment: Assessment, ordered: list[Ceilings]) -> Iterator[Plot]:
    by_partition = defaultdict(list)
    for ceilings in ordered:
        shares = [
            share
            for share in assessment.shares.values()
            if share.ceilings is ceilings and (share.flops_per_byte or 0) > 0
        ]
        if shares and MEMORY in ceilings.bandwidths and ceilings.peaks:
            roof = machine_plots.Roof(_where(ceilings.pool), ceilings, shares)
            by_partition[ceilings.pool.case.partition].append(roof)
    for i, roofs in enumerate(by_partition.values()):
        yield Plot(
            "Roofline",
            "Of one node. The roofs are measured; the points are measured rates times each app's "
            "modelled bytes and FLOPs." + " The widest placements are drawn." * (len(roofs) > 3),
            machine_plots.roofline_plot(roofs[:3], f"roofline-{i}"),
        )


def describe_machine(assessment: Assessment) -> Machine | None:
    ordered = sorted(
        assessment.ceilings.values(),
        key=lambda each: (each.pool.case.partition, -each.pool.case.shape.cores_per_node),
    )
    if not ordered:
        return None
    asked = [
        pool
        for pool in assessment.pools
        if pool.reading.measures_ceilings and not pool.case.is_ceiling and not pool.case.screened
    ]
    asked.sort(key=lambda pool: (not pool.is_current, -len(pool.samples)))
    details = [_detail(pool, f"sweep-{i}") for i, pool in enumerate(asked[:_MOST_DETAILED])]
    return Machine(
        _ceilings_grid(assessment, ordered), list(_rooflines(assessment, ordered)), details
    )
