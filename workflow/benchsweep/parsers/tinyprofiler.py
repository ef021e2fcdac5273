"""The output of AMReX codes such as WarpX: their banner, TinyProfiler's tables, and aborts.

A pasted log may have lost its columns and even its line ends. So the text is cut at landmarks, rows
are read from their numbers leftwards, and a number counts only once something follows it.
"""

import re
from dataclasses import dataclass, field

from benchsweep.parsers.parsed import Parsed, Value, undecorated

_REAL = r"\d+(?:\.\d*)?(?:[eE][-+]?\d{1,2})?"
_SIZE = r"(\d+) +(B|KiB|MiB|GiB|TiB)\b"
_MIB = {"B": 2**-20, "KiB": 2**-10, "MiB": 1, "GiB": 2**10, "TiB": 2**20}
_SPREAD = ("min", "avg", "max")

# Each starts with a plain word, which lets the search skip quickly over all else.
_LANDMARKS = {
    "start": r"Initializing\s+AMReX",
    "version": r"AMReX\s+\((?P<amrex>\S{0,80})\)\s+(?P<stage>initialized|finalized)",
    "ranks": r"MPI\s+initialized\s+with\s+(?P<processes>\d{1,9})\s+MPI",
    "threads": r"OMP\s+initialized\s+with\s+(?P<omp>\d{1,9})\s+OMP",
    "gpus": r"CUDA\s+initialized\s+with\s+(?P<devices>\d{1,9})\s+(?:device|GPU)",
    "step": rf"Avg\.\s+per\s+step\s+=\s+(?P<seconds>{_REAL})\s+s\b",
    "abort": r"amrex::(?:Abort|Error)::(?P<rank>\d{1,9})::\s*(?P<why>[^\n]{0,200})",
    "total": r"TinyProfiler\s+total\s+time\s+across\s+processes\s+\S{1,24}\s+"
    + r"\s*\.\.\.\s*".join(rf"(?P<{name}>\d+(?:\.\d+)?(?:[eE][-+]?\d{{1,2}})?)" for name in _SPREAD)
    + r"(?=\s)",
    "times": r"Name\s+NCalls\s+(?P<kind>Excl|Incl)\.\s+Min\s+\S+\s+Avg\s+\S+\s+Max\s+Max\s+%",
    "memory": r"Memory\s+Usage:[\s-]+Name\s+Nalloc\s+(?P<nfree>Nfree\s+)?AvgMem\s+"
    r"(?:MaxMem\b|(?P<spread>min)\s+AvgMem\s+avg\s+AvgMem\s+max"
    r"\s+MaxMem\s+min\s+MaxMem\s+avg\s+MaxMem\s+max)",
    "begin": r"BEGIN\s+REGION\s+(?P<region>[^\n]{1,200}?)\s+-{3}",
    "end": r"END\s+REGION",
    "unused": r"Unused\s+ParmParse\s+Variables:",
    "gpu_memory": r"GPU\s+global\s+memory\s+\(MB\)(?:\s+spread\s+across\s+MPI)?:\s+"
    r"(?P<mib>\[[\d. ]+\]|\d+(?=\s))",
    "arena": r"\[The\s+(?P<pool>[\w ]{0,30}?)\s*Arena\]\s+(?:max\s+)?space\s+"
    r"(?:\(MB\)\s+)?(?P<use>allocated|used)\s*(?:\(MB\))?"
    r"(?:\s+spread\s+across\s+MPI)?\s*:\s+(?P<space>\[[\d. ]+\]|\d+(?=\s))",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _LANDMARKS.items()}
_TIME_ROW = re.compile(rf"(?<!\S)(\d+)\s+({_REAL})\s+({_REAL})\s+({_REAL})\s+{_REAL}%")
_UNUSED = re.compile(r"\[TOP\]::(\S{1,200}?)\(nvals")
_RULE = re.compile(r"-{5,}")
_LOOK_AHEAD = 4096  # No landmark is longer, so one that starts before this margin is whole.
_LONGEST_TABLE = 16 << 20


@dataclass
class _Run:
    parsed: Parsed = field(default_factory=Parsed)
    values: dict[tuple[str, str], Value] = field(default_factory=dict)
    region: str = ""
    started: bool = False
    finalized: bool = False
    has_inclusive: bool = False
    rules_after_first_table: int | None = None
    last_table_closed: bool = False

    def add(self, metric: str, scope: str, value: float, unit: str) -> None:
        self.values[metric, scope] = Value(metric, value, unit, scope)

    def result(self) -> Parsed:
        self.parsed.values = list(self.values.values())
        # An excerpt without the banner need not have the last line either. Nor do its tables
        # close with a rule, if it comes from the manual.
        closed = self.last_table_closed or self.rules_after_first_table == 1
        if not self.finalized and (self.started or not self.has_inclusive or not closed):
            self.parsed.gaps.append("the log stops before AMReX has finished")
        return self.parsed


def _row_name(before: str) -> str:
    """What stands between the last row or rule and a row's numbers, on the row's own line."""
    return " ".join(_RULE.split(before[-2000:].rstrip().rpartition("\n")[2])[-1].split())


