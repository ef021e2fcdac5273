"""Comparisons for the terminal."""

from collections.abc import Sequence

from rich import box
from rich.table import Column, Table

from benchsweep.analysis.comparison import Comparison
from benchsweep.report.changes import NUMERIC, method_text, tables_of
from benchsweep.report.console import console, printable

_STYLES = {"slower": "bold red", "faster": "green"}


def _column(heading: str) -> Column:
    if heading in NUMERIC:
        return Column(heading, justify="right", no_wrap=True)
    return Column(printable(heading), overflow="fold")


def print_comparisons(comparisons: Sequence[Comparison], *, all_metrics: bool) -> None:
    out = console()
    for comparison in comparisons:
        for table in tables_of(comparison, all_metrics=all_metrics):
            drawn = Table(*map(_column, table.headings), box=box.SIMPLE_HEAD, collapse_padding=True)
            for row in table.rows:
                drawn.add_row(*map(printable, row), style=_STYLES.get(row[-1]))
            named = f" ({comparison.new_name})" if len(comparisons) > 1 else ""
            out.print(printable(table.title + named), style="bold")
            out.print(drawn)
        out.print(method_text(comparison), soft_wrap=True)
        style = "bold red" if comparison.regressed else "bold"
        out.print(printable(comparison.verdict), style=style, soft_wrap=True)
        if comparison is not comparisons[-1]:
            out.print()
