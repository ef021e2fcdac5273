"""Acceptance thresholds, as they are frozen with a campaign."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from benchsweep.campaign.cases import Scalar

DEFAULT_TOLERANCE = 0.05


@dataclass(frozen=True)
class Threshold:
    """A metric's value with a tolerance, or else the least share of the ceiling."""

    app: str
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)  # in lower case
    metric: str = ""
    scope: str | None = None  # None: the one that stands for the metric as a whole
    value: float | None = None
    tolerance: float = 0
    share_of_ceiling: float | None = None

    def applies_to(self, axes: Mapping[str, Scalar]) -> bool:
        return axes["app"] == self.app and all(
            str(axes.get(name, "")).lower() in values for name, values in self.where.items()
        )