class TinyProfiler:
    def __init__(self) -> None:
        self._runs = [_Run()]
        self._text = ""
        self._table: tuple[str, re.Match[str], str] | None = None  # kind, header, word before it

    def feed(self, text: str) -> None:
        self._text += undecorated(text)
        self._scan(len(self._text) - _LOOK_AHEAD)

    def runs(self) -> list[Parsed]:
        """Call once, after the last of the text."""
        self._scan(len(self._text))
        self._end_table(self._text)
        return [run.result() for run in self._runs]

    def finish(self) -> Parsed:
        return self.runs()[-1]

    def _scan(self, limit: int) -> None:
        text, done = self._text, 0
        found = [
            (m.start(), name, m) for name, each in _PATTERNS.items() for m in each.finditer(text)
        ]
        for start, name, match in sorted(found, key=lambda each: each[0]):
            if done <= start < limit:
                self._end_table(text[done:start])
                word = "".join(text[max(done, start - 80) : start].split()[-1:])
                self._take(name, match, word)
                done = match.end()
        kept = _LONGEST_TABLE if self._table else 2 * _LOOK_AHEAD
        if self._table and len(text) - done > kept:
            self._end_table(text[done:limit])
            kept = 2 * _LOOK_AHEAD
        self._text = text[max(done, len(text) - kept) :]

    def _take(self, name: str, match: re.Match[str], word: str) -> None:
        run = self._runs[-1]
        is_new = name == "start" or (run.finalized and name in ("total", "ranks", "version"))
        if is_new and (run.started or run.values):
            self._runs.append(run := _Run())
        if name in ("times", "memory", "unused"):
            self._table = name, match, word
        elif name in ("begin", "end"):
            run.region = match["region"] if name == "begin" else ""
        else:
            self._note(run, name, match)
            self._measure(run, name, match, word)

    @staticmethod
    def _note(run: _Run, name: str, match: re.Match[str]) -> None:
        labels = run.parsed.labels
        if name == "start" or (name == "version" and match["stage"] == "initialized"):
            run.started = True
            labels.setdefault("ranks", "1")  # A build without MPI says nothing of ranks.
        if name == "version":
            labels["amrex"] = match["amrex"]
            run.finalized = match["stage"] == "finalized"
        elif name in ("ranks", "threads", "gpus"):
            labels[name] = match[1]
        elif name == "abort" and run.parsed.failure is None:
            run.parsed.failure = f"rank {match['rank']} aborted: {' '.join(match['why'].split())}"

    @staticmethod
    def _measure(run: _Run, name: str, match: re.Match[str], word: str) -> None:
        if name == "step":
            run.add("step_time", "", float(match["seconds"]), "s")
        elif name == "total":
            for which in _SPREAD:
                run.add(f"total_time_{which}", "", float(match[which]), "s")
        elif name == "gpu_memory" and word in ("Total", "Free"):  # Its MB are MiB.
            run.add(f"gpu_memory_{word.lower()}", "", _largest(match["mib"]), "MiB")
        elif name == "arena":
            run.add(
                f"arena_{match['use']}", match["pool"] or "Main", _largest(match["space"]), "MiB"
            )

    def _end_table(self, body: str) -> None:
        if self._table is None:
            return
        (kind, header, word), self._table = self._table, None
        run = self._runs[-1]
        if kind == "unused":
            run.parsed.labels["unused_inputs"] = " ".join(dict.fromkeys(_UNUSED.findall(body)))
            return
        end = (
            _read_times(run, header, body)
            if kind == "times"
            else _read_memory(run, header, word, body)
        )
        rules = len(_RULE.findall(body, end)) if end else 0
        run.last_table_closed = rules > 0
        if run.rules_after_first_table is None:
            run.rules_after_first_table = rules


def _largest(text: str) -> float:
    return max(map(float, re.findall(r"\d+", text)), default=0)


def _read_times(run: _Run, header: re.Match[str], body: str) -> int:
    """Returns where its last row ends. A region's tables repeat the names, so they stand apart."""
    kind = "exclusive" if header["kind"] == "Excl" else "inclusive"
    prefix, inside = ("subregion", f"{run.region} / ") if run.region else ("region", "")
    end = 0
    for row in _TIME_ROW.finditer(body):
        name, end = _row_name(body[end : row.start()]), row.end()
        times = [float(each) for each in row.groups()[1:]]
        if not name or times[0] > times[2] or re.search(rf"\d\s+{_REAL}\s+\d|\d%", name):
            run.parsed.gaps[:] = [f"a row of the profile is damaged: {name} {row[0]}"[:200]]
            continue
        if kind == "exclusive" or name != "Other":  # The two tables merge different timers in it.
            run.add(f"{prefix}_calls", inside + name, int(row[1]), "calls")
        for which, time_s in zip(_SPREAD, times, strict=True):
            run.add(f"{prefix}_{kind}_{which}", inside + name, time_s, "s")
        run.has_inclusive |= kind == "inclusive"
    return end


def _read_memory(run: _Run, header: re.Match[str], arena: str, body: str) -> int:
    """`region_memory` is the high-water mark, and `region_mean_memory` the mean over time."""
    counts, cells = 2 if header["nfree"] else 1, 6 if header["spread"] else 2
    end = 0
    for row in re.finditer(r"(?<!\S)" + r"\s+".join([r"(\d+)"] * counts + [_SIZE] * cells), body):
        scope, end = f"{arena}: {_row_name(body[end : row.start()])}", row.end()
        parts = row.groups()[counts:]
        sizes = [
            int(number) * _MIB[unit] for number, unit in zip(parts[::2], parts[1::2], strict=True)
        ]
        run.add("region_allocations", scope, int(row[1]), "calls")
        for metric, part in (
            ("region_mean_memory", sizes[: cells // 2]),
            ("region_memory", sizes[cells // 2 :]),
        ):
            for which, size in zip(_SPREAD, part * (6 // cells), strict=True):
                run.add(f"{metric}_{which}", scope, size, "MiB")
    return end
