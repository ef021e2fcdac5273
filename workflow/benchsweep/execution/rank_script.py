"""The script that every rank runs: it pins itself, says where it is, and starts the app."""

import shlex

from benchsweep.campaign.cases import Shape
from benchsweep.common.ranges import compress_cpus
from benchsweep.common.topology import Topology

# A rank that its launcher has left free to run on all of the job's CPUs takes its own share.
# The shell's own commands do the rest, since thousands of ranks may start at once.
_SCRIPT = """\
_cpus() {{
    while read -r _key _value; do
        [ "$_key" = Cpus_allowed_list: ] && _mine=$_value
    done </proc/$$/status
}}
_cpus
_shares=({shares})
_local=${{OMPI_COMM_WORLD_LOCAL_RANK:-${{MPI_LOCALRANKID:-${{SLURM_LOCALID:-0}}}}}}
if [ "$_mine" = {everything} ] && [ "${{_shares[_local]:-$_mine}}" != "$_mine" ]; then
    taskset -pc "${{_shares[_local]}}" $$ >/dev/null
    _cpus
fi
read -r _host </proc/sys/kernel/hostname
echo '{{"benchsweep": "launch", "host": "'"$_host"'", "cpus": "'"$_mine"'"}}' >&2
_rank=${{OMPI_COMM_WORLD_RANK:-${{PMIX_RANK:-$PMI_RANK}}}}
export BENCHSWEEP_RANK=${{_rank:-${{SLURM_PROCID:-0}}}} {variables}
set -eo pipefail
{command}
"""


def thread_variables(shape: Shape, *, pinned: bool) -> dict[str, str]:
    variables = {"OMP_NUM_THREADS": str(shape.threads), "OMP_PROC_BIND": "false"}
    if pinned:
        variables["OMP_PROC_BIND"] = "spread" if shape.bind == "spread" else "close"
        variables["OMP_PLACES"] = "cores" if shape.threads_per_core == 1 else "threads"
    return variables


def cpu_shares(shape: Shape, topology: Topology) -> list[str]:
    """The CPUs of each rank of a node. With too few cores they overlap, and the check says so."""
    cores, width = topology.cores, shape.cores_per_rank
    return [
        compress_cpus(
            cpu
            for i in range(rank * width, (rank + 1) * width)
            for cpu in cores[i % len(cores)][: shape.threads_per_core]
        )
        for rank in range(shape.ranks_per_node)
    ]


def rank_script(
    command: str, shares: list[str], topology: Topology, variables: dict[str, str]
) -> str:
    return _SCRIPT.format(
        shares=" ".join(shares),
        everything=compress_cpus(cpu for core in topology.cores for cpu in core),
        variables=" ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items()),
        command=command,
    )
