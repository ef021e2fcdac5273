"""Draft a site file from what sinfo and sacctmgr say."""

import getpass
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchsweep.execution import slurm
from benchsweep.execution.programs import ProgramError


@dataclass(frozen=True)
class Association:
    account: str
    qos: tuple[str, ...]
    default_qos: str
    max_submit: int | None


def _association() -> tuple[Association | None, list[str]]:
    """That of the user's default account, and the names of the other accounts."""
    user, show = getpass.getuser(), ["sacctmgr", "--noheader", "--parsable2", "show"]
    try:
        fields = "format=Account,QOS,DefaultQOS,MaxSubmit"
        rows = slurm.table([*show, "assoc", f"user={user}", fields], 4)
        default = slurm.table([*show, "user", user, "format=DefaultAccount"], 1)
        limits = slurm.table([*show, "qos", "format=Name,MaxSubmitPU"], 2)
    except ProgramError:  # A cluster without accounting
        return None, []
    if not rows:
        return None, []
    account, qos, default_qos, own_limit = next((r for r in rows if [r[0]] in default), rows[0])
    names = tuple(qos.split(","))
    default_qos = default_qos or ("normal" if "normal" in names else names[0])
    caps = [own_limit, *(limit for name, limit in limits if name == default_qos)]
    most = min((int(cap) for cap in caps if cap.isdigit() and int(cap)), default=None)
    return Association(account, names, default_qos, most), sorted({r[0] for r in rows} - {account})


def _gpus(node: slurm.ClusterNode) -> int:
    return sum(map(int, re.findall(r"\bgpu(?::[^:,(]+)?:(\d+)(?=[,(]|$)", node.gres)))


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z][\w.-]*", text) else json.dumps(text)


def _partition_lines(name: str, nodes: Sequence[slurm.ClusterNode]) -> Iterator[str]:
    """Where the nodes differ, the figures are those that all can meet."""
    yield f"  {_quoted(name)}: # {len(nodes)} nodes"
    if len({(node.cores, node.memory_mb, _gpus(node)) for node in nodes}) > 1:
        features = sorted({each for node in nodes for each in node.features.split(",") if each})
        yield f"    # The nodes differ. Features for a constraint: {', '.join(features) or 'none'}"
    yield f"    cores_per_node: {min(node.cores for node in nodes)}"
    memory_mb = int(0.95 * min(node.memory_mb for node in nodes))
    yield f"    memory: {memory_mb}M # 95% of what SLURM lists"
    if gpus := min(map(_gpus, nodes)):
        yield f"    gpus_per_node: {gpus}"
        yield "    # gpu_memory: 79G # SLURM does not know it; `size: {memory: 90%}` needs it."
    if limit_s := nodes[0].time_limit_s:
        yield f"    time_limit: {int(limit_s // 60)}m"


def draft_site() -> str:
    partitions = defaultdict(list)
    for node in sorted(slurm.cluster_nodes(), key=lambda node: not node.is_default):
        partitions[node.partition].append(node)
    lines = [
        "# Drafted by `benchsweep site detect`. Check it, and add your modules.",
        "scheduler: slurm",
    ]
    association, others = _association()
    if association:
        also = f" # You also have: {', '.join(others)}" if others else ""
        lines.append(f"account: {_quoted(association.account)}{also}")
        lines.append(f"# qos: {association.default_qos} # You have: {', '.join(association.qos)}")
        if association.max_submit:
            lines.append(f"max_queued_jobs: {association.max_submit}")
    lines.append("partitions:")
    for name, nodes in partitions.items():
        lines += _partition_lines(name, nodes)
    lines += ["toolchains:", "  default:", "    # modules: [gcc, openmpi]", "    cxx: mpicxx"]
    lines += ["    flags: -O3 -march=native", "    launcher: srun"]
    return "\n".join(lines) + "\n"
