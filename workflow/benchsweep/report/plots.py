"""The plots of the report, as SVG."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from benchsweep.analysis.scaling import Series
from benchsweep.analysis.screening import Ranking
from benchsweep.analysis.summary import Pool
from benchsweep.campaign.cases import MetricRule
from benchsweep.common.ranges import compress_hosts
from benchsweep.report.figures import (
    ALARM,
    GREY,
    MARKERS,
    PALETTE,
    add_legend,
    as_svg,
    axis_label,
    colour_of,
    error_bars,
    panels,
    plain_numbers,
    shortened,
    value_range,
)

_MOST_NAMED_NODES = 40


def _draw_repeats(panel: Axes, pools: Sequence[Pool], rule: MetricRule) -> None:
    rows = [(y, pool, s) for y, pool in enumerate(pools) if (s := pool.sample(rule.name))]
    estimates = [sample.estimate for _, _, sample in rows]
    ys, medians = [y for y, _, _ in rows], [each.median for each in estimates]
    panel.barh(
        ys, medians, 0.68, color=[colour_of(p.case.precision) for _, p, _ in rows], alpha=0.3
    )
    panel.errorbar(
        medians, ys, xerr=error_bars(estimates), fmt="none", ecolor="#222", elinewidth=1, capsize=3
    )
    dots = [
        (value, y + 0.4 * ((i + 0.5) / len(sample.values) - 0.5), colour_of(pool.case.precision))
        for y, pool, sample in rows
        for i, value in enumerate(sample.values)
    ]
    values, heights, colours = zip(*dots, strict=True)
    panel.scatter(values, heights, s=14, c=colours, linewidths=0, zorder=3)
    limits = [
        (check.tolerance, y)
        for y, pool, _ in rows
        for check in pool.runs[0].parsed.checks
        if check.name == rule.name and check.tolerance is not None
    ]
    if limits:
        tolerances, heights = zip(*limits, strict=True)
        panel.scatter(tolerances, heights, marker="|", s=180, c=ALARM, label="tolerance")
        panel.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, handletextpad=0)
    panel.set_xlim(value_range([*values, *(limit for limit, _ in limits)]))
    panel.set_xlabel(axis_label(rule, rows[0][2].unit))
    panel.xaxis.set_major_formatter(plain_numbers())
    panel.locator_params(axis="x", nbins=5)
    panel.grid(axis="y", visible=False)


def repeats_plot(pools: Mapping[Pool, str], rules: Sequence[MetricRule], name: str) -> str:
    """One row for each labelled case and one panel for each metric, with every repeat."""
    with panels(len(rules), 0.9 + 0.3 * len(pools), share_y=True) as row:
        for panel, rule in zip(row, rules, strict=True):
            _draw_repeats(panel, list(pools), rule)
        row[0].set_yticks(range(len(pools)), [shortened(label) for label in pools.values()])
        row[0].set_ylim(len(pools) - 0.5, -0.5)
        return as_svg(row[0], name)


def _line_styles(precisions: Sequence[str]) -> list[dict[str, Any]]:
    """Colour stands for precision, unless all lines share one; then it tells the lines apart."""
    by_precision = len(set(precisions)) > 1 or len(precisions) == 1
    styles = []
    for i, precision in enumerate(precisions):
        nth = precisions[:i].count(precision)
        colour = colour_of(precision) if by_precision else PALETTE[i % len(PALETTE)]
        styles.append(
            {
                "color": colour,
                "marker": MARKERS[nth % len(MARKERS)],
                "capsize": 3,
                "markersize": 5,
            }
        )
    return styles


def scaling_plot(lines: Sequence[tuple[str, Series]], name: str) -> str:
    """The metric and its ideal course on the left, parallel efficiency on the right."""
    first = lines[0][1]
    rule = first.rule
    styles = _line_styles([series.points[0].pool.case.precision for _, series in lines])
    with panels(2, 3.2 + 0.08 * len(lines)) as (left, right):
        handles, shown = [], []
        for (_, series), style in zip(lines, styles, strict=True):
            points = series.points
            xs = [point.resources for point in points]
            estimates = [point.pool.main(rule.name).estimate for point in points]
            ys = [each.median for each in estimates]
            power = -1 if rule.better == "higher" else 1
            ideal = [y * point.efficiency**power for y, point in zip(ys, points, strict=True)]
            handles.append(left.errorbar(xs, ys, error_bars(estimates), **style))
            left.plot(xs, ideal, ":", color=style["color"], linewidth=1)
            shown += ys + ideal
            below = [p.efficiency - (p.efficiency_low or p.efficiency) for p in points]
            above = [(p.efficiency_high or p.efficiency) - p.efficiency for p in points]
            right.errorbar(xs, [point.efficiency for point in points], [below, above], **style)
        points = [point for _, series in lines for point in series.points]
        ticks = sorted({point.resources for point in points})
        for panel in (left, right):
            panel.set_xscale("log", base=2)
            panel.set_xticks(ticks, map(str, ticks))
            panel.set_xlabel(first.over[0].upper() + first.over[1:])
        if max(shown) > 8 * min(shown):
            left.set_yscale("log", base=2)
            left.set_ylim(min(shown) / 1.3, max(shown) * 1.3)
        else:
            left.set_ylim(value_range(shown))
        left.yaxis.set_major_formatter(plain_numbers())
        left.set_ylabel(axis_label(rule, points[0].pool.main(rule.name).unit))
        right.axhline(1, color=GREY, linestyle=":")
        right.set_ylim(value_range([1, *(point.efficiency for point in points)]))
        right.yaxis.set_major_formatter(PercentFormatter(1))
        right.set_ylabel("Parallel efficiency")
        for panel in (left, right):
            panel.minorticks_off()
        add_legend(left, handles, [label for label, _ in lines])
        return as_svg(left, name)


def layout_plot(lines: Sequence[tuple[str, list[Pool]]], rule: MetricRule, name: str) -> str:
    """Ranks traded against threads on the same cores."""

    def layout(pool: Pool) -> tuple[int, int]:
        return pool.case.shape.ranks_per_node, pool.case.shape.threads

    pools = [pool for _, group in lines for pool in group]
    layouts = sorted(set(map(layout, pools)), key=lambda each: (each[0] * each[1], each[1]))
    styles = _line_styles([group[0].case.precision for _, group in lines])
    with panels(1, 3 + 0.08 * len(lines)) as (panel,):
        handles = []
        for (_, group), style in zip(lines, styles, strict=True):
            ordered = sorted(group, key=lambda pool: layouts.index(layout(pool)))
            estimates = [pool.main(rule.name).estimate for pool in ordered]
            xs, ys = (
                [layouts.index(layout(pool)) for pool in ordered],
                [e.median for e in estimates],
            )
            handles.append(panel.errorbar(xs, ys, error_bars(estimates), **style))
        panel.set_xticks(range(len(layouts)), [f"{ranks}x{threads}" for ranks, threads in layouts])
        panel.set_xlim(-0.4, len(layouts) - 0.6)
        panel.set_xlabel("Ranks per node x threads per rank")
        panel.set_ylim(value_range([pool.median(rule.name) for pool in pools]))
        panel.set_ylabel(axis_label(rule, pools[0].main(rule.name).unit))
        panel.yaxis.set_major_formatter(plain_numbers())
        add_legend(panel, handles, [label for label, _ in lines])
        return as_svg(panel, name)


def ranking_plot(ranking: Ranking, name: str) -> str:
    standings = ranking.standings
    hosts = [shortened(compress_hosts(each.pool.case.screened), 24) for each in standings]
    with panels(1, 3) as (panel,):
        panel.axhline(1, color=GREY, linestyle=":")
        for is_slow, colour, marker in ((False, PALETTE[-1], "o"), (True, ALARM, "X")):
            chosen = [(x, s.relative) for x, s in enumerate(standings) if s.is_slow == is_slow]
            if chosen:
                label = "slow" if is_slow else "within the spread"
                xs, ys = zip(*chosen, strict=True)
                panel.scatter(xs, ys, s=26, c=colour, marker=marker, label=label)
        if len(hosts) <= _MOST_NAMED_NODES:
            panel.set_xticks(range(len(hosts)), hosts, rotation=90 if len(hosts) > 8 else 0)
        panel.set_xlabel("Nodes, the slowest first")
        panel.set_ylabel("Speed relative to the median")
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.legend(loc="lower right")
        return as_svg(panel, name)
