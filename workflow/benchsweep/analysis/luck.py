"""The noise between allocations, for cases that ran in only one. See docs/statistics.md."""

import bisect
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

# The first still finds a 10% loss among 50 cases; the second is for machines that show more.
_USUAL, _RAISED = 0.01, 0.02
_FEWEST_CASES, _MANY_CASES = 10, 50
_MEDIAN_DEVIATION = statistics.NormalDist().inv_cdf(0.75)
_STEP = 0.001


@dataclass(frozen=True)
class Luck:
    seen: float | None  # what would explain the ratios' scatter, if no case really stood out
    default: float  # to assume where none is stated


def _spread(own: float, luck: float) -> float:
    """Of a ratio's logarithm, with that luck on both sides."""
    return math.sqrt(own + 2 * luck**2)


def _may_be_more_luck(change: float, own: float, deviations: float) -> bool:
    """Whether it is large for the usual luck, and not too large for the raised one."""
    return deviations * _spread(own, _USUAL) < abs(change) < 3 * _spread(own, _RAISED)


def judge_luck(changes: Sequence[tuple[float, float]]) -> Luck:
    """Each change is a logarithm of a ratio, with the variance that its repeats explain.

    Real changes scatter too, so what is seen can raise the default by one step and no more.
    """
    if len(changes) < _FEWEST_CASES:
        strays = any(_may_be_more_luck(change, own, 2) for change, own in changes)
        return Luck(None, _RAISED if strays else _USUAL)
    centre = statistics.median(change for change, _ in changes)

    def explains(steps: int) -> bool:
        excesses = (
            abs(change - centre) - _MEDIAN_DEVIATION * _spread(own, steps * _STEP)
            for change, own in changes
        )
        return statistics.median(excesses) <= 0

    seen = bisect.bisect_left(range(1000), True, key=explains) * _STEP
    is_shifted = _may_be_more_luck(centre, 0, 1)  # It can move all cases alike.
    # The fewer the cases, the more luck can hide in their scatter.
    is_scattered = seen > _USUAL * math.sqrt(min(1, len(changes) / _MANY_CASES))
    return Luck(seen, _RAISED if is_shifted or is_scattered else _USUAL)
