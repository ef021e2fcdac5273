"""Each result against the acceptance thresholds of its site."""

from dataclasses import replace

from benchsweep.analysis.acceptance import SHARE, Trial
from benchsweep.report import marks
from benchsweep.report.blocks import Cell, Section, Table, first_of
from benchsweep.report.cases import title
from benchsweep.report.catalogue import Catalogue

_MOST_ROWS = 300


def _row(catalogue: Catalogue, trial: Trial) -> list[Cell]:
    pool, margin = trial.pool, trial.margin
    metric = "Share of ceiling" if trial.metric == SHARE else title(pool.reading.rule(trial.metric))
    return [
        marks.case_cell(pool, catalogue.label(pool), catalogue.case_link(pool)),
        Cell(trial.verdict, tone="good" if trial.is_met else "bad"),
        Cell("" if margin is None else f"{margin:+,.{int(margin < 1)}%}", margin),
        Cell(metric, note=trial.scope),
        replace(marks.number(trial.measured), note=trial.unit * (trial.measured is not None)),
        Cell(trial.wanted),
    ]


def thresholds_section(catalogue: Catalogue) -> Section:
    trials = [trial for each in catalogue.campaigns.values() for trial in each.trials]
    trials.sort(key=lambda trial: (trial.is_met, trial.margin or 0))
    table = Table(
        f"{sum(trial.is_met for trial in trials):,} of {len(trials):,} met",
        ["Case", "Verdict", "Margin", "Metric", "Median", "Wanted"],
        [_row(catalogue, trial) for trial in trials[:_MOST_ROWS]],
        "The worst first. A margin is how far a median lies inside its bound, as a share of that."
        + first_of(_MOST_ROWS, len(trials), "thresholds", "thresholds.csv"),
    )
    intro = "Medians against the site's reference."
    return Section("thresholds", "Thresholds", intro, [table] * bool(trials))
