"""The page of an app: its plots, and the table of its cases."""

from collections.abc import Iterator
from dataclasses import replace

from benchsweep.analysis.summary import Pool
from benchsweep.campaign.cases import MetricRule
from benchsweep.common.text import count
from benchsweep.report import marks
from benchsweep.report.blocks import Block, Cell, Figure, Fold, Section, Table, first_of, gallery
from benchsweep.report.cases import AppCases, share_columns
from benchsweep.report.catalogue import Catalogue
from benchsweep.report.labels import is_imported
from benchsweep.report.sections import curves, regions, scopes, speed

_MOST_METRICS, _MANY, _MOST_UNFOLDED = 24, 24, 8


def _case_table(catalogue: Catalogue, app: AppCases) -> Table:
    shares = share_columns(app, catalogue.shares)
    headlines = app.headlines[:_MOST_METRICS]
    others = [*app.checks, *app.metrics[:_MOST_METRICS]]
    others = [rule for rule in dict.fromkeys(others) if rule not in headlines]

    units = {rule: app.unit(rule) for rule in (*headlines, *others)}

    def median(pool: Pool, rule: MetricRule) -> Cell:
        sample = pool.sample(rule.name)
        other_unit = sample.unit if sample and sample.unit != units[rule] else ""
        return replace(marks.median_cell(sample), note=other_unit)

    def cells(pool: Pool) -> Iterator[Cell]:
        yield marks.case_cell(pool, app.labels[pool])
        yield marks.number(len(pool.runs))
        yield catalogue.logs(pool.runs)
        for rule in headlines:
            yield median(pool, rule)
            yield marks.interval_cell(pool.sample(rule.name))
        yield from (marks.share_cell(column.get(pool)) for column in shares.values())
        yield from (median(pool, rule) for rule in others)

    columns = [name for rule in headlines for name in (app.heading(rule), "95% interval")]
    listed = catalogue.listed(app)
    return Table(
        "Cases",
        ["Case", "n", "Logs", *columns, *shares, *map(app.heading, others)],
        [list(cells(pool)) for pool in listed],
        "Medians of n repeats." + first_of(len(listed), len(app.labels), "cases", "summary.csv"),
        [catalogue.anchors[pool] for pool in listed],
    )


def _one_of_each_first(figures: list[Figure]) -> list[Block]:
    """Many lines make many plots of one title, and all but the first are folded."""
    if len(figures) <= _MOST_UNFOLDED:
        return list(gallery(figures))
    firsts = {figure.title: i for i, figure in reversed(list(enumerate(figures)))}
    order = sorted(range(len(figures)), key=lambda i: firsts[figures[i].title] != i)
    return list(gallery([figures[i] for i in order], shown=len(firsts)))


def _plots(catalogue: Catalogue, app: AppCases) -> list[Block]:
    figures = [
        *speed.figures(catalogue, app),
        *regions.figures(catalogue, app),
        *scopes.figures(catalogue, app),
    ]
    along = list(curves.figures(catalogue, app))
    if len(along) == 1:  # More keep to their own rows, where scaling stands beside its efficiency.
        return list(gallery(figures + along))
    lines = _one_of_each_first(along)
    if lines and figures and len(app.labels) > _MANY:  # Then the lines say more than the bars.
        return [*lines, Fold("Plots of every case", list(gallery(figures)), bool(app.checks))]
    return [*gallery(figures), *lines]


def app_section(catalogue: Catalogue, app: AppCases) -> Section:
    plotted = catalogue.plotted[app]
    blocks = [
        *_plots(catalogue, plotted),
        _case_table(catalogue, app),
        *curves.scaling_table(catalogue, plotted),
        *regions.tables(catalogue, plotted),
        *scopes.tables(catalogue, plotted),
    ]
    description = next(iter(app.labels)).reading.description.rstrip(".")
    imported = sum(map(is_imported, app.labels))
    intro = [f"{description}."] * bool(description)
    if imported:
        some = f"{imported:,} of {count(len(app.labels), 'case')} are imported"
        intro.append(f"{some if imported < len(app.labels) else 'Imported'} from logs.")
    if app.common:
        intro.append(f"All cases{', where stated' * bool(imported)}: {app.common}.")
    if len(plotted.labels) < len(app.labels):
        intro.append("The plots show the baseline, and the last campaign on each machine.")
    return Section(catalogue.app_anchors[app], app.app, " ".join(intro), blocks)
