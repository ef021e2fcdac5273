"""A finding, and what a rule about one run looks at."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchsweep.analysis.run import Run
from benchsweep.campaign.cases import Reading


@dataclass(frozen=True)
class Finding:
    run_id: str
    code: str
    message: str


@dataclass(frozen=True)
class Evidence:
    run: Run
    reading: Reading

    @functools.cached_property
    def _by_metric(self) -> dict[str, dict[str, float]]:
        found: dict[str, dict[str, float]] = {}
        for each in self.run.parsed.values:
            found.setdefault(each.metric, {})[each.scope] = each.value
        return found

    def scopes(self, metric: str) -> dict[str, float]:
        return self._by_metric.get(metric, {})

    def value(self, metric: str, scope: str = "") -> float | None:
        return self.scopes(metric).get(scope)

    def label(self, name: str) -> str:
        """What the log says, or else the case."""
        return self.run.parsed.labels.get(name) or str(self.run.case.params.get(name, ""))


Rule = Callable[[Evidence], Iterator[str]]  # It yields its message if it fires.
