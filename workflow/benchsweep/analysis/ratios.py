"""Ratios between two sets of repeats, with intervals and verdicts. See docs/statistics.md."""

import bisect
import functools
import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from benchsweep.analysis.luck import Luck, judge_luck
from benchsweep.analysis.moderation import Variance, hold_against_other_side, moderate, variance_of
from benchsweep.analysis.statistics import t_quantile

_RISK = 0.05  # that one interval misses
_FALSE_ALARMS = 0.04  # in a whole comparison; it keeps them under 5% where noise is not normal
MOST_REPEATS = 200
_PAIRS = "pairs"
# Within a pair an allocation's luck cancels, so a second one must not leave a sample of two.
_FEWEST_PAIRED_ALLOCATIONS = 3


class Verdict(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    INCONCLUSIVE = "inconclusive"
    SAME = "same"


class Design(StrEnum):
    """Where an interval comes from."""

    PAIRED = "paired"  # runs that shared an allocation, whose luck cancels
    ALLOCATIONS = "allocations"  # the spread between several on each side
    ASSUMED = "assumed"  # the spread of repeats, and a stated one between allocations
    NONE = "none"  # one repeat


@dataclass(frozen=True)
class Observation:
    value: float  # above 0
    allocation: str
    repeat: int


@dataclass(frozen=True)
class Side:
    observations: Sequence[Observation]
    allocation_noise: float | None = None  # a standard deviation, as a share; None: the default


@dataclass(frozen=True)
class Contrast:
    base: Side
    new: Side
    lower_is_better: bool = False
    is_judged: bool = True
    may_pair: bool = False  # Both sides name their allocations and repeats alike.
    family: Hashable = None  # Variances are moderated among those of one family.


@dataclass(frozen=True)
class Effort:
    """For each side, in all."""

    repeats: int
    allocations: int


@dataclass(frozen=True)
class Ratio:
    base: float  # geometric means
    new: float
    value: float  # Above 1 is better.
    low: float | None  # the 95% interval, for this ratio alone
    high: float | None
    design: Design
    verdict: Verdict | None  # None if it is not judged
    find_needs: Callable[[], Effort | None] | None = field(default=None, compare=False, repr=False)

    @functools.cached_property
    def needs(self) -> Effort | None:
        """To settle an inconclusive verdict, if that is known and in reach. It takes a search."""
        return self.find_needs() if self.find_needs else None


@dataclass(frozen=True)
class _Term:
    """A mean of logarithms, and what makes it uncertain."""

    side: str  # base, new, or the pairs' differences
    mean: float
    repeats: int
    allocations: int  # 1 where the repeats are the sample
    units: int  # the size of the sample
    variance: Variance | None  # of one unit
    luck: float = 0  # the variance of a lone allocation, which no repeat lessens

    @property
    def is_lone(self) -> bool:
        """Whether one allocation's luck is in it, unseen."""
        return self.allocations == 1 and self.side != _PAIRS


def _term(side: str, logs: Sequence[tuple[str, float]], fewest: int = 2) -> _Term:
    """With `fewest` allocations or more, their means are the sample."""
    groups = defaultdict(list)
    for allocation, value in logs:
        groups[allocation].append(value)
    allocations, sample = 1, [value for _, value in logs]
    if len(groups) >= fewest:
        allocations, sample = len(groups), list(map(statistics.fmean, groups.values()))
    variance = variance_of(sample) if len(sample) > 1 else None
    return _Term(side, statistics.fmean(sample), len(logs), allocations, len(sample), variance)


def _terms(contrast: Contrast) -> tuple[float, list[_Term]]:
    """The base's mean logarithm; and a term for each side, or one for the pairs' differences."""
    base, new = (
        [((each.allocation, each.repeat), math.log(each.value)) for each in side.observations]
        for side in (contrast.base, contrast.new)
    )
    partners = dict(base) if contrast.may_pair else {}
    pairs = [(key[0], partners[key], value) for key, value in new if key in partners]
    if len(pairs) >= max(2, min(len(base), len(new)) / 2):
        fewest = _FEWEST_PAIRED_ALLOCATIONS
        level = _term("base", [(each, a) for each, a, _ in pairs], fewest).mean
        return level, [_term(_PAIRS, [(each, b - a) for each, a, b in pairs], fewest)]
    first = _term("base", [(key[0], log) for key, log in base])
    second = _term("new", [(key[0], log) for key, log in new])
    return first.mean, [replace(first, mean=-first.mean), second]


def _moderate_terms(contrasts: Sequence[Contrast], terms: list[list[_Term]]) -> None:
    families, two_sided = defaultdict(list), defaultdict(list)
    for contrast, own in zip(contrasts, terms, strict=True):
        for i, term in enumerate(own):
            if term.variance:
                key = contrast.family, term.side, term.allocations > 1
                families[key].append((own, i, term.variance))
        seen = [t.variance for t in own if t.is_lone and t.variance and t.variance.value]
        if len(seen) == 2:
            two_sided[contrast.family].append((own, seen))
    for members in families.values():
        for (own, i, _), variance in zip(members, moderate([m[2] for m in members]), strict=True):
            own[i] = replace(own[i], variance=variance)
    for cases in two_sided.values():
        moderated = [[term.variance for term in own if term.variance] for own, _ in cases]
        found = hold_against_other_side([seen for _, seen in cases], moderated)
        for (own, _), variances in zip(cases, found, strict=True):
            own[:] = [replace(t, variance=v) for t, v in zip(own, variances, strict=True)]


def _reach(terms: Sequence[_Term], risk: float) -> float:
    """Half an interval's width, with Welch and Satterthwaite's degrees of freedom."""
    parts = [(t.variance.value / t.units, t.variance.degrees) for t in terms if t.variance]
    total = sum(value for value, _ in parts) + sum(term.luck for term in terms)
    doubt = sum(value**2 / degrees for value, degrees in parts)
    degrees = min(total**2 / doubt, 1e6) if doubt else 1e6
    return t_quantile(degrees, 1 - risk / 2) * math.sqrt(total)


def _with_more(term: _Term, factor: int) -> _Term:
    """As it would be with `factor` times the repeats, in as many times the allocations."""
    assert term.variance
    if term.is_lone:
        variance = Variance(term.variance.value / term.units + term.luck, factor - 1)
        return replace(term, units=factor, variance=variance, luck=0)
    degrees = term.variance.degrees + term.units * (factor - 1)
    return replace(term, units=term.units * factor, variance=Variance(term.variance.value, degrees))


def _needs(terms: Sequence[_Term], margin: float, risk: float) -> Effort | None:
    """What would bring the interval's reach within `margin`, if the estimate held."""

    def suffices(factor: int) -> bool:
        return _reach([_with_more(term, factor) for term in terms], risk) < margin

    repeats, allocations = max(t.repeats for t in terms), max(t.allocations for t in terms)
    factors = range(2, max(3, MOST_REPEATS // repeats + 1))
    if (i := bisect.bisect_left(factors, True, key=suffices)) == len(factors):
        return None
    stays_in_one = allocations == 1 and terms[0].side == _PAIRS
    return Effort(repeats * factors[i], 1 if stays_in_one else allocations * factors[i])


def _exp(log: float) -> float:
    return math.exp(max(-700, min(log, 700)))


def _ratio(
    contrast: Contrast, level: float, terms: list[_Term], tolerance: float, risk: float
) -> Ratio:
    change = sum(term.mean for term in terms)
    gain = -change if contrast.lower_is_better else change
    verdict = Verdict.INCONCLUSIVE if contrast.is_judged else None
    ratio = Ratio(_exp(level), _exp(level + change), _exp(gain), None, None, Design.NONE, verdict)
    if not all(term.variance for term in terms):
        return ratio
    design = Design.ALLOCATIONS if all(t.allocations > 1 for t in terms) else Design.ASSUMED
    reach = _reach(terms, _RISK)
    ratio = replace(ratio, low=_exp(gain - reach), high=_exp(gain + reach))
    ratio = replace(ratio, design=Design.PAIRED if len(terms) == 1 else design)
    if not contrast.is_judged:
        return ratio
    room = min(math.log1p(tolerance) - gain, gain - math.log1p(-tolerance))
    if room >= reach:
        return replace(ratio, verdict=Verdict.SAME)
    if room >= 0:
        return replace(ratio, find_needs=functools.partial(_needs, terms, room, _RISK))
    if abs(gain) > _reach(terms, risk):
        return replace(ratio, verdict=Verdict.FASTER if gain > 0 else Verdict.SLOWER)
    return replace(ratio, find_needs=functools.partial(_needs, terms, abs(gain), risk))


def _luck_of(contrasts: Sequence[Contrast], terms: Sequence[list[_Term]]) -> Luck:
    changes = [
        (
            sum(term.mean for term in own) * (-1 if contrast.lower_is_better else 1),
            sum(term.variance.value / term.units for term in own if term.variance),
        )
        for contrast, own in zip(contrasts, terms, strict=True)
        if contrast.is_judged and all(term.variance and term.is_lone for term in own)
    ]
    return judge_luck(changes)


def _with_luck(contrast: Contrast, terms: list[_Term], default: float) -> list[_Term]:
    stated = {"base": contrast.base.allocation_noise, "new": contrast.new.allocation_noise}
    noises = {side: default if each is None else each for side, each in stated.items()}
    return [replace(term, luck=noises[term.side] ** 2) if term.is_lone else term for term in terms]


def find_ratios(contrasts: Sequence[Contrast], tolerance: float) -> tuple[list[Ratio], Luck]:
    """The judged contrasts share one risk that any is called faster or slower by chance."""
    split = [_terms(contrast) for contrast in contrasts]
    _moderate_terms(contrasts, [terms for _, terms in split])
    luck = _luck_of(contrasts, [terms for _, terms in split])
    risk = _FALSE_ALARMS / max(1, sum(contrast.is_judged for contrast in contrasts))
    ratios = [
        _ratio(contrast, level, _with_luck(contrast, terms, luck.default), tolerance, risk)
        for contrast, (level, terms) in zip(contrasts, split, strict=True)
    ]
    return ratios, luck
