"""Questions and orders to SLURM. Each raises ProgramError if SLURM cannot be reached."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from benchsweep.common.ranges import expand_hosts
from benchsweep.execution.programs import ProgramError, ask

_ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"),
    *("OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
}
_NO_VALUE = 2**63  # SLURM marks an unknown count by one of the largest that it can hold.
_USABLE = re.compile(r"(idle|allocated|mixed|completing|planned|reserved)[~#%!@^+-]?")


@dataclass(frozen=True)
class Job:
    id: str
    state: str
    elapsed_s: float = 0
    comment: str = ""
    reason: str = ""
    hosts: tuple[str, ...] = ()
    left_s: float | None = None
    folder: str = ""

    @property
    def has_ended(self) -> bool:
        return self.state in _ENDED


@dataclass(frozen=True)
class ClusterNode:
    """A node as one partition lists it."""

    host: str
    partition: str
    is_default: bool
    state: str
    time_limit_s: float | None
    cores: int
    memory_mb: int
    gres: str
    features: str
    reason: str

    @property
    def is_usable(self) -> bool:
        return bool(_USABLE.fullmatch(self.state))


def parse_time(text: str) -> float | None:
    """[days-][hours:]minutes:seconds. Words such as UNLIMITED give None."""
    match = re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)", text.strip())
    if not match:
        return None
    days, hours, minutes, seconds = map(int, match.groups("0"))
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def table(command: list[str], columns: int, separator: str = "|") -> list[list[str]]:
    # Users set variables such as SQUEUE_PARTITION to filter what they see.
    filters = ("SQUEUE_", "SINFO_", "SACCT_", "SCANCEL_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(filters)}
    rows = (line.split(separator, columns - 1) for line in ask(command, env).splitlines())
    return [row for row in rows if len(row) == columns]


def queue(job_id: str | None = None) -> list[Job]:
    """This user's jobs, or one of them, as long as the controller remembers them."""
    selection = f"--jobs={job_id}" if job_id else f"--user={os.getuid()}"
    command = ["squeue", "--noheader", "--all", "--states=all", selection]
    fields = "\t".join(["%i", "%T", "%M", "%L", "%N", "%r", "%Z", "%k"])
    rows = table([*command, f"--format={fields}"], 8, "\t")
    return [
        Job(id, state, parse_time(used) or 0, comment, why, _hosts(nodes), parse_time(left), folder)
        for id, state, used, left, nodes, why, folder, comment in rows
    ]


def _hosts(text: str) -> tuple[str, ...]:
    try:
        return tuple(expand_hosts(text))
    except ValueError:  # "(null)" or "n/a" for a job without nodes
        return ()


def _accounting(job_id: str) -> list[list[str]]:
    """Id, state, seconds, joules and name of a job and its steps. Not every site keeps them."""
    try:
        command = ["sacct", "--noheader", "--parsable2", f"--jobs={job_id}"]
        return table([*command, "--format=JobID,State,ElapsedRaw,ConsumedEnergyRaw,JobName"], 5)
    except ProgramError:
        return []


def accounted_job(job_id: str) -> Job | None:
    for id, state, elapsed_s, _, _ in _accounting(job_id):
        if id == job_id:
            return Job(id, state.partition(" ")[0], float(elapsed_s or 0))  # "CANCELLED by 0"
    return None


def step_state(job_id: str, name: str) -> str | None:
    states = [state for _, state, _, _, step in _accounting(job_id) if step == name]
    return states[-1].partition(" ")[0] if states else None


def gathers_energy() -> bool:
    try:
        settings = {
            key.strip(): value for key, value in table(["scontrol", "show", "config"], 2, "=")
        }
    except ProgramError:
        return False
    plugins = (settings.get(key, "") for key in ("AcctGatherEnergyType", "AccountingStorageType"))
    return all(each.strip().rpartition("/")[2] not in ("", "none", "(null)") for each in plugins)


def step_joules(job_id: str, name: str) -> float | None:
    """Of all the step's nodes. None until accounting has its end; 0 if it has no figure."""
    steps = [(state, joules) for _, state, _, joules, step in _accounting(job_id) if step == name]
    if not steps or steps[-1][0].partition(" ")[0] not in _ENDED:
        return None
    joules = int(steps[-1][1]) if steps[-1][1].isdecimal() else 0
    return joules if joules < _NO_VALUE else 0


def cancel(job_ids: Iterable[str], *, only_pending: bool = False) -> None:
    if ids := list(job_ids):
        table(["scancel", "--quiet", *(["--state=PENDING"] if only_pending else []), *ids], 1)


def cluster_nodes() -> list[ClusterNode]:
    fields = "\t".join(["%N", "%P", "%T", "%l", "%X", "%Y", "%m", "%G", "%f", "%E"])
    rows = table(["sinfo", "--noheader", "--all", "--Node", f"--format={fields}"], 10, "\t")
    return [
        ClusterNode(
            host=host,
            partition=partition.removesuffix("*"),
            is_default=partition.endswith("*"),
            state=state,
            time_limit_s=parse_time(limit),
            cores=int(sockets) * int(cores),
            memory_mb=int(memory),
            gres=gres.removeprefix("(null)"),
            features=features.removeprefix("(null)"),
            reason=reason.removeprefix("none"),
        )
        for host, partition, state, limit, sockets, cores, memory, gres, features, reason in rows
    ]
