"""Each case's median against the thresholds of its site."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchsweep.analysis.axes import describe
from benchsweep.analysis.findings import Finding
from benchsweep.analysis.limits import Share
from benchsweep.analysis.summary import Pool
from benchsweep.campaign.thresholds import Threshold
from benchsweep.common.text import figure

SHARE = "share_of_ceiling"


@dataclass(frozen=True)
class Trial:
    """One threshold on one case."""

    pool: Pool
    threshold: Threshold
    metric: str  # or share_of_ceiling, which is given in %
    scope: str
    unit: str
    measured: float | None  # the median; None if the case lacks it, which is a miss too
    at_least: float | None
    at_most: float | None

    @property
    def is_met(self) -> bool:
        if self.measured is None:
            return False
        slack = 1e-12 * abs(self.measured)  # A value on the bound meets it, however that rounds.
        return (self.at_least is None or self.measured + slack >= self.at_least) and (
            self.at_most is None or self.measured - slack <= self.at_most
        )

    @property
    def verdict(self) -> str:
        return "met" if self.is_met else "unmeasured" if self.measured is None else "missed"

    @property
    def wanted(self) -> str:
        low, high = figure(self.at_least), figure(self.at_most)
        text = (
            f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
        )
        return f"{text} {self.unit}".strip()


def _try(pool: Pool, threshold: Threshold, share: Share | None) -> Trial:
    if threshold.value is None:
        part = share.of_ceiling if share else None
        least = 100 * (threshold.share_of_ceiling or 0)
        return Trial(pool, threshold, SHARE, "", "%", part and 100 * part, least, None)
    rule = pool.reading.rule(threshold.metric)
    scope = rule.scope if threshold.scope is None else threshold.scope
    sample = pool.samples.get((rule.name, scope))
    room = abs(threshold.value) * threshold.tolerance
    return Trial(
        pool,
        threshold,
        rule.name,
        scope,
        sample.unit if sample else rule.unit,
        sample.estimate.median if sample else None,
        None if rule.better == "lower" else threshold.value - room,
        None if rule.better == "higher" else threshold.value + room,
    )


def try_thresholds(
    pools: Sequence[Pool], thresholds: Sequence[Threshold], shares: Mapping[Pool, Share]
) -> list[Trial]:
    """A screened node is a case of its own, so each one is judged."""
    by_app = defaultdict(list)
    for threshold in thresholds:
        by_app[threshold.app].append(threshold)
    return [
        _try(pool, threshold, shares.get(pool))
        for pool in pools
        if pool.is_current and not pool.case.is_ceiling
        for threshold in by_app[pool.case.app]
        if threshold.applies_to(pool.axes)
    ]


def missed_thresholds(trials: Sequence[Trial]) -> Iterator[Finding]:
    for trial in (each for each in trials if not each.is_met):
        pool, metric = trial.pool, " of ".join(filter(None, [trial.metric, trial.scope]))
        names = ["app", "precision", "nodes", "ranks_per_node", "threads", "screened"]
        case = describe(pool.axes, [*names, *trial.threshold.where])
        if trial.measured is not None:
            measured = f"{figure(trial.measured)} {trial.unit}".strip()
            message = f"{metric} is {measured}, and the reference asks for {trial.wanted}."
        elif trial.metric == SHARE:
            message = "its share of the ceiling is unknown. That needs `ceilings: true` and a CPU."
        else:
            message = f"no {metric} was measured. Mend the threshold, or narrow it with `where`."
        yield Finding(pool.runs[0].id, "missed-threshold", f"{case}: {message}")
