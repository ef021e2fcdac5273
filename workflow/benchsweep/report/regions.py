"""Where the time and the memory go: one view for our regions and for TinyProfiler's."""

from collections import Counter
from collections.abc import Iterator, Mapping

from benchsweep.analysis.summary import Pool
from benchsweep.report.cases import AppCases, median
from benchsweep.report.figures import PALETTE, add_legend, as_svg, panels, plain_numbers, shortened
from benchsweep.report.sections import Grid, Plot

_TIME, _MEMORY = "region_exclusive", "region_memory"
_MOST_CASES, _MOST_TABLES, _MOST_ROWS = 30, 12, 15
_COLOURS = (*PALETTE[:-1], "#F0E442", PALETTE[-1])
_REST = "all others"


def _averages(pool: Pool, kind: str) -> dict[str, float]:
    """The median repeat's mean over ranks, by region."""
    found = {
        s: sample.estimate.median for (m, s), sample in pool.samples.items() if m == f"{kind}_avg"
    }
    return dict(sorted(found.items(), key=lambda each: -each[1]))


def _stacks(rows: Mapping[str, Mapping[str, float]], label: str, name: str) -> str:
    weight: Counter[str] = Counter()
    for parts in rows.values():
        total = sum(parts.values()) or 1
        weight.update({region: value / total for region, value in parts.items()})
    named = [region for region, _ in weight.most_common(len(_COLOURS))]
    layers = {region: [parts.get(region, 0) for parts in rows.values()] for region in named}
    if len(weight) > len(named):
        layers[_REST] = [
            sum(v for r, v in parts.items() if r not in named) for parts in rows.values()
        ]
    with panels(1, 1.5 + 0.3 * len(rows)) as (panel,):
        left, bars = [0.0] * len(rows), []
        for widths, colour in zip(layers.values(), [*_COLOURS, "#d0d4d9"], strict=False):
            bars.append(
                panel.barh(
                    range(len(rows)),
                    widths,
                    0.7,
                    left,
                    color=colour,
                    edgecolor="white",
                    linewidth=0.5,
                )
            )
            left = [start + width for start, width in zip(left, widths, strict=True)]
        panel.set_yticks(range(len(rows)), [shortened(each) for each in rows])
        panel.set(ylim=(len(rows) - 0.5, -0.5), xlabel=label)
        panel.xaxis.set_major_formatter(plain_numbers())
        panel.grid(axis="y", visible=False)
        add_legend(panel, bars, list(layers))
        return as_svg(panel, name)


def region_plots(app: AppCases) -> Iterator[Plot]:
    for kind, title, label, caption in [
        (_TIME, "Where the time goes", "Seconds", "Exclusive time, as the mean over ranks."),
        (_MEMORY, "Memory by region", "MiB a rank", "Each region's most; they need not coincide."),
    ]:
        rows = {app.labels[pool]: parts for pool in app.labels if (parts := _averages(pool, kind))}
        if rows:
            drawn = dict(list(rows.items())[:_MOST_CASES])
            caption += f" The first {_MOST_CASES} cases are drawn." * (len(rows) > _MOST_CASES)
            yield Plot(title, caption, _stacks(drawn, label, f"{app.app}-{kind}"))


def region_grids(app: AppCases) -> Iterator[Grid]:
    """The largest regions of each case, with their spread over ranks."""
    for pool in list(app.labels)[:_MOST_TABLES]:
        for kind, what in ((_TIME, "exclusive seconds"), (_MEMORY, "MiB")):
            rows = {
                region: [
                    median(pool.samples.get((f"{kind}_{which}", region)))
                    for which in ("min", "avg", "max")
                ]
                for region in list(_averages(pool, kind))[:_MOST_ROWS]
            }
            if rows:
                yield Grid(
                    f"{app.labels[pool]}: {what}", ["Least rank", "Mean", "Greatest rank"], rows
                )
