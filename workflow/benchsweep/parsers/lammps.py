"""LAMMPS's log and screen output. Each `run` or `minimize` block is a run of its own."""

import re
from dataclasses import dataclass
from functools import cache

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
    phrase,
    squeezed,
)

_BANNER = r"LAMMPS \((\d\d? [A-Z][a-z]{2,8} (\d{4})[^()\n]{0,100})\)"
_LOOP = (
    rf"Loop time of (?P<time>{REAL}) on (?P<procs>{WHOLE}) procs "
    rf"(?:\((?P<ranks>{WHOLE}) MPI x (?P<threads>{WHOLE}) OpenMP\) )?"
    rf"for (?P<steps>{WHOLE}) steps with (?P<atoms>{WHOLE}) atoms"
)
_MEMORY = rf"Per MPI rank memory allocation \S+ = ({REAL}) \| ({REAL}) \| ({REAL}) Mbytes"

_SECTIONS = "Pair|Bond|Kspace|Neigh|Comm|Output|Modify|Sync"
_ROW = phrase(rf"({_SECTIONS})\s*+\|\s*+({REAL})\s*+\|\s*+({REAL})\s*+\|\s*+({REAL})\s*+\|")
_OTHER = phrase(rf"Other\s*+\|\s*+\|\s*+({REAL})\s*+\|")
_OLD_ROW = phrase(rf"(Pair|Bond|Kspce|Neigh|Comm|Outpt|Other) time \(%\) = ({REAL}) \(")
_OLD_NAMES = {"Kspce": "Kspace", "Outpt": "Output"}
_SIMULATED = phrase(rf"Performance: ({REAL}) (ns|tau)/day")
_CPU_USE = phrase(rf"% CPU use with ({WHOLE}) MPI tasks x ({WHOLE}|no) OpenMP")
_PERCENT = re.compile(r"\s(\d+\.\d+)$")
_LOCAL = phrase(rf"Nlocal: ({REAL}) ave ({REAL}) max ({REAL}) min")
_COUNTS = [
    ("neighbours_per_atom", phrase(rf"Ave neighs/atom = ({REAL}){FOLLOWED}")),
    ("neighbour_builds", phrase(rf"Neighbor list builds = ({WHOLE}){FOLLOWED}")),
    ("dangerous_builds", phrase(rf"Dangerous builds = (0|{WHOLE}{FOLLOWED})")),
]
_LAST_WORDS = phrase(r"Dangerous builds (?:= \d|not checked)")
_FIRST_YEAR_OF_WALL_TIME = 2016
_UNENDED = "the log has no loop time for its last run, which was killed, cut off or never begun"


@cache
def _last_row(columns: int) -> re.Pattern[str]:
    return re.compile(rf"(?s:.*)\n[ \t]*+({WHOLE})(?:[ \t]++-?{REAL}){{{columns - 1}}}[ \t]*\n")


@dataclass
class _Block(Draft):
    has_begun: bool = False
    has_looped: bool = False
    is_whole: bool = False
    thermo: str = ""  # the end of its thermodynamic table so far
    columns: int = 0
    last_step: int | None = None


