"""One attempt at a run."""

import contextlib
import functools
import os
import shlex
import shutil
import string
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from benchsweep.campaign.cases import Case
from benchsweep.campaign.identity import file_sha256
from benchsweep.execution.compilers import Mpi, describe_launcher
from benchsweep.execution.context import JobContext, give_up
from benchsweep.execution.launchers import Placement, make_launch
from benchsweep.execution.programs import ProgramError
from benchsweep.execution.provenance import process_facts
from benchsweep.execution.rank_script import cpu_shares, rank_script, thread_variables
from benchsweep.store.records import Item, Outcome

_SCRIPT_NAME = ".rank.sh"
_FROM_BUILD = ("compiler", "flags", "mpi", "nvcc")


@functools.cache
def _hash_of(path: Path, *_version: int) -> str:
    return file_sha256(path)


def _binary_sha256(case: Case, home: Path, env: Mapping[str, str]) -> str:
    """Of the app's `executable`, or else of the first word of its command."""
    try:
        words = shlex.split(case.executable or case.command, comments=True)
        name = next(word for word in words if "=" not in word and word != "exec")
        name = os.path.expanduser(string.Template(name).safe_substitute(env))
        path = home / name if "/" in name else Path(shutil.which(name, path=env["PATH"]) or "")
        status = path.stat()
        return _hash_of(path, status.st_mtime_ns, status.st_size)
    except (ValueError, StopIteration, OSError):
        return ""


@contextlib.contextmanager
def _working_folder(folder: Path, home: Path, script: str) -> Iterator[None]:
    """A folder of the run's own that shows the app's files. What the run writes there is kept."""
    folder.mkdir()
    ours = [folder / name for name in os.listdir(home)]
    for link in ours:
        link.symlink_to(os.path.relpath(home / link.name, folder))
    (folder / _SCRIPT_NAME).write_text(script)
    try:
        yield
    finally:
        (folder / _SCRIPT_NAME).unlink(missing_ok=True)
        for link in filter(Path.is_symlink, ours):
            link.unlink()
        with contextlib.suppress(OSError):
            folder.rmdir()


def _mpi_of(context: JobContext, case: Case, built: Mapping[str, str]) -> Mpi:
    """The MPI that the binary was built with, even if the toolchain would find another today."""
    mpi = context.mpi(case.tools)
    if built.get("mpiexec") and built["mpiexec"] != str(mpi.launcher):
        return describe_launcher(Path(built["mpiexec"]), context.environment(case.tools))
    return mpi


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
            give_up(attempt, spec, Outcome.BUILD_FAILED, "")
            return
        home, built = build.files, build_spec.provenance
    try:
        env = context.environment(case.tools)
        mpi = _mpi_of(context, case, built)
        placement = Placement(item.id, shape, pinned, context.job.hosts if context.job else ())
        launch = make_launch(placement, case.tools, mpi, env)
    except ProgramError as error:
        give_up(attempt, spec, Outcome.CANNOT_START, str(error))
        return

    threading = thread_variables(shape, pinned=pinned)
    threading |= {
        name: env[name] for name in ("OMP_PLACES", "OMP_PROC_BIND") if name in case.tools.env
    }
    env = env | launch.env | threading
    facts = context.machine | process_facts(case.tools, env)
    facts |= {"mpi": mpi.version if launch.words else ""}
    facts |= {key: built[key] for key in _FROM_BUILD if key in built}
    facts["binary_sha256"] = _binary_sha256(case, home, env)
    facts["command"] = f"{shlex.join(launch.words)} {case.command}".strip()
    if not attempt.claim(replace(spec, provenance=facts)):
        return
    shares = cpu_shares(shape, topology) if pinned else []
    with _working_folder(
        attempt.files, home, rank_script(case.command, shares, topology, threading)
    ):
        command = [*launch.words, "bash", str(attempt.files / _SCRIPT_NAME)]
        context.execute(attempt, command, env, case.time_limit_s)
