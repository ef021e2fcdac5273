"""The noise between allocations, for cases that ran in only one. See docs/statistics.md."""

import bisect
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

# The first still finds a 10% loss among 50 cases; the second is for machines that show more.
_USUAL, _RAISED = 0.01, 0.02
_FEWEST_CASES = 10
_MEDIAN_DEVIATION = statistics.NormalDist().inv_cdf(0.75)
_STEP = 0.001


@dataclass(frozen=True)
class Luck:
    seen: float | None  # what would explain the ratios' scatter, if no case really stood out
    default: float  # to assume where none is stated


def judge_luck(changes: Sequence[tuple[float, float]]) -> Luck:
    """Each change is a logarithm of a ratio, with the variance that its repeats explain.

    Real changes scatter too, so what is seen can raise the default by one step and no more.
    """
    if len(changes) < _FEWEST_CASES:
        return Luck(None, _USUAL)
    centre = statistics.median(change for change, _ in changes)

    def explains(steps: int) -> bool:
        excesses = (
            abs(change - centre) - _MEDIAN_DEVIATION * math.sqrt(own + 2 * (steps * _STEP) ** 2)
            for change, own in changes
        )
        return statistics.median(excesses) <= 0

    seen = bisect.bisect_left(range(1000), True, key=explains) * _STEP
    return Luck(seen, _RAISED if seen > _USUAL else _USUAL)
