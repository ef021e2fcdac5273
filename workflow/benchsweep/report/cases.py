"""The cases of each app, ordered and labelled for the page and for the terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from benchsweep.analysis.axes import Axes, describe, varying
from benchsweep.analysis.limits import Share
from benchsweep.analysis.summary import Pool, Sample
from benchsweep.campaign.cases import MetricRule
from benchsweep.common.text import figure

_UNREMARKABLE: Axes = {
    "backend": "cpu",
    "threads_per_core": 1,
    "bind": "cores",
    "scaling": "strong",
    "gpus_per_node": 0,
}


@dataclass(frozen=True)
class AppCases:
    app: str
    labels: dict[Pool, str]  # by what tells them apart, in the campaign's order
    common: str  # what they all share
    headlines: list[MetricRule]
    metrics: list[MetricRule]  # in their main scope, the headlines first

    def unit(self, rule: MetricRule) -> str:
        return next(sample.unit for pool in self.labels if (sample := pool.sample(rule.name)))

    def heading(self, rule: MetricRule) -> str:
        notes = ", ".join(
            filter(
                None,
                [self.unit(rule), rule.scope, rule.origin if rule.origin != "measured" else ""],
            )
        )
        return (rule.title or rule.name) + (f" ({notes})" if notes else "")


def interval(sample: Sample | None) -> str:
    if sample is None or sample.estimate.low is None:
        return ""
    return f"{figure(sample.estimate.low)} to {figure(sample.estimate.high)}"


def median(sample: Sample | None) -> str:
    return figure(sample.estimate.median) if sample else ""


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}" if share >= 0.1 else f"{100 * share:.2g}%"


def share_columns(app: AppCases, shares: Mapping[Pool, Share]) -> dict[str, dict[Pool, str]]:
    """The cells of each column of shares that has any."""
    known = [shares[pool] for pool in app.labels if pool in shares]
    columns = {
        "Of ceiling": {share.pool: percent(share.of_ceiling) for share in known},
        "Of data sheet": {share.pool: percent(share.of_datasheet) for share in known},
    }
    return {heading: cells for heading, cells in columns.items() if any(cells.values())}


def remarkable(axes: Axes, names: Iterable[str]) -> list[str]:
    return [name for name in names if name in axes and axes[name] != _UNREMARKABLE.get(name)]


def _app_cases(app: str, pools: list[Pool]) -> AppCases:
    differing = varying([pool.axes for pool in pools])
    labels = {pool: describe(pool.axes, remarkable(pool.axes, differing)) for pool in pools}
    repeated = Counter(labels.values())
    for pool, label in labels.items():
        notes = [label] if pool.is_current else [label, "not current"]
        if repeated[label] > 1:
            notes.append(f"case {pool.case.digest[:4]} build {pool.build[:4]}")
        labels[pool] = ", ".join(filter(None, notes)) or app
    axes = pools[0].axes
    shared = [
        name for name in axes if name not in (*differing, "app", "site", "partition", "toolchain")
    ]
    headlines = {rule.name: rule for pool in pools for rule in pool.headlines}
    present = {
        metric: pool.reading for pool in pools for metric, _ in pool.samples if pool.sample(metric)
    }
    declared = [rule.name for rule in pools[0].reading.metrics if rule.name in present]
    metrics = [
        present[name].rule(name) for name in dict.fromkeys([*headlines, *declared, *present])
    ]
    common = describe(axes, remarkable(axes, shared))
    return AppCases(app, labels, common, list(headlines.values()), metrics)


def cases_by_app(pools: list[Pool]) -> list[AppCases]:
    """An earlier version of an app with other metrics or units stands apart."""
    by_app = defaultdict(list)
    for pool in pools:
        by_app[pool.case.app, pool.reading.metrics].append(pool)
    return [_app_cases(app, group) for (app, _), group in by_app.items()]