class Lammps(Scanner[_Block]):
    draft = _Block
    landmarks = Landmarks(
        banner=_BANNER,
        threads=rf"using ({WHOLE}) OpenMP thread\(s\) per MPI",
        kokkos=r"KOKKOS mode (?:with Kokkos version \S+ )?is enabled",
        gpus=rf"will use up to ({WHOLE}) GPU\(s\) per node",
        gpu_package=r"Using (?:GPGPU )?acceleration for \S{1,80}:",
        device=r"Device 0: ([^,\n]{1,100}), \d{1,6} (?:CUs|cores)",
        intel=r"Using (?:INTEL|Intel) Package",
        created=rf"Created ({WHOLE}) atoms",
        memory=_MEMORY,
        old_memory=rf"Memory usage per processor = ({REAL}) Mbytes",
        loop=_LOOP,
        # Its own errors end with a place in its source, unlike those of a loader or a launcher.
        error=r"ERROR(?: on proc \d+)?: ((?:(?!ERROR|WARNING).){1,400}?"
        r"(?:\nFor more information see \S+\s)?\([^\s()]{1,200}\.(?:cpp|cu|hpp|h):\d+\))",
        wall=r"Total wall time: (\d{1,6}):(\d\d):(\d\d)",
    )

    def __init__(self) -> None:
        super().__init__()
        self._execution: dict[str, str] = {}  # the labels that its blocks share
        self._blocks = 0
        self._owes_wall_time = False
        self._has_exited = False

    def _end_execution(self) -> None:
        if self._owes_wall_time and not self.run.parsed.failure:
            self.run.lacks(
                "the log stops before LAMMPS has finished" if self.run.has_looped else _UNENDED
            )
        self.next_run()
        self._execution, self._blocks = {}, 0
        self._owes_wall_time = self._has_exited = False

    def end_log(self) -> None:
        self._end_execution()

    def _open_block(self) -> _Block:
        if self._has_exited:
            self._end_execution()
        elif self.run.has_looped:
            self.run.is_whole = True  # `run N post no` prints nothing after its loop time.
            self.next_run()
        return self.run

    def on_banner(self, match: re.Match[str]) -> None:
        if self.run.has_begun or self._has_exited or self._execution:
            self._end_execution()
        self._execution["version"] = squeezed(match[1])
        self._owes_wall_time = int(match[2]) >= _FIRST_YEAR_OF_WALL_TIME

    def on_threads(self, match: re.Match[str]) -> None:
        self._execution["threads"] = match[1]

    def on_kokkos(self, match: re.Match[str]) -> None:
        self._execution["accelerator"] = "kokkos"

    def on_gpus(self, match: re.Match[str]) -> None:
        if int(match[1]):
            self._execution |= {"backend": "gpu", "most_gpus_per_node": match[1]}

    def on_gpu_package(self, match: re.Match[str]) -> None:
        self._execution |= {"accelerator": "gpu", "backend": "gpu"}

    def on_device(self, match: re.Match[str]) -> None:
        if self._execution.get("accelerator") == "gpu":
            self._execution["device"] = squeezed(match[1])

    def on_intel(self, match: re.Match[str]) -> None:
        self._execution["accelerator"] = "intel"

    def on_created(self, match: re.Match[str]) -> None:
        if not (run := self.run).has_begun:
            run.add("atoms_created", (run.get("atoms_created") or 0) + int(match[1]), "")

    def on_memory(self, match: re.Match[str]) -> None:
        run = self._open_block()
        run.has_begun = True
        for which, size in zip(SPREAD, match.groups(), strict=True):
            run.add(f"memory_{which}", float(size), "MiB")  # Its Mbytes are 2^20 bytes.

    def on_old_memory(self, match: re.Match[str]) -> None:
        run = self._open_block()
        run.has_begun = True
        run.add("memory_first_rank", float(match[1]), "MiB")

    def between(self, text: str) -> None:
        """Follow the thermodynamic table, to tell how far a killed run came."""
        run = self.run
        if not run.has_begun or run.has_looped:
            return
        text = run.thermo + text
        if not run.columns and (header := re.search(r"Step[ \t][^\n]{1,2000}\n", text[:4096])):
            run.columns = len(header[0].split())
        if len(text) > 1 << 16:
            self._note_step(run, text)
            text = text[-4096:]
        run.thermo = text

    @staticmethod
    def _note_step(run: _Block, text: str) -> None:
        if run.columns and (row := _last_row(run.columns).match(text)):
            run.last_step = int(row[1])

    def on_loop(self, match: re.Match[str]) -> None:
        run = self._open_block()
        run.has_begun = run.has_looped = True
        run.values.pop(("atoms_created", ""), None)
        time_s, steps, atoms = float(match["time"]), int(match["steps"]), int(match["atoms"])
        run.parsed.labels |= {name: text for name, text in match.groupdict().items() if text}
        del run.parsed.labels["time"]
        if steps and time_s:  # The printed rates have as little as one digit.
            run.add("atom_steps", atoms * steps / time_s / 1e6, "Matom-step/s")
            run.add("step_rate", steps / time_s, "step/s")
        run.add("loop_time", time_s, "s")
        run.add("atoms", atoms, "")
        self.collect(lambda body: _read_summary(run, body))

    def on_error(self, match: re.Match[str]) -> None:
        if not self.run.parsed.failure:  # Every rank may say it.
            self._open_block().parsed.failure = squeezed(match[1])
            self._has_exited = True

    def on_wall(self, match: re.Match[str]) -> None:
        hours, minutes, seconds = map(int, match.groups())
        self.run.add("wall_time", 3600 * hours + 60 * minutes + seconds, "s")
        self.run.is_whole = self._has_exited = True
        self._owes_wall_time = False

    def conclude(self, run: _Block) -> None:
        self._blocks += 1
        labels = run.parsed.labels = self._execution | run.parsed.labels
        labels["block"] = str(self._blocks)
        if "procs" in labels and int(labels.setdefault("threads", "1")):
            labels.setdefault("ranks", str(int(labels["procs"]) // int(labels["threads"])))
        if not run.has_looped:
            self._note_step(run, run.thermo)
            if run.last_step is not None:
                run.add("last_step", run.last_step, "")
            run.lacks(_UNENDED)
        elif not run.is_whole:
            run.lacks("the log stops within the summary of a run")


def _read_summary(run: _Block, body: str) -> None:
    if simulated := _SIMULATED.search(body):
        run.add(f"{simulated[2]}_per_day", float(simulated[1]), f"{simulated[2]}/day")
    if use := _CPU_USE.search(body):
        run.parsed.labels |= {"ranks": use[1], "threads": use[2].replace("no", "1")}
        if percent := _PERCENT.search(body, max(0, use.start() - 12), use.start()):
            run.add("cpu_use", float(percent[1]), "%")
    local = _LOCAL.search(body)
    # The table of threads that may follow has the same rows.
    table = body[: local.start() if local else None].partition("Thread tim")[0]
    for name, least, mean, most in (rows := _ROW.findall(table)):
        run.add("region_exclusive_min", float(least), "s", name)
        run.add("region_exclusive_avg", float(mean), "s", name)
        run.add("region_exclusive_max", float(most), "s", name)
    if other := _OTHER.search(table):
        run.add("region_exclusive_avg", float(other[1]), "s", "Other")
    for name, mean in () if rows else _OLD_ROW.findall(table):
        run.add("region_exclusive_avg", float(mean), "s", _OLD_NAMES.get(name, name))
    if local:
        for which, atoms in zip(("avg", "max", "min"), local.groups(), strict=True):
            run.add(f"local_atoms_{which}", float(atoms), "")
    for metric, pattern in _COUNTS:
        if count := pattern.search(body):
            run.add(metric, float(count[1]), "")
    run.is_whole = bool(_LAST_WORDS.search(body))


FORMAT = Format(
    "lammps",
    Lammps,
    Landmarks(banner=_BANNER, loop=_LOOP, memory=_MEMORY),
    Reading(
        "LAMMPS",
        ("lammps",),
        (
            MetricRule("atom_steps", "Matom-step/s", "higher", title="Speed"),
            MetricRule("step_rate", "step/s", "higher", title="Steps a second"),
            MetricRule("ns_per_day", "ns/day", "higher", title="Simulated time"),
            MetricRule("tau_per_day", "tau/day", "higher", title="Simulated time"),
            MetricRule("loop_time", "s", "lower", title="Loop time"),
            MetricRule("wall_time", "s", "lower", title="Wall time"),
            MetricRule("memory_max", "MiB", "lower", title="Memory of a rank"),
            MetricRule("neighbours_per_atom", title="Neighbours per atom"),
        ),
        ("atom_steps",),
    ),
    app="lammps",
    axes=("atoms", "steps", "block", "accelerator", "device"),
    build=("version",),
    needs=("atoms",),
)
