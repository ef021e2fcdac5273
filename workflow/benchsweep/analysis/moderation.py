"""Variances from a few repeats, steadied by those of the other cases.

This is Smyth's empirical Bayes estimate (2004). The true variances are taken to come from one
scaled inverse chi-squared distribution, fitted to the logarithms of the observed ones. The more
they differ beyond chance, the less weight it gets.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

_FEWEST_CASES = 4
# A variance this unlikely under the fit is not like the others, and is left as it is.
_UNLIKELY = 0.005
# With less weight than this the cases differ so much that lowering a variance raises false alarms.
_ALIKE = 2


@dataclass(frozen=True)
class Variance:
    value: float
    degrees: float  # of freedom


def variance_of(sample: Sequence[float]) -> Variance:
    if min(sample) == max(sample):
        return Variance(0, len(sample) - 1)
    mean = statistics.fmean(sample)
    squares = math.fsum((each - mean) ** 2 for each in sample)
    return Variance(squares / (len(sample) - 1), len(sample) - 1)


def _log_bias(degrees: float) -> float:
    """The mean of the logarithm of a sample variance, less the logarithm of the true one."""
    from scipy.special import digamma

    return float(digamma(degrees / 2)) - math.log(degrees / 2)


def _log_scatter(degrees: float) -> float:
    """The variance of the logarithm of a sample variance: the trigamma function."""
    from scipy.special import zeta

    return float(zeta(2, degrees / 2))


def _fit(variances: Sequence[Variance]) -> Variance | None:
    usable = [each for each in variances if each.value > 0]
    if len(usable) < _FEWEST_CASES:
        return None
    logs = [math.log(each.value) - _log_bias(each.degrees) for each in usable]
    excess = variance_of(logs).value - statistics.fmean(_log_scatter(v.degrees) for v in usable)
    # A few cases can look alike by chance, so their number limits the weight.
    low, high = 0.01, len(usable) / 2
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if _log_scatter(middle) > excess else (low, middle)
    return Variance(math.exp(statistics.fmean(logs) + _log_bias(high)), high)


def moderate(variances: Sequence[Variance]) -> list[Variance]:
    prior = _fit(variances)
    if prior is None:
        return list(variances)
    from scipy.special import fdtrc

    def blend(own: Variance) -> Variance:
        if fdtrc(own.degrees, prior.degrees, own.value / prior.value) < _UNLIKELY:
            return own
        degrees = own.degrees + prior.degrees
        mean = (own.value * own.degrees + prior.value * prior.degrees) / degrees
        return Variance(mean if prior.degrees >= _ALIKE else max(mean, own.value), degrees)

    return [blend(each) for each in variances]
