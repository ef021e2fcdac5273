"""The look that all plots share, and their way into the page."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from benchsweep.analysis.statistics import Estimate
from benchsweep.campaign.cases import MetricRule
from benchsweep.common.text import figure

# The colours of Okabe and Ito, which the colour-blind can tell apart.
PALETTE = ("#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#D55E00", "#555555")
GREY, ALARM = "#8a8f98", "#D55E00"
_PRECISIONS = ("fp64", "fp32", "fp16s", "fp16c", "mixed")
MARKERS = "osD^vP<>Xh"
WIDTH_IN = 9.6

_STYLE: dict[Any, object] = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # A $ in a label is a dollar.
    "font.size": 9.5,
    "font.family": "sans-serif",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "legend.frameon": False,
}


def colour_of(precision: str) -> str:
    """A precision has the same colour everywhere."""
    return PALETTE[_PRECISIONS.index(precision)] if precision in _PRECISIONS else PALETTE[-1]


def axis_label(rule: MetricRule, unit: str) -> str:
    notes = [unit, rule.scope, rule.better and f"{rule.better} is better"]
    notes.append(rule.origin if rule.origin != "measured" else "")
    detail = ", ".join(filter(None, notes))
    return (rule.title or rule.name) + (f" ({detail})" if detail else "")


def shortened(label: str, most: int = 60) -> str:
    label = "".join(c if c.isprintable() else " " for c in label)
    return label if len(label) <= most else label[: most - 1] + "\N{HORIZONTAL ELLIPSIS}"


def plain_numbers() -> FuncFormatter:
    return FuncFormatter(lambda value, _: figure(value))


def error_bars(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [
        [0 if e.low is None else e.median - e.low for e in estimates],
        [0 if e.high is None else e.high - e.median for e in estimates],
    ]


def value_range(values: Sequence[float]) -> tuple[float, float]:
    """From zero, and set by the data: the interval of two repeats can be many times as wide."""
    low, high = 1.15 * min(0, *values), 1.15 * max(0, *values)
    return (low, high) if low < high else (0, 1)


@contextmanager
def panels(columns: int, height_in: float, *, share_y: bool = False) -> Iterator[list[Axes]]:
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()  # The same results give the same plots, whatever the user's matplotlibrc.
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text.
        sheet = Figure(figsize=(WIDTH_IN, height_in), layout="constrained")
        yield list(sheet.subplots(1, columns, sharey=share_y, squeeze=False)[0])


def add_legend(panel: Axes, lines: Sequence[Any], labels: Sequence[str]) -> None:
    sheet = panel.get_figure(root=True)
    if sheet and any(labels):
        names = [shortened(label, 44) for label in labels]
        sheet.legend(
            lines, names, loc="outside lower center", ncols=3 if max(map(len, names)) > 22 else 5
        )


def as_svg(panel: Axes, name: str) -> str:
    """Call inside `panels`. `name` keeps this plot's ids apart from the others' in the page."""
    sheet = panel.get_figure(root=True)
    assert sheet is not None
    text = io.StringIO()
    with mpl.rc_context({"svg.hashsalt": name}):
        sheet.savefig(
            text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    svg = text.getvalue()
    svg = re.sub(
        r"<style.*?</style>|(?<=<g) id=\"[^\"]*\"", "", svg[svg.index("<svg") :], flags=re.DOTALL
    )
    return re.sub(r"\n\s*", " ", svg)
