"""The machine: its ceilings, its rooflines, and all else that was measured of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from benchsweep.analysis.assessment import Assessment
from benchsweep.analysis.limits import MEMORY, PEAKS, Ceilings
from benchsweep.analysis.summary import Pool, Sample
from benchsweep.common.text import binary_size, count
from benchsweep.report import marks
from benchsweep.report.blocks import Block, Cell, Figure, Fold, Note, Section, Table, gallery
from benchsweep.report.cases import heading, title
from benchsweep.report.catalogue import Catalogue
from benchsweep.report.drawing.frame import Style
from benchsweep.report.drawing.palette import MUTED, RULE
from benchsweep.report.drawing.scales import Axis
from benchsweep.report.drawing.xy import Curve, Plot, Point
from benchsweep.report.sections.roofline import roofline

_MOST_DETAILED, _MOST_ROOFLINES, _MOST_POINTS = 4, 12, 80
_SWEPT = re.compile(r"(\d+)KiB/core")
_EXTENTS = {
    "core": "One core",
    "gpu": "One GPU",
    "node": "A whole node; rates are totals",
    "run": "All nodes; totals",
}


def _where(pool: Pool) -> str:
    shape = pool.case.shape
    if shape.gpus:
        return f"{pool.case.partition}, {count(shape.gpus_per_node, 'GPU')}"
    words = [pool.case.partition, f"{shape.ranks_per_node}x{shape.threads}"]
    words += [f"{shape.threads_per_core} threads a core"] * (shape.threads_per_core > 1)
    return ", ".join(words + [f"bind {shape.bind}"] * (shape.bind != "cores"))


def _widest_first(assessment: Assessment) -> list[Ceilings]:
    return sorted(
        assessment.ceilings.values(),
        key=lambda each: (each.pool.case.partition, -each.pool.case.shape.cores_per_node),
    )


def _ceilings_table(catalogue: Catalogue) -> Iterator[Table]:
    found = (each for a in catalogue.campaigns.values() for each in a.ceilings.values())
    levels = sorted({level for each in found for level in each.bandwidths} | {MEMORY})
    rows = []
    for name, assessment in catalogue.campaigns.items():
        for each in _widest_first(assessment):
            values = [*map(each.bandwidths.get, levels), *map(each.peaks.get, PEAKS)]
            place = Cell(catalogue.within(name, _where(each.pool)))
            rows.append([place, *map(marks.number, values), catalogue.logs(each.pool.runs)])
        for partition, sheet in assessment.results.declaration.datasheets.items():
            for prefix, what in (("", "data sheet"), ("gpu_", "data sheet of one GPU")):
                keys = [*("bandwidth" * (level == MEMORY) for level in levels), *PEAKS]
                if any(values := [sheet.get(prefix + key) for key in keys]):
                    place = Cell(catalogue.within(name, f"{partition}, {what}"))
                    rows.append([place, *map(marks.number, values), Cell()])
    columns = [f"{level[0].upper()}{level[1:]} (GB/s)" for level in levels]
    columns += (f"{name} (GFLOP/s)" for name in PEAKS)
    if rows:
        yield Table(
            "Ceilings of one node",
            ["Partition, ranks x threads or GPUs", *columns, "Logs"],
            rows,
            "The best repeat of the best way found to move data at each level, and to compute.",
        )


def _rooflines(catalogue: Catalogue) -> Iterator[Figure]:
    by_ceilings = defaultdict(list)
    for share in catalogue.shares.values():
        if (share.flops_per_byte or 0) > 0 and (share.achieved.gflop_s or 0) > 0:
            by_ceilings[share.ceilings].append(share)
    drawable = [
        (name, each)
        for name, assessment in catalogue.campaigns.items()
        if name in catalogue.featured
        for each in _widest_first(assessment)
        if by_ceilings[each] and MEMORY in each.bandwidths and each.peaks
        if min(*each.bandwidths.values(), *each.peaks.values()) > 0
    ]
    drawable.sort(key=lambda pair: -len(by_ceilings[pair[1]]))
    for name, ceilings in drawable[:_MOST_ROOFLINES]:
        shares = sorted(by_ceilings[ceilings], key=lambda share: -(share.of_ceiling or 0))
        yield Figure(
            f"Roofline of {catalogue.within(name, _where(ceilings.pool))}",
            "The roofs are measured. A point is a measured rate on one node, times the app's "
            "modelled FLOPs and bytes."
            + f" The {_MOST_POINTS} nearest the roof are drawn."
            * (len(shares) > _MOST_POINTS),
            roofline(catalogue, ceilings, shares[:_MOST_POINTS]),
        )


def _grids(pool: Pool) -> Iterator[Table]:
    """A scope is a level and an extent, either of which may stand alone."""
    grids: dict[str, dict[str, dict[str, Sample]]] = defaultdict(lambda: defaultdict(dict))
    order = {rule.name: i for i, rule in enumerate(pool.reading.metrics)}
    for (metric, scope), sample in pool.samples.items():
        level, _, extent = scope.rpartition("/")
        if _SWEPT.fullmatch(scope) or not scope or metric.startswith("region_"):
            continue
        name, column = _EXTENTS.get(extent), level
        if name is None:
            name, column = "Messages", scope
        elif not level:
            name, column = "Arithmetic and others", _EXTENTS[extent].partition(";")[0]
        grids[name][metric][column] = sample
    for name in sorted(grids, key=lambda name: name not in _EXTENTS.values()):
        columns = list(dict.fromkeys(column for row in grids[name].values() for column in row))
        rows = []
        for metric in sorted(grids[name], key=lambda metric: order.get(metric, len(order))):
            samples, rule = grids[name][metric], replace(pool.reading.rule(metric), scope="")
            label = Cell(heading(rule, next(iter(samples.values())).unit))
            rows.append([label, *(marks.median_cell(samples.get(each)) for each in columns)])
        yield Table(name, ["Test", *columns], rows)


def _sweeps(catalogue: Catalogue, pool: Pool) -> Iterator[Figure]:
    curves = defaultdict(list)
    caches: dict[str, float] = {}
    link = catalogue.case_link(pool)
    for (metric, scope), sample in pool.samples.items():
        estimate = sample.estimate
        if match := _SWEPT.fullmatch(scope):
            size_bytes = 1024 * int(match[1])
            hint = marks.hint(binary_size(size_bytes), sample)
            curves[metric].append(
                Point(size_bytes, estimate.median, estimate.low, estimate.high, hint, link)
            )
        elif metric == "cache_size":  # One core's comes first, where it was measured.
            caches.setdefault(scope.partition("/")[0], 1024 * estimate.median)
    for metric, points in curves.items():
        rule, sizes = replace(pool.reading.rule(metric), scope=""), [point.x for point in points]
        ticks = {
            s: binary_size(s) for p in range(3, 11) if min(sizes) <= (s := 16**p) <= max(sizes)
        }
        y = Axis(heading(rule, rule.unit), log=rule.better == "lower")
        plot = Plot([Curve("", points, Style(dash=()))], Axis("Working set", True, ticks=ticks), y)
        for level, size in caches.items():
            bottom, top = ((size, end) for end in plot.y.limits)
            plot.guide([bottom, top], Style(RULE, "", (4, 3), width=1))
            text = f"{level} {binary_size(size)}"
            nearest = min(points, key=lambda point: abs(point.x - size))
            is_low = plot.y.position(nearest.y, 0, 1) < 0.45
            plot.label(bottom, top, text, MUTED, at_end=is_low, below=True)
        yield Figure(
            f"One core, by working set: {title(rule).lower()}",
            f"{marks.direction(rule)}Dashed lines mark the sizes of the caches.",
            plot.draw(),
        )


def _details(catalogue: Catalogue) -> Iterator[Block]:
    asked = [
        pool
        for app in catalogue.plotted.values()
        for pool in app.labels
        if pool.reading.measures_ceilings and not pool.case.screened
    ]
    asked.sort(key=lambda pool: (not pool.is_current, -len(pool.samples)))
    for i, pool in enumerate(asked[:_MOST_DETAILED]):
        skips = pool.runs[0].parsed.skips.items()
        name = f"{pool.case.app} on {count(pool.case.shape.nodes, 'node')}, {_where(pool)}"
        name = catalogue.within(catalogue.campaign_of[pool], name)
        plots = list(gallery(list(_sweeps(catalogue, pool))))
        blocks: list[Block] = [
            *(plots if i else []),
            *_grids(pool),
            *(Note(f"{what}: {why}.", "Not measured:") for what, why in skips),
            Note("", "Logs:", links=catalogue.logs(pool.runs).links),
        ]
        yield from [] if i else plots
        yield Fold(f"Every test of {name}", blocks)


def machine_section(catalogue: Catalogue) -> Section:
    blocks = [
        *_ceilings_table(catalogue),
        *gallery(list(_rooflines(catalogue)), shown=4),
        *_details(catalogue),
    ]
    return Section("machine", "Machine", "The limits that each result is held against.", blocks)
