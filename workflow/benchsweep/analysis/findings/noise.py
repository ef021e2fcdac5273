"""The finding `noisy`: repeats that scatter too widely to be trusted."""

import math
import statistics
from collections.abc import Iterator, Sequence

from benchsweep.analysis.findings.finding import Finding
from benchsweep.analysis.labels import Labels
from benchsweep.analysis.summary import Pool
from benchsweep.common.text import figure

# A standard deviation. Above it, five repeats give an interval wider than 6% either way.
_WIDE = 0.05
_FEWEST_REPEATS = 3


def noisy(pools: Sequence[Pool]) -> Iterator[Finding]:
    current = [pool for pool in pools if pool.is_current]
    labels = Labels(pool.axes for pool in current)
    for pool in current:
        spreads = {
            rule.name: statistics.stdev(map(math.log, values))
            for rule in pool.headlines
            if rule.better
            and len(values := pool.main(rule.name).values) >= _FEWEST_REPEATS
            and min(values) > 0
        }
        metric = max(spreads, key=spreads.__getitem__, default="")
        if spreads.get(metric, 0) > _WIDE:
            sample = pool.main(metric)
            span = f"{figure(min(sample.values))} to {figure(max(sample.values))} {sample.unit}"
            yield Finding(
                pool.runs[0].id,
                "noisy",
                f"{metric} of {labels.of(pool.axes)} scatters by {spreads[metric]:.0%} over "
                f"{len(sample.values)} repeats, from {span.strip()}. Look for other work on its "
                "nodes, or make its runs longer; else raise `repeats`.",
            )
