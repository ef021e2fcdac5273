"""Acceptance thresholds, as they are frozen with a campaign."""

from dataclasses import dataclass, field

DEFAULT_TOLERANCE = 0.05


@dataclass(frozen=True)
class Threshold:
    """A metric's value with a tolerance, or else the least share of the ceiling."""

    app: str
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)  # as a rule of `exclude`
    metric: str = ""
    scope: str | None = None  # None: the one that stands for the metric as a whole
    value: float | None = None
    tolerance: float = 0
    share_of_ceiling: float | None = None
