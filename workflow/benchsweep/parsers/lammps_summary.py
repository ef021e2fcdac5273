"""What LAMMPS prints after a block's loop time: rates, the timing breakdown and neighbours."""

import re

from benchsweep.parsers.scanner import FOLLOWED, REAL, WHOLE, Draft, phrase

RATES = (
    rf"Performance: (?P<simulated>{REAL}) (?P<unit>ns|tau)/day,(?: \S+ hours/ns,)?"
    rf" (?P<steps>{REAL}) timesteps/s(?:, (?P<atom_steps>{REAL}) (?P<prefix>[kMG]?)atom-step/s)?"
)
_MILLIONS = {"": 1e-6, "k": 1e-3, "M": 1, "G": 1e3}

_CELL = rf"\s*+({REAL})\s*+\|"
_ROW = phrase(rf"(Pair|Bond|Kspace|Neigh|Comm|Output|Modify|Sync)\s*+\|{_CELL * 3}")
_OTHER = phrase(rf"Other\s*+\|\s*+\|{_CELL}")
_OLD_ROW = phrase(rf"(Pair|Bond|Kspce|Neigh|Comm|Outpt|Other) time \(%\) = ({REAL}) \(")
_OLD_NAMES = {"Kspce": "Kspace", "Outpt": "Output"}
_CPU_USE = phrase(rf"% CPU use with ({WHOLE}) MPI tasks x ({WHOLE}|no) OpenMP")
_PERCENT = re.compile(r"\s(\d+\.\d+)$")
_LOCAL = phrase(rf"Nlocal: ({REAL}) ave ({REAL}) max ({REAL}) min")
_COUNTS = [
    ("neighbours_per_atom", phrase(rf"Ave neighs/atom = ({REAL}){FOLLOWED}")),
    ("neighbour_builds", phrase(rf"Neighbor list builds = ({WHOLE}){FOLLOWED}")),
    ("dangerous_builds", phrase(rf"Dangerous builds = (0|{WHOLE}{FOLLOWED})")),
]
_LAST_WORDS = phrase(r"Dangerous builds (?:= \d|not checked)")


def read_rates(run: Draft, rates: re.Match[str], *, has_loop_time: bool) -> None:
    """The printed speeds have as little as one digit, so they count only for want of better."""
    run.add(f"{rates['unit']}_per_day", float(rates["simulated"]), f"{rates['unit']}/day")
    if not has_loop_time:
        run.add("step_rate", float(rates["steps"]), "step/s")
        if speed := rates["atom_steps"]:
            run.add("atom_steps", float(speed) * _MILLIONS[rates["prefix"]], "Matom-step/s")


def _read_breakdown(run: Draft, table: str) -> None:
    for name, least, mean, most in (rows := _ROW.findall(table)):
        run.add("region_exclusive_min", float(least), "s", name)
        run.add("region_exclusive_avg", float(mean), "s", name)
        run.add("region_exclusive_max", float(most), "s", name)
    if other := _OTHER.search(table):
        run.add("region_exclusive_avg", float(other[1]), "s", "Other")
    for name, mean in () if rows else _OLD_ROW.findall(table):
        run.add("region_exclusive_avg", float(mean), "s", _OLD_NAMES.get(name, name))


def read_summary(run: Draft, body: str) -> bool:
    """Returns whether it is whole."""
    if use := _CPU_USE.search(body):
        run.parsed.labels |= {"ranks": use[1], "threads": use[2].replace("no", "1")}
        if percent := _PERCENT.search(body, max(0, use.start() - 12), use.start()):
            run.add("cpu_use", float(percent[1]), "%")
    if "Minimization" in body:
        run.parsed.labels["kind"] = "minimize"
    local = _LOCAL.search(body)
    end = local.start() if local else 0
    # The table of threads that may follow has the same rows.
    _read_breakdown(run, body[: end or None].partition("Thread tim")[0])
    if local:
        for which, atoms in zip(("avg", "max", "min"), local.groups(), strict=True):
            run.add(f"local_atoms_{which}", float(atoms), "")
    for metric, pattern in _COUNTS:
        if count := pattern.search(body, end):
            run.add(metric, float(count[1]), "")
    return bool(_LAST_WORDS.search(body, end))
