"""One attempt at a run."""

import functools
import os
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from benchsweep.campaign.cases import WORKSPACE_LINK, Case
from benchsweep.campaign.identity import current_sha256
from benchsweep.common import template
from benchsweep.execution.binaries import binary_facts
from benchsweep.execution.compilers import Mpi, describe_launcher
from benchsweep.execution.context import JobContext
from benchsweep.execution.launchers import Placement, make_launch
from benchsweep.execution.programs import ProgramError
from benchsweep.execution.provenance import process_facts
from benchsweep.execution.rank_script import cpu_shares, rank_script, thread_variables
from benchsweep.execution.starting import plan_start
from benchsweep.execution.working_folder import working_folder
from benchsweep.store.records import Item, Outcome, Record

_FROM_BUILD = ("compiler", "flags", "mpi", "nvcc")


def _mpi_of(context: JobContext, case: Case, built: Mapping[str, str]) -> Mpi:
    """The MPI that the binary was built with, even if the toolchain would find another today."""
    mpi = context.mpi(case.tools)
    if built.get("mpiexec") and built["mpiexec"] != str(mpi.launcher):
        return describe_launcher(Path(built["mpiexec"]), context.environment(case.tools))
    return mpi


def _check_inputs(case: Case) -> None:
    for path, planned in case.inputs.items():
        if not Path(path).is_file() or current_sha256(Path(path).absolute()) != planned:
            raise ProgramError(f"{path} has changed since this run was planned")


def _filled_templates(case: Case, sources: Path) -> dict[str, bytes]:
    """Bytes that are no text, and the ends of lines, stay as they are."""
    return {
        place: os.fsencode(template.fill_text(os.fsdecode((sources / place).read_bytes()), values))
        for place, values in case.templates.items()
    }


def make_run(context: JobContext, item: Item) -> None:
    store, case = context.store, context.batch.cases[item.case]
    attempt = store.attempt(context.batch, item)
    shape, topology = case.shape, context.topology
    hardware_threads = len(topology.cores[0])
    fits = (
        shape.cores_per_node <= len(topology.cores) and shape.threads_per_core <= hardware_threads
    )
    oversubscribed = context.batch.oversubscribe and not fits
    pinned = shape.bind != "none" and not oversubscribed
    spec = replace(context.new_spec(), case=case, repeat=item.repeat, pinned=pinned)
    spec = replace(spec, build_attempt=item.build_attempt, oversubscribed=oversubscribed)

    home, built = store.sources(case.definition), {}
    if case.build and item.build_attempt:
        build = store.build(case.build, item.build_attempt)
        record, build_spec = build.record(), build.spec()
        if record is None or build_spec is None or not build.is_settled():
            return  # Interrupted: the next round builds again.
        if not record.succeeded:
            attempt.forgo(spec, Record(Outcome.BUILD_FAILED))
            return
        home, built = build.files, build_spec.provenance
    try:
        _check_inputs(case)
        env = context.environment(case.tools)
        mpi = _mpi_of(context, case, built)
        placement = Placement(item.id, shape, pinned, context.job.hosts if context.job else ())
        launch = make_launch(placement, case.tools, mpi, env)
    except ProgramError as error:
        attempt.forgo(spec, Record(Outcome.CANNOT_START, detail=str(error)))
        return

    threading = thread_variables(shape, pinned=pinned)
    threading |= {
        name: env[name] for name in ("OMP_PLACES", "OMP_PROC_BIND") if name in case.tools.env
    }
    env = env | launch.env | threading
    facts = context.machine | process_facts(case.tools, env)
    facts |= {"mpi": mpi.version if launch.words else ""}
    facts |= {key: built[key] for key in _FROM_BUILD if key in built}
    facts |= binary_facts(case.executable or case.command, home, env)
    facts["command"] = f"{shlex.join(launch.words)} {case.command}".strip()
    shares = cpu_shares(shape, topology) if pinned else []
    as_rank = functools.partial(rank_script, shares=shares, topology=topology, variables=threading)
    start = plan_start(case, launch.words, attempt.files, as_rank)
    written: dict[str, bytes | Path] = {WORKSPACE_LINK: Path.cwd()} if case.inputs else {}
    written |= _filled_templates(case, store.sources(case.definition))
    written |= {name: os.fsencode(text) for name, text in start.scripts.items()}
    if attempt.claim(replace(spec, provenance=facts)):
        with working_folder(attempt.files, home, written):
            context.execute(attempt, start.command, env, case.time_limit_s)
