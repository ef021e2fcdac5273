"""The rows of TinyProfiler's tables.

Names hold spaces and numbers, so rows are read from their figures leftwards.
"""

import re
from dataclasses import dataclass

from benchsweep.parsers.scanner import REAL, SPREAD, WHOLE, Draft, phrase, squeezed

_SIZE = rf"({WHOLE}) (B|KiB|MiB|GiB|TiB)\b"
_MIB = {"B": 2**-20, "KiB": 2**-10, "MiB": 1, "GiB": 2**10, "TiB": 2**20}
_TIME_ROW = phrase(rf"\s({WHOLE}) ({REAL}) ({REAL}) ({REAL}) ({REAL})%")
_FIGURES = phrase(rf"\d {REAL} \d|\d%")
RULE = re.compile(r"-----+")


@dataclass
class Tables(Draft):
    region: str = ""  # between BEGIN REGION and END REGION
    has_inclusive: bool = False


def _row_name(before: str) -> str:
    """What stands between the last row or rule and a row's numbers, on the row's own line."""
    line = before[-2000:].rstrip().rpartition("\n")[2]
    return squeezed(RULE.split(line)[-1] if "-----" in line else line)


def read_times(run: Tables, kind: str, body: str) -> int:
    """Returns where its last row ends. A region's tables repeat the names, so they stand apart."""
    prefix, inside = ("subregion", f"{run.region} / ") if run.region else ("region", "")
    calls, least, mean, most = f"{prefix}_calls", *(f"{prefix}_{kind}_{each}" for each in SPREAD)
    end = 0
    for row in _TIME_ROW.finditer(body):
        name, end = _row_name(body[end : row.start()]), row.end()
        low, high, scope = float(row[2]), float(row[4]), inside + name
        if not name or low > high or (("%" in name or " " in name) and _FIGURES.search(name)):
            run.parsed.gaps[:] = [f"a row of the profile is damaged: {name}{row[0]}"[:200]]
            continue
        if kind == "exclusive" or name != "Other":  # The two tables merge different timers in it.
            run.add(calls, int(row[1]), "calls", scope)
        if kind == "exclusive" and not inside:
            run.add("region_share", float(row[5]), "%", scope)
        run.add(least, low, "s", scope)
        run.add(mean, float(row[3]), "s", scope)
        run.add(most, high, "s", scope)
        run.has_inclusive |= kind == "inclusive"
    return end


def read_memory(run: Tables, header: re.Match[str], arena: str, body: str) -> int:
    """`region_memory` is the high-water mark, and `region_mean_memory` the mean over time."""
    counts, cells = 2 if header["nfree"] else 1, 6 if header["spread"] else 2
    metrics = [f"region_{kind}_{which}" for kind in ("mean_memory", "memory") for which in SPREAD]
    end = 0
    for row in phrase(r"\s" + " ".join([f"({WHOLE})"] * counts + [_SIZE] * cells)).finditer(body):
        scope, end = f"{arena}: {_row_name(body[end : row.start()])}", row.end()
        parts = row.groups()[counts:]
        run.add("region_allocations", int(row[1]), "calls", scope)
        for index, metric in enumerate(metrics):
            cell = 2 * (index * cells // 6)  # One rank has one cell for its three figures.
            run.add(metric, int(parts[cell]) * _MIB[parts[cell + 1]], "MiB", scope)
    return end
