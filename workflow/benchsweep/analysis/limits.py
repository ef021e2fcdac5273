"""Each result as a share of what the machine can do: as measured, and by its data sheet."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from benchsweep.analysis.summary import Pool
from benchsweep.campaign.cases import Case, for_precision

MEMORY = "memory"
PEAKS = ("fp64", "fp32")


@dataclass(frozen=True)
class Limit:
    """Of one node, for one kind of arithmetic."""

    bandwidth_gb_s: float | None
    gflop_s: float | None


@dataclass(frozen=True, eq=False)
class Ceilings:
    """What one placement can do on one node."""

    pool: Pool
    bandwidths: dict[str, float]  # by level: the best of all ways to move memory, in GB/s
    peaks: dict[str, float]  # by precision, in GFLOP/s
    cache_bytes: float | None  # of the largest level that its cores reach


@dataclass(frozen=True)
class Share:
    pool: Pool
    metric: str
    achieved: Limit
    ceilings: Ceilings | None
    measured: Limit
    datasheet: Limit

    def _parts(self, limit: Limit) -> dict[str, float]:
        pairs = {
            "memory": (self.achieved.bandwidth_gb_s, limit.bandwidth_gb_s),
            "arithmetic": (self.achieved.gflop_s, limit.gflop_s),
        }
        return {
            name: done / most for name, (done, most) in pairs.items() if done is not None and most
        }

    def _of(self, limit: Limit) -> float | None:
        """The roofline model: whichever limit is nearer is the one that binds."""
        parts = self._parts(limit)
        if self.achieved.bandwidth_gb_s is not None and "memory" not in parts:
            return None  # A share of the other limit alone would mislead.
        return max(parts.values(), default=None)

    @property
    def of_ceiling(self) -> float | None:
        return self._of(self.measured)

    @property
    def of_datasheet(self) -> float | None:
        return self._of(self.datasheet)

    @property
    def bound(self) -> str | None:
        parts = self._parts(self.measured) or self._parts(self.datasheet)
        return max(parts, key=parts.__getitem__, default=None)

    @property
    def flops_per_byte(self) -> float | None:
        flops, bandwidth = self.achieved.gflop_s, self.achieved.bandwidth_gb_s
        return flops / bandwidth if flops and bandwidth else None


def _ceilings_of(pool: Pool) -> Ceilings:
    """A ceiling is the best repeat: whatever disturbs a run can only lower it."""
    best = {key: max(sample.values) for key, sample in pool.samples.items()}
    bandwidths: dict[str, float] = {}
    caches = []
    for (metric, scope), value in best.items():
        level, _, extent = scope.rpartition("/")
        if extent == "node" and metric.endswith("_bandwidth"):
            bandwidths[level] = max(bandwidths.get(level, 0), value)
        elif extent == "node" and metric == "cache_size":
            caches.append(1024 * value)
    peaks = {name: best[key] for name in PEAKS if (key := (f"{name}_peak", "node")) in best}
    return Ceilings(pool, bandwidths, peaks, max(caches, default=None))


def find_ceilings(pools: list[Pool]) -> dict[tuple[object, ...], Ceilings]:
    """By placement. Of several, the one that the campaign still asks for, then the highest."""
    found = [_ceilings_of(pool) for pool in pools if pool.reading.measures_ceilings]
    found = [each for each in found if not each.pool.case.screened]
    found.sort(key=lambda each: (each.pool.is_current, each.bandwidths.get(MEMORY, 0)))
    return {each.pool.case.placement: each for each in found}


def arithmetic_of(case: Case) -> str:
    """Precisions below fp64 compute in fp32, whatever they store."""
    return "fp64" if case.precision in ("", "fp64", "double") else "fp32"


def _datasheet_limit(case: Case, datasheet: Mapping[str, float]) -> Limit:
    prefix, units = ("gpu_", case.shape.gpus_per_node) if case.shape.gpus else ("", 1)
    bandwidth, peak = (datasheet.get(prefix + key) for key in ("bandwidth", arithmetic_of(case)))
    return Limit(bandwidth and bandwidth * units, peak and peak * units)


def find_shares(
    pools: list[Pool],
    ceilings: Mapping[tuple[object, ...], Ceilings],
    datasheets: Mapping[str, Mapping[str, float]],
) -> Iterator[Share]:
    for pool in pools:
        case, work = pool.case, pool.reading.work
        if work is None or not pool.sample(work.metric):
            continue
        billions_per_s = pool.median(work.metric) * work.per / case.shape.nodes / 1e9
        costs = (for_precision(each, case.precision) for each in (work.bytes, work.flops))
        achieved = Limit(*(cost and cost * billions_per_s for cost in costs))
        own = ceilings.get(case.placement)
        measured = Limit(None, None)
        if own:
            measured = Limit(own.bandwidths.get(MEMORY), own.peaks.get(arithmetic_of(case)))
        datasheet = _datasheet_limit(case, datasheets.get(case.partition, {}))
        yield Share(pool, work.metric, achieved, own, measured, datasheet)
