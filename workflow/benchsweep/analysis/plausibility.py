"""Values that cannot be true. They stay in metrics.csv, and out of all statistics."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from benchsweep.parsers.parsed import Parsed, Value

_CLOCK_GHZ = (0.1, 10)
_MOST_MLUPS_OF_A_DEVICE = 500_000  # At 77 bytes an update that is 38 TB/s.
_NEVER_NEGATIVE = ("GB/s", "GFLOP/s", "Gop/s", "MLUP/s", "Gupdate/s")
_JUDGED_UNITS = frozenset({"GHz", *_NEVER_NEGATIVE})
# What FluidX3D's extensions may add to the bytes of an update. Its benchmark is built without.
_EXTRA_BYTES, _EXTRA_BYTES_IN_BENCHMARK = 400, 35


@dataclass(frozen=True)
class Doubt:
    code: str
    reason: str


def _implausible(value: Value, parsed: Parsed) -> str:
    if (value.metric, value.unit) == ("clock", "GHz"):
        least, most = _CLOCK_GHZ
        return "" if least <= value.value <= most else "no processor has such a clock"
    if value.value < 0 and value.unit in _NEVER_NEGATIVE:
        return "a rate cannot be negative"
    if value.metric == "mlups_peak":
        devices = parsed.labels.get("domains") or parsed.labels.get("devices", "")
        if devices.isdecimal() and value.value > _MOST_MLUPS_OF_A_DEVICE * int(devices):
            return "no device's memory is so fast, so an allocation may have failed in silence"
    return ""


def _contradiction(parsed: Parsed) -> Iterator[tuple[Value, str]]:
    """FluidX3D's bandwidth is its speed times 2Qs+1 bytes, and both are rounded."""
    found = {each.metric: each for each in parsed.values if not each.scope}
    if not {"mlups", "bandwidth", "step_rate"} <= found.keys():
        return
    mlups, gb_s = found["mlups"].value, found["bandwidth"].value
    model = re.fullmatch(
        r"D\dQ(\d\d?) fp(\d\d)\w?",
        " ".join(parsed.labels.get(name, "") for name in ("lattice", "precision")),
    )
    least = most = 2 * int(model[1]) * int(model[2]) // 8 + 1 if model else 0
    if not model:
        least, most = 37, 433  # from D2Q9 in fp16 to D3Q27 in fp64
    most += _EXTRA_BYTES_IN_BENCHMARK if "mlups_peak" in found else _EXTRA_BYTES
    if not 0.98 * (mlups - 1) * least - 1000 <= 1000 * gb_s <= 1.02 * (mlups + 1) * most + 1000:
        reason = f"The last row has {mlups:.0f} MLUPs at {gb_s:.0f} GB/s"
        if model:
            reason += (
                f", but at {least} bytes an update that bandwidth is {1000 * gb_s / least:.0f}"
            )
        if peak := found.get("mlups_peak"):
            reason += f"; the peak is {peak.value:.0f}"
        yield from ((found[metric], reason) for metric in ("mlups", "bandwidth"))


def doubts(parsed: Parsed) -> dict[Value, Doubt]:
    if not (judged := [value for value in parsed.values if value.unit in _JUDGED_UNITS]):
        return {}
    found = {
        value: Doubt("implausible-value", reason)
        for value in judged
        if (reason := _implausible(value, parsed))
    }
    return found | {value: Doubt("inconsistent-log", why) for value, why in _contradiction(parsed)}
