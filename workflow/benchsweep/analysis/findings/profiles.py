"""Rules on where a run's time went, and on whether its profile can be believed."""

import re
from collections.abc import Iterator

from benchsweep.analysis.findings.finding import Evidence
from benchsweep.common.text import count

_SETUP = re.compile(r"(?<![A-Za-z])init|Init(?!e)|[sS]et_?[uU]p")
_MOST_SETUP = 0.5
_MOST_IMBALANCE = 1.2  # the slowest over the mean
_MOST_LOST = 0.15  # of the run, in waiting for the slowest rank in one region
_SHORTEST_S = 1  # In a shorter run, chance alone unbalances the ranks.
_MOST_NAMED = 10


def setup_dominates(evidence: Evidence) -> Iterator[str]:
    total_s = evidence.value("total_time_max") or evidence.value("total_time")
    if not total_s:
        return
    inclusive = evidence.scopes("region_inclusive_max") or evidence.scopes("region_inclusive_avg")
    # A routine's own share, as printed, says more than one with all that it calls.
    for parts, whole in ((evidence.scopes("region_share"), 100), (inclusive, total_s)):
        if setup := [
            (part / whole, name)
            for name, part in parts.items()
            if part > _MOST_SETUP * whole and _SETUP.search(name.rpartition("/")[2])
        ]:
            share, name = max(setup)
            yield (
                f"{name} takes {share:.2%} of the {total_s:g} s, so the total mostly measures "
                "set-up. Run more steps, or compare the regions that matter instead."
            )
            return


def unused_input(evidence: Evidence) -> Iterator[str]:
    if names := evidence.label("unused_inputs").split():
        more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        yield (
            f"The code never read {count(len(names), 'input')}: {', '.join(names[:_MOST_NAMED])}"
            f"{more}. Check the spelling, since a default was used in place of each."
        )


def unsynced_gpu_timers(evidence: Evidence) -> Iterator[str]:
    has_profile = "tinyprofiler" in evidence.reading.parsers and evidence.scopes("region_calls")
    backend = evidence.label("backend") or evidence.run.case.backend
    is_synchronised = evidence.label("sync_timers").lower() in ("true", "1", "yes")
    if has_profile and backend not in ("", "cpu") and not is_synchronised:
        yield (
            "This GPU profile is not known to be synchronised, so a kernel's time may be charged "
            "to whatever waits for it. The total holds. For the breakdown, run again with "
            "tiny_profiler.device_synchronize_around_region=1; if that was set, import with "
            "`--label sync_timers=true`."
        )


def _losses(evidence: Evidence) -> Iterator[tuple[float, float, str]]:
    """For each region: the share of the run that is lost, and its slowest rank over the mean."""
    means = evidence.scopes("region_exclusive_avg")
    if (total_s := sum(means.values())) >= _SHORTEST_S:
        for name, most in evidence.scopes("region_exclusive_max").items():
            if mean := means.get(name):
                yield (most - mean) / total_s, most / mean, name
    shares = evidence.scopes("region_inclusive_share")
    for name, excess in evidence.scopes("region_imbalance_avg").items():
        yield excess * shares.get(name, 0) / 100, 1 + excess, name


def load_imbalance(evidence: Evidence) -> Iterator[str]:
    advice = "Check the decomposition and the binding, and try the code's load balancing."
    speedup = evidence.value("potential_speedup", "perfect runtime and balance") or 0
    runtime = evidence.value("potential_speedup", "perfect runtime")
    if speedup >= _MOST_IMBALANCE * (runtime or 1):
        alone = f", against {runtime:.2f} from a perfect runtime alone" if runtime else ""
        yield f"An even load would give a speed-up of up to {speedup:.2f}{alone}. {advice}"
    elif uneven := [each for each in _losses(evidence) if each[1] >= _MOST_IMBALANCE]:
        lost, ratio, name = max(uneven)
        if lost >= _MOST_LOST:
            yield (
                f"In {name} the slowest rank takes {ratio:.2f} times the mean, an excess of "
                f"{lost:.0%} of the run. {advice}"
            )
