"""The output of AMReX codes such as WarpX: their banner, TinyProfiler's tables, and aborts.

Names hold spaces and numbers, so rows are read from their figures leftwards.
"""

import re
from dataclasses import dataclass

from benchsweep.campaign.cases import MetricRule, Reading
from benchsweep.parsers.scanner import (
    FOLLOWED,
    REAL,
    SPREAD,
    WHOLE,
    Draft,
    Format,
    Landmarks,
    Scanner,
    last_match,
    phrase,
    squeezed,
    text_before,
)

_SIZE = rf"({WHOLE}) (B|KiB|MiB|GiB|TiB)\b"
_MIB = {"B": 2**-20, "KiB": 2**-10, "MiB": 1, "GiB": 2**10, "TiB": 2**20}
_TIME = r"(\d{1,20}+(?:\.\d{1,20}+)?+(?:[eE][-+]?\d{1,2}+)?+)"  # It leaves a following "...".
_SPACE = rf"(\[[\d.\s]{{1,60}}\]|{WHOLE}{FOLLOWED})"

_START = r"Initializing AMReX"
_VERSION = r"AMReX \((\S{0,80})\) (initialized|finalized)"
_ABORT = (
    r"amrex::(?:Abort|Error|Assert)::(\d{1,9})::(?:\n(?s:.{0,400}?)(?=### ERROR)|\s*)([^\n]{0,200})"
)
_TOTAL = r"TinyProfiler total time across processes"
_TIMES = r"NCalls (Excl|Incl)\. Min \S+ Avg \S+ Max Max %"

_STEP = phrase(rf"Avg\. per step = ({REAL}) s\b")
_TIME_ROW = phrase(rf"\s({WHOLE}) ({REAL}) ({REAL}) ({REAL}) ({REAL})%")
_FIGURES = phrase(rf"\d {REAL} \d|\d%")
_UNUSED = re.compile(r"\[TOP\]::(\S{1,200}?)\(nvals")
_RULE = re.compile(r"-----+")
_TRUE = ("1", "true", "t")


@dataclass
class _Run(Draft):
    region: str = ""
    unread: str = ""  # the end of the text so far, which may be the start of a figure
    started: bool = False
    finalized: bool = False
    has_inclusive: bool = False
    rules_after_first_table: int | None = None
    last_table_closed: bool = False


