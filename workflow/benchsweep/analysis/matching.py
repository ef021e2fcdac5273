"""Which case of one side stands against which of the other."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from benchsweep.analysis.axes import Axes, axes_of
from benchsweep.analysis.results import Run
from benchsweep.analysis.status import Status
from benchsweep.analysis.summary import Pool

# Each site names these as it likes, so they count only where a side has several.
NAMED_BY_SITE = ("site", "partition", "toolchain")
_BROKEN = (Status.FAILED, Status.INVALID, Status.INCOMPLETE, Status.TIMEOUT)
_MOST_TRIED = 100


@dataclass(frozen=True, eq=False)
class Entry:
    """A case that a campaign asks for."""

    axes: Axes
    runs: list[Run]
    pool: Pool | None  # of its latest build; None if no run is ok

    @property
    def other_builds(self) -> list[Run]:
        build = self.pool and self.pool.build
        return [run for run in self.runs if run.status is Status.OK and run.build != build]

    @property
    def broken_run(self) -> Run | None:
        """One that shows why it has no result, if the code may be at fault."""
        return None if self.pool else next((r for r in self.runs if r.status in _BROKEN), None)


@dataclass(frozen=True)
class Unmatched:
    side: str  # base or new
    axes: Axes
    reason: str
    runs: list[Run]
    is_broken: bool = False  # It has a result in the base, and fails on the new side.


@dataclass(frozen=True)
class Matching:
    pairs: list[tuple[Pool, Pool]]
    unmatched: list[Unmatched]
    obstacles: list[str]  # where no case has a partner: the fewest axes to ignore to find one


def entries_of(runs: Sequence[Run], pools: Sequence[Pool]) -> list[Entry]:
    def started(pool: Pool) -> str:
        return max(run.spec.started if run.spec else "" for run in pool.runs)

    latest = {pool.case.digest: pool for pool in sorted(pools, key=started)}
    by_case = defaultdict(list)
    for run in runs:
        if run.is_current and not (run.case.is_ceiling or run.case.profiler):
            by_case[run.case.digest].append(run)
    return [Entry(axes_of(own[0].case), own, latest.get(key)) for key, own in by_case.items()]


def differing(first: Axes, second: Axes) -> list[str]:
    return [name for name in first | second if first.get(name, "") != second.get(name, "")]


def _key(axes: Axes, ignored: Collection[str]) -> frozenset[tuple[str, object]]:
    return frozenset(item for item in axes.items() if item[0] not in ignored and item[1] != "")


def _obstacles(base: Sequence[Entry], new: Sequence[Entry], ignored: set[str]) -> list[str]:
    found = Counter(
        tuple(name for name in differing(first.axes, second.axes) if name not in ignored)
        for first in base[:_MOST_TRIED]
        for second in new[:_MOST_TRIED]
    )
    return list(min(found, key=lambda n: ("app" in n, len(n), -found[n]), default=()))


def _without_result(side: str, entry: Entry, *, had_one: bool) -> Unmatched:
    run = entry.broken_run or entry.runs[0]
    reason = ": ".join(filter(None, [f"no run is ok; {run.status}", run.cause]))
    return Unmatched(side, entry.axes, reason, entry.runs, had_one and bool(entry.broken_run))


def match(base: Sequence[Entry], new: Sequence[Entry], ignore: Collection[str]) -> Matching:
    """Each new case takes the base's case that differs in the fewest of the ignored axes."""
    ignored = set(ignore) | {
        name
        for name in NAMED_BY_SITE
        if all(len({entry.axes[name] for entry in side}) < 2 for side in (base, new))
    }
    exact, relaxed = defaultdict(list), defaultdict(list)
    for entry in base:
        exact[_key(entry.axes, ())].append(entry)
        relaxed[_key(entry.axes, ignored)].append(entry)
    pairs, unmatched, taken = [], [], set()
    for entry in new:
        candidates = exact.get(_key(entry.axes, ())) or relaxed.get(_key(entry.axes, ignored), [])
        distances = [len(differing(entry.axes, each.axes)) for each in candidates[:_MOST_TRIED]]
        least = min(distances, default=0)
        if distances.count(least) != 1 or len(candidates) > _MOST_TRIED:
            reason = "several cases of the base fit it" if candidates else "the base lacks it"
            unmatched.append(Unmatched("new", entry.axes, reason, entry.runs))
            continue
        partner = candidates[distances.index(least)]
        taken.add(partner)
        if partner.pool and entry.pool:
            pairs.append((partner.pool, entry.pool))
        elif entry.pool:
            unmatched.append(_without_result("base", partner, had_one=False))
        else:
            unmatched.append(_without_result("new", entry, had_one=bool(partner.pool)))
    unmatched += (
        Unmatched("base", entry.axes, "no new case stands against it", entry.runs)
        for entry in base
        if entry not in taken
    )
    for side, entries in {"base": base, "new": new}.items():
        unmatched += (
            Unmatched(side, each.axes, "only its last build is compared", each.other_builds)
            for each in entries
            if each.other_builds
        )
    unmatched.sort(key=lambda each: not each.is_broken)
    return Matching(pairs, unmatched, [] if taken else _obstacles(base, new, ignored))
