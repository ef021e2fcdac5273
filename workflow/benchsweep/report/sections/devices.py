"""Devices, ranked by the best that each did."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchsweep.analysis.summary import Pool
from benchsweep.campaign.cases import MetricRule
from benchsweep.report import marks
from benchsweep.report.blocks import Block, Cell, Figure, Section, Table, first_of, gallery
from benchsweep.report.cases import AppCases, merit, title
from benchsweep.report.catalogue import Catalogue
from benchsweep.report.drawing.palette import precision_order
from benchsweep.report.drawing.rows import bars
from benchsweep.report.drawing.scales import Axis
from benchsweep.report.sections.energy import yield_cells
from benchsweep.report.systems import Device, device_of

_MOST_BARS, _MOST_ROWS = 40, 400


@dataclass(frozen=True)
class _Entrant:
    device: Device
    pool: Pool
    rule: MetricRule

    @property
    def value(self) -> float:
        return self.pool.median(self.rule.name)


def _entrants(app: AppCases) -> Iterator[_Entrant]:
    """Processors stand by their fewest nodes; more of them are a matter of scaling."""
    for rule in [rule for rule in app.headlines if rule.better][:1]:
        found = [(device_of(pool), pool) for pool in app.measuring(rule) if pool.is_current]
        fewest: dict[str, int] = {}
        for device, _ in found:
            fewest[device.name] = min(fewest.get(device.name, device.nodes), device.nodes)
        for device, pool in found:
            if device.name and device.nodes == fewest[device.name]:
                yield _Entrant(device, pool, rule)


def _rankings(entrants: Sequence[_Entrant]) -> dict[str, list[_Entrant]]:
    """By precision, the best first."""
    best: dict[str, dict[Device, _Entrant]] = defaultdict(dict)
    for entrant in sorted(entrants, key=lambda each: -merit(each.pool, each.rule)):
        best[entrant.pool.case.precision].setdefault(entrant.device, entrant)
    return {name: list(best[name].values()) for name in sorted(best, key=precision_order)}


def _figure(catalogue: Catalogue, app: AppCases, precision: str, ranking: list[_Entrant]) -> Figure:
    rule, rows = ranking[0].rule, []
    for each in ranking[:_MOST_BARS]:
        bar = marks.bar(catalogue, each.pool, catalogue.label(each.pool), each.rule)
        rows.append(replace(bar, label=str(each.device), repeats=(), heading=("", "")))
    return Figure(
        f"{app.app} by device" + f", {precision}" * bool(precision),
        f"{marks.direction(rule)}Each device's best case."
        + f" The first {len(rows)} of {len(ranking):,}." * (len(rows) < len(ranking)),
        bars(rows, Axis(app.heading(rule))),
    )


def _rows(catalogue: Catalogue, ranking: list[_Entrant]) -> Iterator[list[Cell]]:
    singles = {each.device.name: each for each in ranking if each.device.count == 1}
    for place, each in enumerate(ranking, 1):
        pool, single, efficiency = each.pool, singles.get(each.device.name), None
        if single and single is not each and each.rule.better == "higher" and single.value > 0:
            efficiency = each.value / single.value / each.device.count
        share = catalogue.shares.get(pool)
        yield [
            Cell(str(each.device), link=catalogue.case_link(pool)),
            marks.case_cell(pool, pool.case.precision),
            marks.number(place),
            marks.median_cell(pool.main(each.rule.name)),
            marks.share_cell(share.of_ceiling if share else None),
            marks.share_cell(share.of_datasheet if share else None),
            marks.share_cell(efficiency),
            *yield_cells(catalogue, pool),
            catalogue.campaign_cell(catalogue.campaign_of[pool]),
            catalogue.logs(pool.runs),
        ]


def _blocks(catalogue: Catalogue, app: AppCases) -> Iterator[Block]:
    entrants = list(_entrants(app))
    if len({each.device.name for each in entrants}) < 2:
        return
    rankings, rule = _rankings(entrants), entrants[0].rule
    yield from gallery([_figure(catalogue, app, p, r) for p, r in rankings.items() if len(r) > 1])
    rows = [row for ranking in rankings.values() for row in _rows(catalogue, ranking)]
    columns = ["Device", "Precision", "Place", app.heading(rule), "Of ceiling", "Of data sheet"]
    columns += ["Parallel efficiency", "Per watt", "Source", "Per price", "Campaign", "Logs"]
    caption = "Parallel efficiency is that of several devices against the best case of one."
    caption += first_of(_MOST_ROWS, len(rows), "entries", "summary.csv")
    yield Table(f"{app.app}: {title(rule)} by device", columns, rows[:_MOST_ROWS], caption)


def devices_section(catalogue: Catalogue) -> Section:
    blocks = [block for app in catalogue.plotted.values() for block in _blocks(catalogue, app)]
    return Section("devices", "Devices", "", blocks)
