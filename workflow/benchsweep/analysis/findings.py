"""What a reader should know about a result. Each rule gives its evidence and what to do next."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from benchsweep.analysis.results import Results
from benchsweep.analysis.screening import Ranking
from benchsweep.analysis.summary import Pool
from benchsweep.common.ranges import compress_hosts


@dataclass(frozen=True)
class Finding:
    run_id: str
    code: str
    message: str


def damaged_files(results: Results) -> Iterator[Finding]:
    for problem in results.damage:
        yield Finding("", "damaged-file", f"{problem}. Restore it, or use `benchsweep retry`.")


def slow_nodes(rankings: list[Ranking]) -> Iterator[Finding]:
    for ranking in rankings:
        for standing in ranking.standings:
            if standing.is_slow:
                case, hosts = standing.pool.case, compress_hosts(standing.pool.case.screened)
                yield Finding(
                    standing.pool.runs[0].id,
                    "slow-node",
                    f"{hosts} is {1 - standing.relative:.1%} slower than the median of "
                    f"{len(ranking.standings)} in {ranking.rule.name} of {case.app}. After a "
                    f"repair, use `benchsweep retry --nodes '{hosts}'`.",
                )


def several_builds(pools: list[Pool]) -> Iterator[Finding]:
    by_case = defaultdict(list)
    for pool in pools:
        by_case[pool.case.digest].append(pool)
    for first, *later in by_case.values():
        for pool in later:
            yield Finding(
                pool.runs[0].id,
                "several-builds",
                f"The binary, compiler or MPI of {pool.case.app} changed between repeats (builds "
                f"{first.build} and {pool.build}), so they are not pooled. To measure all with "
                "one build, name a new campaign.",
            )


def oversubscribed(pools: list[Pool]) -> Iterator[Finding]:
    for pool in pools:
        run = pool.runs[0]
        if run.spec and run.spec.oversubscribed:
            yield Finding(
                run.id,
                "oversubscribed",
                f"More threads ran than the node's {run.provenance.get('cores')} cores hold, "
                "unpinned. Such timings say nothing about the machine; use fewer threads.",
            )
