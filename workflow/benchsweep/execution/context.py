"""What the builds or runs of one batch share."""

import contextlib
import functools
import os
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchsweep.campaign.cases import Tools
from benchsweep.common.locks import machine_lock
from benchsweep.common.topology import read_topology
from benchsweep.execution import slurm
from benchsweep.execution.compilers import Mpi, find_mpi
from benchsweep.execution.environment import toolchain_environment
from benchsweep.execution.processes import GRACE_S, supervise
from benchsweep.execution.programs import ProgramError
from benchsweep.execution.provenance import machine_facts
from benchsweep.execution.rapl import RaplMeter
from benchsweep.store.attempts import Attempt
from benchsweep.store.folder import Store
from benchsweep.store.records import Batch, Outcome, Record, Spec, now

_PAUSES_S = (1, 2, 4, 8, 0)
_ACCOUNTING_PAUSES_S = (0.2, 0.5, 1, 2, 0)


@dataclass
class _Loaded:
    env: dict[str, str]
    mpi: Mpi | None = None


def _look_up(job_id: str) -> slurm.Job:
    """A busy controller drops a question now and then, above all when many jobs start at once."""
    for pause_s in _PAUSES_S:
        with contextlib.suppress(ProgramError, IndexError):
            return slurm.queue(job_id)[0]
        time.sleep(pause_s)
    raise ProgramError(f"squeue says nothing of job {job_id}")


class JobContext:
    def __init__(self, store: Store, batch: Batch, stop: threading.Event) -> None:
        self.store, self.batch, self.stop = store, batch, stop
        self.topology = read_topology()
        self.machine = machine_facts(self.topology)
        self.job: slurm.Job | None = None
        self._loaded: dict[str, _Loaded] = {}
        if batch.allocation:
            os.environ.update(batch.slurm_env)
            if "SLURM_JOB_ID" not in os.environ:
                raise ProgramError("this batch is meant for a SLURM job, and is not in one")
            self.job = _look_up(os.environ["SLURM_JOB_ID"])
        self._start = time.monotonic()

    def environment(self, tools: Tools) -> dict[str, str]:
        if tools.name not in self._loaded:
            env = toolchain_environment(tools) | {"BENCHSWEEP_WORKSPACE": str(Path.cwd())}
            self._loaded[tools.name] = _Loaded(env)
        return self._loaded[tools.name].env

    def mpi(self, tools: Tools) -> Mpi:
        env, loaded = self.environment(tools), self._loaded[tools.name]
        loaded.mpi = loaded.mpi or find_mpi(tools, env)
        return loaded.mpi

    def seconds_left(self) -> float:
        """Until we must stop, to end in order before SLURM ends the job."""
        if self.job is None or self.job.left_s is None:
            return float("inf")
        return self.job.left_s - (time.monotonic() - self._start) - 2 * GRACE_S

    def machine_to_itself(self, *, shared: bool) -> contextlib.AbstractContextManager[None]:
        """In a job, that is SLURM's task."""
        if self.job:
            return contextlib.nullcontext()
        return machine_lock(shared=shared, give_up=self.stop.is_set)

    def new_spec(self) -> Spec:
        return Spec(self.batch.id, now(), job_id=self.job.id if self.job else None)

    def execute(
        self, attempt: Attempt, command: Sequence[str], env: Mapping[str, str], limit_s: float
    ) -> Record:
        """Run a claimed attempt and record it, unless its job is ending: then SLURM knows why."""
        with RaplMeter() as meter:
            record = supervise(
                command,
                folder=attempt.files,
                env=env,
                log_path=attempt.log,
                time_limit_s=min(limit_s, self.seconds_left()),
                stop=self.stop,
            )
        if self.job:
            # Asked after every run: srun exits with 0 when its only node has failed.
            if record.outcome is Outcome.INTERRUPTED or self._is_ending(self.job):
                self.stop.set()
                return record
            if not record.succeeded:
                state = slurm.step_state(self.job.id, attempt.folder.name)
                record = replace(record, scheduler_state=state)
        elif record.outcome is Outcome.INTERRUPTED and self._run_is_cancelled():
            record = replace(record, outcome=Outcome.CANCELLED)
        if record.succeeded and self.batch.kind == "run":
            record = self._with_energy(record, meter, attempt, command)
        attempt.finish(record)
        return record

    def _with_energy(
        self, record: Record, meter: RaplMeter, attempt: Attempt, command: Sequence[str]
    ) -> Record:
        """Counters see whole nodes, so on a shared one they would count other people's work."""
        allocation, spec = self.batch.allocation, attempt.spec()
        if (allocation and not allocation.exclusive) or not (spec and spec.case):
            return record
        if meter.joules and spec.case.shape.nodes == 1 and not spec.case.shape.gpus:
            return replace(record, energy_j=meter.joules, energy_source="RAPL")
        if not (self.job and Path(command[0]).name == "srun" and self._slurm_gathers_energy):
            return record
        joules = self._step_joules(self.job, attempt.folder.name)
        return replace(record, energy_j=joules, energy_source="SLURM") if joules else record

    @functools.cached_property
    def _slurm_gathers_energy(self) -> bool:
        return slurm.gathers_energy()

    def _step_joules(self, job: slurm.Job, name: str) -> float | None:
        for pause_s in _ACCOUNTING_PAUSES_S:
            if (joules := slurm.step_joules(job.id, name)) is not None:
                return joules
            self.stop.wait(pause_s)
        self._slurm_gathers_energy = False  # Accounting lags; the nodes must not idle for it again.
        return None

    def _run_is_cancelled(self) -> bool:
        return self.batch.kind == "run" and self.store.cancel_is_requested()

    @staticmethod
    def _is_ending(job: slurm.Job) -> bool:
        try:
            return _look_up(job.id).state != "RUNNING"
        except ProgramError:
            return False
