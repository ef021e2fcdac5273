"""Checks that come before anything is built, submitted or written."""

import shlex
import shutil
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

from benchsweep.campaign import profilers
from benchsweep.campaign.cases import Tools
from benchsweep.campaign.workspace import Study
from benchsweep.common.errors import InputError
from benchsweep.common.ranges import compress_hosts
from benchsweep.common.text import count
from benchsweep.execution import slurm
from benchsweep.execution.compilers import find_compilers, find_program
from benchsweep.execution.environment import toolchain_environment
from benchsweep.execution.programs import ProgramError, ask
from benchsweep.planning.plan import Plan
from benchsweep.planning.sbatch import sbatch_options
from benchsweep.store.records import Allocation

_GPU_DEVICES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # The second is that of WSL.


def check_executor(study: Study, executor: str) -> None:
    """A forgotten --profile must not run a cluster's campaign on its login node."""
    wanted = study.site.scheduler
    if executor != wanted:
        remedy = "add" if wanted == "slurm" else "name a SLURM site, or leave out"
        raise study.site_document.error(
            ["scheduler"],
            f"is {wanted}, but Snakemake's executor is {executor}; {remedy} "
            "`--profile profiles/slurm` (`benchsweep run` picks the profile itself)",
        )


def check_budget(plan: Plan) -> None:
    most, spent = plan.study.campaign.max_node_hours, plan.store.node_hours_spent()
    if most is not None and plan.node_hours and spent + plan.node_hours > most:
        raise plan.study.document.error(
            ["max_node_hours"],
            f"is {most:g}, but the jobs may take {plan.node_hours:.3g} node-hours"
            + (f" on top of {spent:.3g} already spent" if spent else "")
            + "; lower time_limit, repeats or nodes, or raise it",
        )


def _check_toolchain(study: Study, tools: Tools, backends: set[str]) -> None:
    key, remedy = "modules", ""
    try:
        env = toolchain_environment(tools)
        key, remedy = "cxx", "; install it, or name the right compiler or modules here"
        for backend in sorted(backends):
            find_compilers(tools, backend, env)
        key, remedy = "launcher", ""
        if tools.launcher and not find_program(program := shlex.split(tools.launcher)[0], env):
            raise ProgramError(f"'{program}' was not found")
    except ProgramError as error:
        if study.site.scheduler == "slurm":
            remedy += " (if only compute nodes have it, set check_toolchains: false)"
        raise study.site_document.error(
            ["toolchains", tools.name, key], f"{error}{remedy}"
        ) from None


def _check_profilers(plan: Plan, tools: Tools) -> None:
    cases = (case for batch in plan.batches for case in batch.cases.values())
    for profiler in sorted({case.profiler for case in cases if case.tools == tools} - {""}):
        program = profilers.program(profiler)
        # A relative path or a variable means something only in the run's own folder and shell.
        is_checkable = "$" not in program and (program.startswith("/") or "/" not in program)
        if is_checkable and not find_program(program, toolchain_environment(tools)):
            benchmarks = plan.study.campaign.benchmarks
            at = next(i for i, each in enumerate(benchmarks) if profiler in each.profiler)
            raise plan.study.document.error(
                ["benchmarks", at, "profiler"],
                f"'{program}' was not found; put it on PATH, or add its module to toolchain "
                f"'{tools.name}' (the known profilers are {', '.join(profilers.NAMES[1:])})",
            )


def check_conda(plan: Plan) -> None:
    for path in plan.conda_files.values():
        if not shutil.which("conda"):
            raise plan.study.site_document.error(
                ["toolchains"],
                f"none provides {path.stem}, and there is no conda to install it; put conda on "
                f"PATH, or give a toolchain 'provides: {{{path.stem}: PREFIX}}'",
            )


def check_toolchains(plan: Plan) -> None:
    if not plan.study.site.check_toolchains:
        return
    builds = [build for batch in plan.batches for build in batch.builds.values()]
    used = {case.tools.name: case.tools for batch in plan.batches for case in batch.cases.values()}
    for name, tools in used.items():
        backends = {each.backend for each in builds if each.tools.name == name and each.compiles}
        _check_toolchain(plan.study, tools, backends)
        _check_profilers(plan, tools)


def unavailable_nodes(plan: Plan, nodes: Sequence[slurm.ClusterNode]) -> dict[str, str]:
    """Why a batch that screens named nodes cannot run, by the batch's id."""
    known = {(node.partition, node.host): node for node in nodes}
    reasons = {}
    for batch in plan.batches:
        for host in batch.allocation.nodelist if batch.allocation else ():
            assert batch.allocation is not None
            node = known.get((batch.allocation.partition, host))
            if node is None:
                raise InputError(
                    f"{plan.study.document.path}: nodelist: partition "
                    f"'{batch.allocation.partition}' has no node {host}"
                )
            if not node.is_usable:
                why = f" ({node.reason})" if node.reason else ""
                reasons[batch.id] = f"{host} is {node.state}{why}"
    return reasons


def describe_outage(plan: Plan, nodes: Sequence[slurm.ClusterNode]) -> str:
    used = {batch.allocation.partition for batch in plan.batches if batch.allocation}
    hosts = [node.host for node in nodes if node.partition in used and not node.is_usable]
    return f". Drained or down: {compress_hosts(hosts)}" if hosts else ""


def notes(plan: Plan) -> list[str]:
    """What may spoil the runs, but is too unsure to stop them."""
    return [*_memory_notes(plan), *_gpu_notes(plan)]


def _gpu_notes(plan: Plan) -> list[str]:
    site = plan.study.site
    if site.scheduler != "local" or any(path.exists() for path in _GPU_DEVICES):
        return []
    apps = {
        case.app
        for batch in plan.batches
        for case in batch.cases.values()
        if case.backend == "cuda" and not site.partitions[case.partition].gpus_per_node
    }
    note = (
        f"This machine shows no NVIDIA GPU, so expect {', '.join(sorted(apps))} to fail with "
        "backend: cuda once built. Use backend: cpu, or name a site that has GPUs."
    )
    return [note] if apps else []


def _memory_notes(plan: Plan) -> list[str]:
    allocations = [batch.allocation for batch in plan.batches if batch.kind == "run"]
    names = {each.partition for each in allocations if each and not each.memory_mb}
    return [
        f"The site gives partition '{name}' no memory, so jobs get SLURM's default, which may be "
        "far less than a node has."
        for name in sorted(names)
    ]


def refusals(plan: Plan, skipped: Container[str]) -> dict[str, str]:
    """What `sbatch --test-only` says against each batch that it refuses."""
    answers: dict[Allocation, str | None] = {}
    refused = {}
    for batch in plan.batches:
        if batch.allocation is None or batch.id in skipped:
            continue
        shape = replace(batch.allocation, nodelist=())  # One question serves all screened nodes.
        if shape not in answers:
            options = sbatch_options(shape)
            try:
                ask(["sbatch", "--test-only", *options, "--wrap=true"])
                answers[shape] = None
            except ProgramError as error:
                answers[shape] = (
                    f"SLURM refuses a job of {count(shape.nodes, 'node')} in partition "
                    f"'{shape.partition}': {error} (sbatch {shlex.join(options)})"
                )
        if answer := answers[shape]:
            refused[batch.id] = answer
    return refused
