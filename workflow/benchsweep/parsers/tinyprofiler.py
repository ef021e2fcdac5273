"""The output of AMReX codes such as WarpX: their banner, TinyProfiler's tables, and aborts."""

import re
from dataclasses import dataclass

from benchsweep.campaign.cases import MetricRule, Reading
from benchsweep.parsers.scanner import (
    FOLLOWED,
    REAL,
    SPREAD,
    WHOLE,
    Format,
    Landmarks,
    Scanner,
    last_match,
    phrase,
    squeezed,
    text_before,
)
from benchsweep.parsers.tinyprofiler_rows import RULE, Tables, read_memory, read_times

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
_UNUSED = re.compile(r"\[TOP\]::(\S{1,200}?)\(nvals")
_SIGNAL = phrase("Segfault|Erroneous arithmetic operation")
_TRUE = ("1", "true", "t")


@dataclass
class _Run(Tables):
    unread: str = ""  # the end of the text so far, which may be the start of a figure
    signal: str = ""  # what it crashed with; an abort on another rank says more
    started: bool = False
    finalized: bool = False
    rules_after_first_table: int | None = None
    last_table_closed: bool = False


class TinyProfiler(Scanner[_Run]):
    draft = _Run
    landmarks = Landmarks(
        start=_START,
        version=_VERSION,
        ranks=r"MPI initialized with (\d{1,9}) MPI",
        threads=r"OMP initialized with (\d{1,9}) OMP",
        gpus=r"initialized with (?:1 GPU per MPI rank; )?(\d{1,9}) (?:device|GPU( per)?)",
        warpx=r"WarpX \((\d\S{0,80}|[0-9a-f]{7}\S{0,80}|Unknown)\)",
        synchronised=r"device_synchronize(?:_around_region)?\s*=\s*(\w{1,5})(?=\s)",
        time_step=rf"Level (?:0: )?dt = ({REAL}) ;",
        abort=_ABORT,
        assertion=r"(Assertion `[^\n]{1,600}?) !!!",
        backtrace=r"See Backtrace\.\d",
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

    def _starting(self) -> _Run:
        """Older versions open with their GPUs or ranks, and the run above may have died."""
        run = self.run
        has_died = "amrex" in run.parsed.labels and (run.values or run.parsed.failure or run.signal)
        return self.next_run() if has_died else self._unfinished()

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
        self._starting().parsed.labels["ranks"] = match[1]

    def on_threads(self, match: re.Match[str]) -> None:
        self.run.parsed.labels["threads"] = match[1]

    def on_gpus(self, match: re.Match[str]) -> None:
        if (backend := _word_before(match).lower()) in ("cuda", "hip", "sycl"):
            total = {} if match[2] else {"gpus": match[1]}
            self._starting().parsed.labels |= total | {"backend": backend}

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

    def on_assertion(self, match: re.Match[str]) -> None:
        self.run.parsed.failure = self.run.parsed.failure or squeezed(match[1])

    def on_backtrace(self, match: re.Match[str]) -> None:
        """A run that is killed writes one too, but has not failed."""
        if signal := _SIGNAL.search(text_before(match)):
            self.run.signal = squeezed(signal[0])

    def on_total(self, match: re.Match[str]) -> None:
        run = self._unfinished()
        for which, time_s in zip(SPREAD, match.groups(), strict=True):
            run.add(f"total_time_{which}", float(time_s), "s")

    def on_times(self, match: re.Match[str]) -> None:
        kind = "exclusive" if match[1] == "Excl" else "inclusive"
        self.run.has_inclusive = False
        self.collect(lambda body: self._close(body, read_times(self.run, kind, body)))

    def on_memory(self, match: re.Match[str]) -> None:
        arena = _word_before(match)
        self.collect(lambda body: self._close(body, read_memory(self.run, match, arena, body)))

    def _close(self, table: str, last_row_end: int) -> None:
        rules = len(RULE.findall(table, last_row_end)) if last_row_end else 0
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
        if run.signal and not run.parsed.failure:
            run.parsed.failure = f"{run.signal}; see its Backtrace files"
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
