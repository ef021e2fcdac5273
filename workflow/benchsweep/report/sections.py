"""The parts of the page, ready for the template."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchsweep.analysis.assessment import Assessment
from benchsweep.analysis.axes import Axes, describe, varying
from benchsweep.analysis.results import Results, Run
from benchsweep.analysis.scaling import Series
from benchsweep.analysis.screening import Ranking
from benchsweep.analysis.summary import Pool, Sample, group_pools
from benchsweep.campaign.cases import MetricRule
from benchsweep.common.ranges import compress_hosts
from benchsweep.report import plots
from benchsweep.report.cases import AppCases, remarkable
from benchsweep.report.figures import colour_of

MOST_PLOTTED = 60  # cases in a plot; the tables have all
_MOST_LINES = 15
_MOST_PANELS = 3
_MOST_PLOTS = 6  # of one kind, for one app
_LAYOUT_AXES = ("ranks_per_node", "threads")

PROVENANCE = {
    "cpu": "CPU",
    "cores": "Cores",
    "caches": "Caches",
    "memory": "Memory",
    "smt": "SMT",
    "governor": "Governor",
    "huge_pages": "Transparent huge pages",
    "kernel": "Kernel",
    "device": "GPU",
    "cuda_driver": "CUDA driver",
    "compiler": "Compiler",
    "nvcc": "CUDA compiler",
    "flags": "Flags",
    "simd": "SIMD",
    "mpi": "MPI",
    "modules": "Modules",
    "environment": "Environment",
    "command": "Commands",
    "benchsweep": "benchsweep",
}


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    svg: str


@dataclass(frozen=True)
class Grid:
    title: str
    columns: list[str]
    rows: dict[str, list[str]]


@dataclass(frozen=True)
class Headline:
    """The best case of an app in one precision."""

    pool: Pool
    rule: MetricRule
    sample: Sample
    colour: str
    where: str


def headlines(apps: Sequence[AppCases]) -> Iterator[Headline]:
    for app in apps:
        for rule in app.headlines[:_MOST_PANELS]:
            groups = defaultdict(list)
            for pool in app.labels:
                if pool.is_current and pool.sample(rule.name):
                    groups[pool.case.precision, pool.case.backend].append(pool)
            for (precision, _), group in groups.items():
                sign = {"higher": -1, "lower": 1}.get(rule.better or "", 0)
                best = min(group, key=lambda pool: sign * pool.median(rule.name))
                differing = varying([pool.axes for pool in app.labels])
                shown = {*differing, "nodes", *_LAYOUT_AXES} - {"precision"}
                where = describe(best.axes, remarkable(best.axes, shown))
                yield Headline(best, rule, best.main(rule.name), colour_of(precision), where)


def _line_labels(rows: Sequence[Axes], along: Sequence[str]) -> tuple[list[str], str]:
    """What tells each line from the others, and what all share."""
    hidden = (*along, "app", "site", "scaling")
    differing = [name for name in varying(rows) if name not in hidden]
    shared = [
        name for name in rows[0] if name not in (*hidden, *differing, "partition", "toolchain")
    ]
    labels = [describe(row, remarkable(row, differing)) for row in rows]
    return labels, describe(rows[0], remarkable(rows[0], shared))


def _first(most: int, total: int, what: str, table: str) -> str:
    return (
        f" The first {most} of {total:,} {what} are drawn; {table} has all." if total > most else ""
    )


def _repeats_plots(app: AppCases) -> Iterator[Plot]:
    unscreened = [pool for pool in app.labels if not pool.case.screened]
    pools = {pool: app.labels[pool] for pool in unscreened[:MOST_PLOTTED]}
    checked = {check.name for pool in pools for check in pool.runs[0].parsed.checks}
    rules = [rule for rule in app.metrics if rule in app.headlines or rule.name in checked]
    rules = [rule for rule in rules if any(pool.sample(rule.name) for pool in pools)]
    for start in range(0, min(len(rules), _MOST_PANELS * _MOST_PLOTS), _MOST_PANELS):
        some = rules[start : start + _MOST_PANELS]
        yield Plot(
            " and ".join(rule.title or rule.name for rule in some).capitalize(),
            "Each dot is a repeat. A bar ends at the median, and its whiskers are the 95% interval."
            + _first(MOST_PLOTTED, len(unscreened), "cases", "summary.csv"),
            plots.repeats_plot(pools, some, f"{app.app}-repeats-{start}"),
        )


def _scaling_plots(app: AppCases, all_series: Sequence[Series]) -> Iterator[Plot]:
    groups = defaultdict(list)
    for series in all_series:
        if series.points[0].pool in app.labels:
            groups[series.mode, series.over, series.rule.name].append(series)
    for (mode, over, metric), group in list(groups.items())[:_MOST_PLOTS]:
        drawn = group[:_MOST_LINES]
        labels, shared = _line_labels([each.points[0].pool.axes for each in drawn], drawn[0].axes)
        yield Plot(
            f"{mode.capitalize()} scaling over {over}",
            f"{shared}. Dotted lines are ideal; efficiency is relative to each line's first point."
            + _first(_MOST_LINES, len(group), "lines", "scaling.csv"),
            plots.scaling_plot(
                list(zip(labels, drawn, strict=True)), f"{app.app}-{mode}-{over}-{metric}"
            ),
        )


def _layout_plots(app: AppCases) -> Iterator[Plot]:
    for rule in app.headlines[:_MOST_PANELS]:
        lines: list[list[Pool]] = []
        measured = [pool for pool in app.labels if pool.sample(rule.name)]
        for group in group_pools(measured, _LAYOUT_AXES):
            by_cores = defaultdict(list)
            for pool in group:
                by_cores[pool.case.shape.ranks_per_node * pool.case.shape.threads].append(pool)
            lines += (each for each in by_cores.values() if len({p.case.shape for p in each}) > 1)
        if drawn := lines[:_MOST_LINES]:
            labels, shared = _line_labels([line[0].axes for line in drawn], _LAYOUT_AXES)
            yield Plot(
                "Ranks against threads",
                f"{shared}. Along a line the cores stay the same.".lstrip(". ")
                + _first(_MOST_LINES, len(lines), "lines", "summary.csv"),
                plots.layout_plot(
                    list(zip(labels, drawn, strict=True)), rule, f"{app.app}-layouts-{rule.name}"
                ),
            )


def app_plots(app: AppCases, assessment: Assessment) -> list[Plot]:
    return [*_repeats_plots(app), *_scaling_plots(app, assessment.series), *_layout_plots(app)]


def ranking_plots(rankings: Sequence[Ranking]) -> Iterator[tuple[Ranking, Plot]]:
    for i, ranking in enumerate(rankings[: 2 * _MOST_PLOTS]):
        axes = ranking.standings[0].pool.axes
        shown = [name for name in axes if name not in ("screened", "site", "toolchain")]
        case = describe(axes, remarkable(axes, shown))
        title = f"{ranking.rule.title or ranking.rule.name} of {case}"
        caption = f"{len(ranking.standings):,} ranked; nodes.csv has all."
        yield ranking, Plot(title, caption, plots.ranking_plot(ranking, f"nodes-{i}"))


def provenance(results: Results) -> dict[str, list[str]]:
    """The distinct values of each fact. Unknown ones are left out."""
    runs: list[Run] = [run for run in results.runs if run.provenance]
    facts = {"Hosts": [compress_hosts(host for run in runs for host in run.hosts)]}
    known = [run.parsed.labels | {k: v for k, v in run.provenance.items() if v} for run in runs]
    for key, title in PROVENANCE.items():
        values = [each.get(key, "") for each in known]
        if key == "environment":
            values = sorted(line for value in set(values) for line in value.splitlines())
        facts[title] = list(dict.fromkeys(values))
    loads = sorted(float(load) for run in runs if (load := run.provenance.get("load")))
    facts["Load at start"] = [f"{loads[0]:g} to {loads[-1]:g}"] if loads else []
    return {title: kept for title, values in facts.items() if (kept := list(filter(None, values)))}
