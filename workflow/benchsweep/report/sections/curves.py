"""An app along one axis: scaling, ranks against threads, and sweeps of a parameter."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchsweep.analysis.axes import AXES, varying
from benchsweep.analysis.scaling import Series
from benchsweep.analysis.summary import Pool, group_pools
from benchsweep.campaign.cases import MetricRule
from benchsweep.report import marks
from benchsweep.report.blocks import Cell, Figure, Fold, Table, first_of
from benchsweep.report.cases import AppCases, percent, title
from benchsweep.report.catalogue import Catalogue
from benchsweep.report.drawing.scales import Axis, spans
from benchsweep.report.drawing.xy import REFERENCE, Curve, Plot, Point
from benchsweep.report.labels import tell_apart

_MOST_HEADLINES, _LEAST_SWEPT, _MOST_SWEPT, _MOST_ROWS = 2, 4, 100, 300
_LAYOUT = ("ranks_per_node", "threads")


def _caption(shared: str, text: str) -> str:
    return f"{shared}. {text}" if shared else text


def _all_series(catalogue: Catalogue, app: AppCases) -> list[Series]:
    found = (series for each in catalogue.campaigns.values() for series in each.series)
    places = {pool: i for i, pool in enumerate(app.labels)}
    own = (
        series
        for series in found
        if series.points[0].pool in places
        and all(1e-100 < point.efficiency < 1e100 for point in series.points)  # Else it overflowed.
    )
    return sorted(own, key=lambda series: places[series.points[0].pool])


def _scaling(
    catalogue: Catalogue, app: AppCases, lines: Sequence[Series], note: str
) -> Iterator[Figure]:
    first, bases = lines[0], [series.points[0].pool for series in lines]
    labels, shared = tell_apart(bases, catalogue.named, first.axes)
    rule, power = first.rule, -1 if first.rule.better == "higher" else 1
    speeds, efficiencies, ideals = [], [], []
    for series, label, style in zip(lines, labels, marks.line_styles(bases), strict=True):
        measured, shares = [], []
        for p in series.points:
            name = app.labels[p.pool]
            measured.append(marks.point(catalogue, p.pool, name, rule, p.resources))
            hint, link = f"{name}\n{percent(p.efficiency)}", measured[-1].link
            shares.append(
                Point(p.resources, p.efficiency, p.efficiency_low, p.efficiency_high, hint, link)
            )
        speeds.append(Curve(label, measured, style))
        efficiencies.append(Curve(label, shares, style))
        ideals.append(
            [(m.x, m.y * share.y**power) for m, share in zip(measured, shares, strict=True)]
        )
    ticks = {point.x: f"{point.x:,}" for curve in speeds for point in curve.points}
    x = Axis(first.over[0].upper() + first.over[1:], log=True, ticks=ticks)
    bounds = tuple(y for ideal in ideals for _, y in ideal)
    is_log = len(ticks) > 2 and spans(bounds, 3)  # Only then is the ideal a straight line.
    plot = Plot(speeds, x, Axis(app.heading(rule), log=is_log, include=bounds))
    for ideal, curve in zip(ideals, speeds, strict=True):
        plot.guide(ideal, replace(REFERENCE, colour=curve.style.colour))
    name, keys = f"{first.mode.capitalize()} scaling over {first.over}", [("ideal", REFERENCE)]
    yield Figure(name, _caption(shared, marks.direction(rule).strip() + note), plot.draw(keys))
    plot = Plot(efficiencies, x, Axis("Parallel efficiency", percent=True, include=(1,)))
    plot.level(1, REFERENCE)
    yield Figure(
        f"Efficiency of {first.mode} scaling over {first.over}",
        f"{title(rule)}, relative to each line's first point, with 95% intervals.{note}",
        plot.draw(keys),
    )


def _lines(
    catalogue: Catalogue,
    app: AppCases,
    rule: MetricRule,
    lines: Sequence[Sequence[tuple[float, Pool]]],
    x: Axis,
    along: Sequence[str],
) -> tuple[Plot, str]:
    firsts = [line[0][1] for line in lines]
    labels, shared = tell_apart(firsts, catalogue.named, along)
    curves = [
        Curve(
            label,
            [marks.point(catalogue, pool, app.labels[pool], rule, at) for at, pool in line],
            style,
        )
        for line, label, style in zip(lines, labels, marks.line_styles(firsts), strict=True)
    ]
    values = [point.y for curve in curves for point in curve.points]
    y = Axis(app.heading(rule), log=spans(values, 30) and min(values) > 0)
    return Plot(curves, x, y), shared


def _groups(
    catalogue: Catalogue, app: AppCases, rule: MetricRule, along: tuple[str, ...]
) -> list[list[Pool]]:
    by_campaign = defaultdict(list)
    for pool in app.measuring(rule):
        by_campaign[catalogue.campaign_of[pool]].append(pool)
    places = {pool: i for i, pool in enumerate(app.labels)}
    groups = (group for pools in by_campaign.values() for group in group_pools(pools, along))
    return sorted(groups, key=lambda group: places[group[0]])


def _layouts(catalogue: Catalogue, app: AppCases, rule: MetricRule) -> Iterator[Figure]:
    if len({pool.case.shape.threads for pool in app.labels}) < 2:
        return
    by_threads = defaultdict(list)  # of a node
    for i, group in enumerate(_groups(catalogue, app, rule, _LAYOUT)):
        for pool in sorted(group, key=lambda pool: pool.case.shape.threads):
            shape = pool.case.shape
            if all(map(pool.axes.get, _LAYOUT)):  # An imported log may not say.
                by_threads[shape.ranks_per_node * shape.threads, i].append((shape.threads, pool))
    by_total = defaultdict(list)
    for (total, _), line in by_threads.items():
        if len({threads for threads, _ in line}) > 1:
            by_total[total].append(line)
    for total, all_lines in list(by_total.items())[:3]:
        for lines, note in marks.panels(all_lines, len):
            ticks = {float(t): f"{total // t}x{t}" for line in lines for t, _ in line}
            x = Axis("Ranks per node x threads per rank", log=True, ticks=ticks)
            plot, shared = _lines(catalogue, app, rule, lines, x, _LAYOUT)
            text = f"{marks.direction(rule)}Every layout has {total} threads a node.{note}"
            yield Figure("Ranks against threads", _caption(shared, text), plot.draw())


def _sweeps(catalogue: Catalogue, app: AppCases, rule: MetricRule) -> Iterator[Figure]:
    for name in [n for n in varying([pool.axes for pool in app.labels]) if n not in AXES][:3]:
        all_lines, is_thinned = [], False
        for group in _groups(catalogue, app, rule, (name,)):
            line = [(at, p) for p in group if isinstance(at := p.axes.get(name), int | float)]
            if len({at for at, _ in line}) >= _LEAST_SWEPT:
                ordered = sorted(line, key=lambda each: each[0])
                all_lines.append(marks.spaced(ordered, _MOST_SWEPT))
                is_thinned |= len(line) > _MOST_SWEPT
        for lines, note in marks.panels(all_lines, len):
            places = sorted({at for line in lines for at, _ in line})
            # Values that double lie mostly near the smallest.
            is_log = places[0] > 0 and places[len(places) // 2] < places[-1] / 3
            ticks = {at: f"{at:g}" for at in places} if len(places) < 12 else None
            x = Axis(name.removeprefix("param_"), log=is_log, from_zero=False, ticks=ticks)
            plot, shared = _lines(catalogue, app, rule, lines, x, [name])
            note += f" {_MOST_SWEPT} evenly spaced cases of a line are drawn." * is_thinned
            caption = _caption(shared, marks.direction(rule).strip() + note)
            yield Figure(f"{title(rule)} by {x.label}", caption, plot.draw())


def figures(catalogue: Catalogue, app: AppCases) -> Iterator[Figure]:
    rules = app.headlines[:_MOST_HEADLINES]
    kinds = defaultdict(list)
    for series in _all_series(catalogue, app):
        kinds[series.mode, series.over, series.rule.name].append(series)
    for metric in list(dict.fromkeys(metric for _, _, metric in kinds))[:_MOST_HEADLINES]:
        for group in (group for kind, group in kinds.items() if kind[2] == metric):
            for lines, note in marks.panels(group, lambda series: len(series.points)):
                yield from _scaling(catalogue, app, lines, note)
    for rule in rules:
        yield from _layouts(catalogue, app, rule)
        yield from _sweeps(catalogue, app, rule)


def scaling_table(catalogue: Catalogue, app: AppCases) -> Iterator[Fold]:
    points = [(series, p) for series in _all_series(catalogue, app) for p in series.points[1:]]
    rows = [
        [
            marks.case_cell(p.pool, app.labels[p.pool], catalogue.case_link(p.pool)),
            Cell(title(series.rule)),
            Cell(f"{series.mode}, {series.points[0].resources} to {p.resources} {series.over}"),
            marks.number(p.speedup),
            marks.share_cell(p.efficiency),
            Cell(
                " to ".join(filter(None, map(percent, (p.efficiency_low, p.efficiency_high)))),
                tone="quiet",
            ),
        ]
        for series, p in points[:_MOST_ROWS]
    ]
    if rows:
        columns = ["Case", "Metric", "Scaling", "Speed-up", "Efficiency", "95% interval"]
        caption = first_of(_MOST_ROWS, len(points), "points", "scaling.csv")
        yield Fold("Scaling in figures", [Table("Scaling", columns, rows, caption)])
