"""The roofline, and the sweep over working sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes

from benchsweep.analysis.limits import MEMORY, Ceilings, Share
from benchsweep.campaign.cases import MetricRule
from benchsweep.common.text import binary_size
from benchsweep.report.figures import (
    GREY,
    MARKERS,
    PALETTE,
    add_legend,
    as_svg,
    axis_label,
    colour_of,
    panels,
    plain_numbers,
    shortened,
    value_range,
)


@dataclass(frozen=True)
class Roof:
    title: str
    ceilings: Ceilings
    shares: Sequence[Share]


def _draw_roof(panel: Axes, ceilings: Ceilings, left: float, right: float) -> None:
    top = max(ceilings.peaks.values())
    for level, bandwidth in ceilings.bandwidths.items():
        colour, width = ("#222", 1.6) if level == MEMORY else (GREY, 0.8)
        panel.plot([left, top / bandwidth], [left * bandwidth, top], color=colour, linewidth=width)
    caches = [level for level in ceilings.bandwidths if level != MEMORY]
    for levels, colour in (([MEMORY], "#222"), (caches, GREY)):  # The caches' lines can lie close.
        if levels:
            start = (left, left * min(ceilings.bandwidths[level] for level in levels))
            panel.annotate(
                ", ".join(levels), start, (3, -9), textcoords="offset points", color=colour, size=8
            )
    for name, peak in ceilings.peaks.items():
        ridge = peak / max(ceilings.bandwidths.values())
        panel.plot([ridge, right], [peak, peak], color="#222", linewidth=1.6)
        panel.annotate(name, (right, peak), (-2, 3), textcoords="offset points", ha="right", size=8)


def roofline_plot(roofs: Sequence[Roof], name: str) -> str:
    shares = [share for roof in roofs for share in roof.shares]
    apps = list(dict.fromkeys(share.pool.case.app for share in shares))
    intensities = [share.flops_per_byte or 1 for share in shares]
    ridges = [max(r.ceilings.peaks.values()) / r.ceilings.bandwidths[MEMORY] for r in roofs]
    left, right = min(0.3, *intensities, *ridges) / 3, 4 * max(*intensities, *ridges)
    with panels(len(roofs), 3.6, share_y=True) as row:
        handles = {}
        for panel, roof in zip(row, roofs, strict=True):
            _draw_roof(panel, roof.ceilings, left, right)
            for share in roof.shares:
                case = share.pool.case
                (handles[f"{case.app} {case.precision}"],) = panel.plot(
                    share.flops_per_byte or 1,
                    share.achieved.gflop_s or 1,
                    MARKERS[apps.index(case.app) % len(MARKERS)],
                    color=colour_of(case.precision),
                )
            panel.set(xscale="log", yscale="log", xlim=(left, right), xlabel="FLOPs per byte")
            panel.set_title(shortened(roof.title, 36), size=10)
            panel.margins(y=0.1)
            for axis in (panel.xaxis, panel.yaxis):
                axis.set_major_formatter(plain_numbers())
            panel.minorticks_off()
        row[0].set_ylabel("GFLOP/s")
        add_legend(row[0], list(handles.values()), list(handles))
        return as_svg(row[0], name)


def sweep_plot(
    curves: Mapping[MetricRule, Mapping[int, float]], caches: Mapping[str, float], name: str
) -> str:
    with panels(len(curves), 3.2) as row:
        for panel, (rule, curve) in zip(row, curves.items(), strict=True):
            panel.plot(list(curve), list(curve.values()), "o-", color=PALETTE[-1], markersize=3)
            panel.set_xscale("log", base=2)
            ticks = [16**power for power in range(3, 11) if min(curve) <= 16**power <= max(curve)]
            panel.set_xticks(ticks, map(binary_size, ticks))
            if rule.better == "lower":
                panel.set_yscale("log")
            else:
                panel.set_ylim(value_range(list(curve.values())))
            panel.yaxis.set_major_formatter(plain_numbers())
            panel.minorticks_off()
            panel.set(xlabel="Working set", ylabel=axis_label(rule, rule.unit))
            for level, size_bytes in caches.items():
                panel.axvline(size_bytes, color=GREY, linestyle="--", linewidth=1)
                label = f"{level} {binary_size(size_bytes)}"
                panel.text(
                    size_bytes,
                    1.01,
                    label,
                    ha="center",
                    size=8,
                    transform=panel.get_xaxis_transform(),
                )
        return as_svg(row[0], name)