class TinyProfiler(Scanner[_Run]):
    draft = _Run
    landmarks = Landmarks(
        start=_START,
        version=_VERSION,
        ranks=r"MPI initialized with (\d{1,9}) MPI",
        threads=r"OMP initialized with (\d{1,9}) OMP",
        gpus=r"initialized with (\d{1,9}) (?:device|GPU)",
        warpx=r"WarpX \((\d\S{0,80})\)",
        synchronised=r"device_synchronize(?:_around_region)?\s*=\s*(\w{1,5})(?=\s)",
        time_step=rf"Level (?:0: )?dt = ({REAL}) ;",
        abort=_ABORT,
        total=rf"{_TOTAL} \S{{1,24}} " + r"\s*\.\.\.\s*".join([_TIME] * 3) + FOLLOWED,
        times=_TIMES,
        memory=r"Memory Usage:(?s:.{1,2000}?)Name Nalloc (?P<nfree>Nfree )?AvgMem "
        r"(?:MaxMem\b|(?P<spread>min) AvgMem avg AvgMem max MaxMem min MaxMem avg MaxMem max)",
        begin=r"BEGIN REGION ([^\n]{1,200}?)(?:\s*\n|\s+-{3})",
        end=r"END REGION",
        unused=r"Unused ParmParse Variables:",
        gpu_memory=rf"GPU global memory \(MB\)(?: spread across MPI)?: {_SPACE}",
        arena=r"\[The ([\w\s]{0,30}?)\s*Arena\] (?:max )?space (?:\(MB\) )?(allocated|used)"
        rf"\s*(?:\(MB\))?(?: spread across MPI)?\s*: {_SPACE}",
    )

    def between(self, text: str) -> None:
        text = self.run.unread + text
        if step := last_match(_STEP, "Avg.", text):
            self.run.add("step_time", float(step[1]), "s")
        self.run.unread = text[-200:]

    def _unfinished(self) -> _Run:
        return self.next_run() if self.run.finalized else self.run

    def on_start(self, match: re.Match[str]) -> None:
        run = self.next_run() if self.run.started or self.run.values else self.run
        run.started = True

    def on_version(self, match: re.Match[str]) -> None:
        run = self._unfinished()
        run.parsed.labels["amrex"] = match[1]
        run.finalized = match[2] == "finalized"
        if not run.finalized:
            run.started = True
            run.parsed.labels.setdefault("ranks", "1")  # A build without MPI says nothing of ranks.

    def on_ranks(self, match: re.Match[str]) -> None:
        self._unfinished().parsed.labels["ranks"] = match[1]

    def on_threads(self, match: re.Match[str]) -> None:
        self.run.parsed.labels["threads"] = match[1]

    def on_gpus(self, match: re.Match[str]) -> None:
        if (backend := _word_before(match).lower()) in ("cuda", "hip", "sycl"):
            self.run.parsed.labels |= {"gpus": match[1], "backend": backend}

    def on_warpx(self, match: re.Match[str]) -> None:
        self.run.parsed.labels |= {"app": "warpx", "version": match[1]}

    def on_synchronised(self, match: re.Match[str]) -> None:
        """The tables do not show the setting, but a log may echo its inputs or its command."""
        self._unfinished().parsed.labels["sync_timers"] = str(match[1].lower() in _TRUE).lower()

    def on_time_step(self, match: re.Match[str]) -> None:
        self.run.parsed.labels["dt_s"] = match[1]

    def on_abort(self, match: re.Match[str]) -> None:
        why = squeezed(match[2]).partition("amrex::")[0].strip()
        self.run.parsed.failure = self.run.parsed.failure or f"rank {match[1]} aborted: {why}"

    def on_total(self, match: re.Match[str]) -> None:
        run = self._unfinished()
        for which, time_s in zip(SPREAD, match.groups(), strict=True):
            run.add(f"total_time_{which}", float(time_s), "s")

    def on_times(self, match: re.Match[str]) -> None:
        kind = "exclusive" if match[1] == "Excl" else "inclusive"
        self.run.has_inclusive = False
        self.collect(lambda body: self._close(body, _read_times(self.run, kind, body)))

    def on_memory(self, match: re.Match[str]) -> None:
        arena = _word_before(match)
        self.collect(lambda body: self._close(body, _read_memory(self.run, match, arena, body)))

    def _close(self, table: str, last_row_end: int) -> None:
        rules = len(_RULE.findall(table, last_row_end)) if last_row_end else 0
        if self.run.rules_after_first_table is None:
            self.run.rules_after_first_table = rules
        # The manual's sample has no closing rules. Any other rule opens a table that is cut off.
        is_bare = self.run.rules_after_first_table == 1 and not rules and last_row_end > 0
        rest = table[last_row_end:].rstrip()  # One last line may be part of a row.
        self.run.last_table_closed = rules == 1 or (is_bare and (not rest or "\n" in rest.lstrip()))

    def on_begin(self, match: re.Match[str]) -> None:
        self.run.region = squeezed(match[1])

    def on_end(self, match: re.Match[str]) -> None:
        self.run.region = ""

    def on_unused(self, match: re.Match[str]) -> None:
        def read(body: str) -> None:
            self.run.parsed.labels["unused_inputs"] = " ".join(dict.fromkeys(_UNUSED.findall(body)))

        self.run.last_table_closed = False
        self.collect(read)

    def on_gpu_memory(self, match: re.Match[str]) -> None:
        if (word := _word_before(match)) in ("Total", "Free"):  # Its MB are MiB.
            self.run.add(f"gpu_memory_{word.lower()}", _largest(match[1]), "MiB")

    def on_arena(self, match: re.Match[str]) -> None:
        self.run.last_table_closed = False
        self.run.add(f"arena_{match[2]}", _largest(match[3]), "MiB", squeezed(match[1]) or "Main")

    def conclude(self, run: _Run) -> None:
        if run.get("gpu_memory_total"):
            run.parsed.labels.setdefault("backend", "gpu")
        # An excerpt without the banner need not have the last line either.
        has_tables = run.has_inclusive and run.last_table_closed and not run.region
        if not run.finalized and (run.started or not has_tables):
            run.parsed.gaps.append("the log stops before AMReX has finished")


def _word_before(match: re.Match[str]) -> str:
    return "".join(text_before(match).split()[-1:])


def _largest(text: str) -> float:
    return max(map(float, re.findall(r"\d+", text)), default=0)


def _row_name(before: str) -> str:
    """What stands between the last row or rule and a row's numbers, on the row's own line."""
    line = before[-2000:].rstrip().rpartition("\n")[2]
    return squeezed(_RULE.split(line)[-1] if "-----" in line else line)


def _read_times(run: _Run, kind: str, body: str) -> int:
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


def _read_memory(run: _Run, header: re.Match[str], arena: str, body: str) -> int:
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


FORMAT = Format(
    "tinyprofiler",
    TinyProfiler,
    Landmarks(start=rf"{_START} \(", version=_VERSION, abort=_ABORT, total=_TOTAL, times=_TIMES),
    Reading(
        "An AMReX code, with TinyProfiler",
        ("tinyprofiler",),
        (
            MetricRule("step_time", "s", "lower", title="Time per step"),
            MetricRule("total_time_max", "s", "lower", title="Total time"),
        ),
        ("step_time", "total_time_max"),
    ),
    app="amrex",
    axes=("sync_timers",),
    build=("version", "amrex"),
    needs=("ranks",),
)
