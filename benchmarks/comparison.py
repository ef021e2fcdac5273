"""Simulate `benchsweep compare`, and print the rows of the tables in docs/statistics.md.

python benchmarks/comparison.py [TRIALS]

Each trial is a pair of campaigns. The tests run the same scenarios with fewer trials.
"""

import math
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

from benchsweep.analysis.comparison import DEFAULT_TOLERANCE
from benchsweep.analysis.ratios import Contrast, Observation, Ratio, Side, Verdict, find_ratios

LOSS = 0.1
UNEQUAL = (0.02, 0.005, 0.01, 0.04, 0.08)


def bell(generator: random.Random) -> float:
    return generator.gauss(0, 1)


def delays(generator: random.Random) -> float:
    """Exponential, as a run is only ever held up. Like `bell`, its mean is 0 and its spread 1."""
    return 1 - generator.expovariate(1)


def stalls(generator: random.Random) -> float:
    """One run in 20 loses six times the usual spread."""
    stall = -6 * (generator.random() < 0.05)
    return (generator.gauss(0.3, 1) + stall) / math.sqrt(1 + 36 * 0.05 * 0.95)


@dataclass(frozen=True)
class Scenario:
    cases: int = 50
    repeats: tuple[int, int] = (5, 5)  # of the base, and of the new side
    allocations: int = 1
    shape: Callable[[random.Random], float] = bell
    noise: tuple[float, ...] = (0.02,)  # The cases take these in turn.
    new_noise_factor: float = 1
    luck: float = 0  # the true noise between allocations
    luck_is_shared: bool = False  # by all the cases of an allocation
    stated: float | None = None  # as by --allocation-noise
    paired: bool = False


@dataclass(frozen=True)
class Rates:
    coverage: float  # of intervals that hold the true ratio
    false_alarms: float  # of pairs of equal campaigns with any `faster` or `slower`
    power: float  # of pairs in which the one loss is called `slower`


SCENARIOS = {
    "2% noise": Scenario(),
    "Skewed": Scenario(shape=delays),
    "One run in 20 stalls": Scenario(shape=stalls),
    "Noise from 0.5% to 8%, by case": Scenario(noise=UNEQUAL),
    "Skewed, from 0.5% to 8%": Scenario(shape=delays, noise=UNEQUAL),
    "Skewed, from 1% to 4%": Scenario(shape=delays, noise=(0.02, 0.01, 0.04)),
    "One case with 10% noise": Scenario(noise=(0.02,) * 49 + (0.1,)),
    "New side 3 times as noisy, 3 repeats against 9": Scenario(repeats=(9, 3), new_noise_factor=3),
    "Skewed, from 0.5% to 8%, new side 3 times that": Scenario(
        shape=delays, noise=UNEQUAL, new_noise_factor=3
    ),
    "1 case": Scenario(cases=1),
    "5 cases, skewed, from 1% to 4%": Scenario(cases=5, shape=delays, noise=(0.02, 0.01, 0.04)),
    "Luck 1%": Scenario(luck=0.01),
    "Luck 2%, ignored": Scenario(luck=0.02, stated=0),
    "Luck 2%": Scenario(luck=0.02),
    "Luck 2%, 5 cases": Scenario(cases=5, luck=0.02),
    "Luck 2%, 15 cases": Scenario(cases=15, luck=0.02),
    "Luck 2% for all cases at once": Scenario(luck=0.02, luck_is_shared=True),
    "Luck 4%": Scenario(luck=0.04),
    "Luck 4%, stated": Scenario(luck=0.04, stated=0.04),
    "Luck 2%, 2 allocations": Scenario(luck=0.02, allocations=2),
    "Luck 2%, 5 allocations": Scenario(luck=0.02, allocations=5),
    "Luck 2% for all cases at once, 5 allocations": Scenario(
        luck=0.02, luck_is_shared=True, allocations=5
    ),
    "Luck 2%, paired by `--by`": Scenario(luck=0.02, paired=True),
}


def _contrasts(scenario: Scenario, generator: random.Random) -> list[Contrast]:
    def draw_luck() -> list[list[float]]:
        first, second = (
            [generator.gauss(0, scenario.luck) for _ in range(scenario.allocations)]
            for _ in range(2)
        )
        return [first, first if scenario.paired else second]

    def side(luck: list[float], repeats: int, noise: float) -> Side:
        logs = [luck[i % len(luck)] + noise * scenario.shape(generator) for i in range(repeats)]
        found = [Observation(math.exp(log), str(i % len(luck)), i) for i, log in enumerate(logs)]
        return Side(found, scenario.stated)

    shared, contrasts = draw_luck(), []
    for case in range(scenario.cases):
        luck = shared if scenario.luck_is_shared else draw_luck()
        noise = scenario.noise[case % len(scenario.noise)]
        base = side(luck[0], scenario.repeats[0], noise)
        new = side(luck[1], scenario.repeats[1], noise * scenario.new_noise_factor)
        contrasts.append(Contrast(base, new, may_pair=scenario.paired))
    return contrasts


def _with_loss(contrast: Contrast) -> Contrast:
    slowed = [replace(each, value=each.value * (1 - LOSS)) for each in contrast.new.observations]
    return replace(contrast, new=replace(contrast.new, observations=slowed))


def _holds_one(ratio: Ratio) -> bool:
    return ratio.low is not None and ratio.high is not None and ratio.low <= 1 <= ratio.high


def simulate(scenario: Scenario, trials: int) -> Rates:
    generator = random.Random(1)
    covered = alarms = found = 0
    for _ in range(trials):
        first, *rest = _contrasts(scenario, generator)
        ratios, _ = find_ratios([first, *rest], DEFAULT_TOLERANCE)
        covered += sum(map(_holds_one, ratios))
        alarms += any(each.verdict in (Verdict.FASTER, Verdict.SLOWER) for each in ratios)
        lossy, _ = find_ratios([_with_loss(first), *rest], DEFAULT_TOLERANCE)
        found += lossy[0].verdict is Verdict.SLOWER
    return Rates(covered / trials / scenario.cases, alarms / trials, found / trials)


def _cells(scenario: Scenario, trials: int) -> list[str]:
    return [f"{rate:.1%}" for rate in vars(simulate(scenario, trials)).values()]


def main(trials: int) -> None:
    """Without luck the default is cautious, so those scenarios also run with none assumed."""
    for name, scenario in SCENARIOS.items():
        bare = [] if scenario.luck else _cells(replace(scenario, stated=0), trials)
        print(f"| {' | '.join([name, *_cells(scenario, trials), *bare])} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
