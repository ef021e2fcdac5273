"""Work for each joule, and for the money."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from benchsweep.analysis.energy import Yield
from benchsweep.analysis.summary import Pool
from benchsweep.common.text import figure
from benchsweep.report import marks
from benchsweep.report.blocks import Cell, Figure, Section, Table, first_of, gallery
from benchsweep.report.catalogue import Catalogue
from benchsweep.report.drawing.frame import Style
from benchsweep.report.drawing.palette import NEUTRAL, colour_of
from benchsweep.report.drawing.rows import Row, bars
from benchsweep.report.drawing.scales import Axis

_MOST_BARS, _MOST_PLOTS, _MOST_ROWS = 10, 12, 300


def yield_cells(catalogue: Catalogue, pool: Pool) -> list[Cell]:
    """Per watt with its source, and per price."""
    energy, cost = catalogue.energies.get(pool), catalogue.costs.get(pool)
    cells = [
        Cell(figure(each.value), each.value, each.unit) if each else Cell()
        for each in (energy and energy.per_joule, cost and cost.per_price)
    ]
    source = f"{energy.label}, {energy.covers}" if energy else ""
    return [cells[0], Cell(note=source), cells[1]]


def _figures(catalogue: Catalogue, what: str, yields: Mapping[Pool, Yield]) -> Iterator[Figure]:
    """Sources that cover different hardware or time never share a plot."""
    groups = defaultdict(list)
    for app in catalogue.plotted.values():
        for pool in (each for each in app.labels if each in yields and not each.case.screened):
            energy = catalogue.energies.get(pool) if what == "joule" else None
            source = f"{energy.label}, {energy.covers}" if energy else "the site's price"
            groups[app, yields[pool].unit, source, bool(energy and energy.is_estimate)].append(pool)
    for (app, unit, source, is_estimate), pools in list(groups.items())[:_MOST_PLOTS]:
        rows = [
            Row(
                app.labels[pool],
                yields[pool].value,
                figure(yields[pool].value),
                Style(colour_of(pool.case.precision), hollow=is_estimate),
                link=catalogue.case_link(pool),
            )
            for pool in sorted(pools, key=lambda pool: -yields[pool].value)[:_MOST_BARS]
        ]
        keys = [("an estimate", Style(NEUTRAL, "square", hollow=True))] * is_estimate
        best = f" The best {len(rows)} of {len(pools):,} cases." * (len(rows) < len(pools))
        if len(rows) > 1:
            yield Figure(
                f"{app.app}: work per {what}",
                f"Higher is better. Source: {source}.{best}",
                bars(rows, Axis(unit), keys),
            )


def _row(catalogue: Catalogue, pool: Pool) -> list[Cell]:
    energy, cost = catalogue.energies.get(pool), catalogue.costs.get(pool)
    per_run = cost and cost.per_run
    return [
        marks.case_cell(pool, catalogue.label(pool), catalogue.case_link(pool)),
        marks.number(energy.joules if energy else None),
        marks.number(energy.watts if energy else None),
        *yield_cells(catalogue, pool),
        Cell(figure(per_run, 3), per_run, cost.currency) if cost and per_run else Cell(),
    ]


def energy_section(catalogue: Catalogue) -> Section:
    energies, costs = catalogue.energies, catalogue.costs
    pools = [p for app in catalogue.apps for p in app.labels if p in energies or p in costs]
    figures = [
        *_figures(catalogue, "joule", {p: e.per_joule for p, e in energies.items() if e.per_joule}),
        *_figures(catalogue, "price", {p: c.per_price for p, c in costs.items() if c.per_price}),
    ]
    table = Table(
        "Energy and cost",
        ["Case", "Energy (J)", "Power (W)", "Per watt", "Source", "Per price", "Cost of a run"],
        [_row(catalogue, pool) for pool in pools[:_MOST_ROWS]],
        "Medians of one run." + first_of(_MOST_ROWS, len(pools), "cases", "energy.csv"),
    )
    blocks = [*gallery(figures, shown=4), table] if pools else []
    return Section("energy", "Energy and cost", "", blocks)
