"""Each result against the acceptance thresholds of its site."""

from benchsweep.analysis.acceptance import SHARE, Trial
from benchsweep.report import marks
from benchsweep.report.blocks import Cell, Section, Table
from benchsweep.report.cases import title
from benchsweep.report.catalogue import Catalogue

_MOST_ROWS = 300


def _margin(trial: Trial) -> float | None:
    """How far inside the nearer bound, as a share of that."""
    bounds = ((trial.at_least, 1), (trial.at_most, -1))
    if trial.measured is None:
        return None
    margins = (sign * (trial.measured - bound) / abs(bound) for bound, sign in bounds if bound)
    return min(margins, default=None)


def _row(catalogue: Catalogue, trial: Trial) -> list[Cell]:
    pool, margin = trial.pool, _margin(trial)
    metric = "Share of ceiling" if trial.metric == SHARE else title(pool.reading.rule(trial.metric))
    return [
        marks.case_cell(pool, catalogue.label(pool), catalogue.case_link(pool)),
        Cell(trial.verdict, tone="good" if trial.is_met else "bad"),
        Cell(metric, note=trial.scope),
        marks.number(trial.measured),
        Cell(trial.wanted),
        Cell("" if margin is None else f"{margin:+.1%}", margin),
    ]


def thresholds_section(catalogue: Catalogue) -> Section:
    trials = [trial for each in catalogue.campaigns.values() for trial in each.trials]
    trials.sort(key=lambda trial: (trial.is_met, _margin(trial) or 0))
    table = Table(
        f"{sum(trial.is_met for trial in trials):,} of {len(trials):,} met",
        ["Case", "Verdict", "Metric", "Median", "Wanted", "Margin"],
        [_row(catalogue, trial) for trial in trials[:_MOST_ROWS]],
        "The worst margins first." + f" {_MOST_ROWS} are listed." * (len(trials) > _MOST_ROWS),
    )
    intro = "Medians against the site's reference."
    return Section("thresholds", "Thresholds", intro, [table] * bool(trials))
