"""The command that starts a run's ranks, with its counts and binding."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchsweep.campaign.cases import Shape, Tools
from benchsweep.common import template
from benchsweep.execution.compilers import MPICH, OPEN_MPI, Mpi, describe_launcher, find_program
from benchsweep.execution.programs import ProgramError


@dataclass(frozen=True)
class Placement:
    """Where one run goes."""

    name: str
    shape: Shape
    pinned: bool
    job_hosts: tuple[str, ...]  # empty outside SLURM


@dataclass(frozen=True)
class Launch:
    words: list[str]
    env: dict[str, str] = field(default_factory=dict)


def _srun(placement: Placement, given: list[str], mpi: Mpi, env: Mapping[str, str]) -> Launch:
    shape = placement.shape
    if not placement.job_hosts:
        raise ProgramError("the launcher srun needs a site with scheduler: slurm")
    # Under the wrong interface, each rank would start as rank 0 of 1.
    interface = {OPEN_MPI: ["--mpi=pmix"], MPICH: ["--mpi=pmi2"]}.get(mpi.family or "", [])
    if "SLURM_MPI_TYPE" in env or "I_MPI_PMI_LIBRARY" in env:
        interface = []
    words = [
        f"--job-name={placement.name}",
        "--kill-on-bad-exit=1",
        f"--nodes={shape.nodes}",
        f"--ntasks={shape.ranks}",
        f"--ntasks-per-node={shape.ranks_per_node}",
        f"--cpus-per-task={shape.cores_per_rank * shape.threads_per_core}",
        f"--threads-per-core={shape.threads_per_core}",
        f"--cpu-bind={'cores' if placement.pinned else 'none'}",
        *([f"--gpus-per-node={shape.gpus_per_node}"] if shape.gpus else []),
        *([] if placement.pinned else ["--overcommit"]),
    ]
    return Launch([given[0], *interface, *words, *given[1:]])  # The site's own options win.


def _open_mpi(placement: Placement) -> list[str]:
    shape = placement.shape
    words = ["-n", str(shape.ranks), *(["--allow-run-as-root"] if os.geteuid() == 0 else [])]
    if placement.job_hosts and placement.pinned:
        mapping = f"ppr:{shape.ranks_per_node}:node:PE={shape.cores_per_rank}"
        return [*words, "--map-by", mapping, "--bind-to", "core"]
    mapping = f"ppr:{shape.ranks_per_node}:node"
    return [*words, "--oversubscribe", "--map-by", mapping, "--bind-to", "none"]


def _hydra(placement: Placement) -> list[str]:
    shape = placement.shape
    words = ["-n", str(shape.ranks), "-ppn", str(shape.ranks_per_node)]
    if placement.job_hosts and placement.pinned:
        words += ["-bind-to", f"core:{shape.cores_per_rank}"]
    return words


def _allocation_variables(placement: Placement) -> dict[str, str]:
    """Snakemake strips these from a job; without them mpirun stays on the first node."""
    if not placement.job_hosts:
        return {}
    hosts, nodes = ",".join(placement.job_hosts), str(len(placement.job_hosts))
    slots = f"{placement.shape.cores_per_node}(x{nodes})"
    return {
        **dict.fromkeys(["SLURM_NODELIST", "SLURM_JOB_NODELIST"], hosts),
        **dict.fromkeys(["SLURM_NNODES", "SLURM_JOB_NUM_NODES"], nodes),
        **dict.fromkeys(["SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE"], slots),
    }


def _mpirun(placement: Placement, given: list[str], mpi: Mpi, env: Mapping[str, str]) -> Launch:
    # A bare name means the launcher of the MPI that the binary was built with.
    if given[0] not in ("mpirun", "mpiexec") or mpi.launcher is None:
        mpi = describe_launcher(find_program(given[0], env), env)
    if mpi.launcher is None:
        raise ProgramError(f"the launcher '{given[0]}' was not found")
    options = {OPEN_MPI: _open_mpi, MPICH: _hydra}.get(mpi.family or "")
    words = options(placement) if options else ["-n", str(placement.shape.ranks)]
    return Launch([str(mpi.launcher), *words, *given[1:]], _allocation_variables(placement))


def make_launch(placement: Placement, tools: Tools, mpi: Mpi, env: Mapping[str, str]) -> Launch:
    shape = placement.shape
    if tools.launcher and template.placeholders(tools.launcher):
        counts = vars(shape) | {"ranks": shape.ranks, "gpus": shape.gpus}
        words = shlex.split(template.fill(tools.launcher, counts))
        return Launch(words, _allocation_variables(placement))
    if not tools.launcher and not placement.job_hosts and shape.ranks == 1:
        return Launch([])
    given = shlex.split(tools.launcher or ("srun" if placement.job_hosts else "mpiexec"))
    launcher = _srun if Path(given[0]).name == "srun" else _mpirun
    return launcher(placement, given, mpi, env)
