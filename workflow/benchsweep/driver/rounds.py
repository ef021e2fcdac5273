"""One pass of Snakemake over a campaign, from its onstart hook to its onsuccess or onerror.

Snakemake's jobs are fixed once the Snakefile is read. Whenever the plan has changed since then (a
resume has waited for live jobs, SLURM has named its nodes, a job has ended early), the process
replaces itself with the same command line, and so plans anew.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from typing import NoReturn

from benchsweep.campaign.workspace import Request, load_study
from benchsweep.common.errors import EXIT_INTERRUPTED, InputError
from benchsweep.driver.campaign_lock import lock_campaign
from benchsweep.driver.snakemake_log import note_submissions
from benchsweep.execution.liveness import Lifeline, local_jobs_lock
from benchsweep.planning import preflight
from benchsweep.planning.admission import admit, freeze
from benchsweep.planning.plan import Plan, make_plan
from benchsweep.planning.watching import Watch, settle_open_batches

_LATER_ROUND_VARIABLE = "BENCHSWEEP_LATER_ROUND"
_STUCK_S = 8


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _replace_process(command: list[str]) -> NoReturn:
    sys.stdout.flush()
    os.execv(command[0], command)


class Round:
    def __init__(self, request: Request, plan: Plan) -> None:
        self.request, self.plan, self.store = request, plan, plan.store
        self.is_first = _LATER_ROUND_VARIABLE not in os.environ
        self._lifeline: Lifeline | None = None
        self._ending = threading.Lock()  # Whichever thread takes it ends the round.

    def start(self, executor: str) -> None:
        study = self.plan.study
        if self.plan.batches or self.plan.unlisted:
            preflight.check_executor(study, executor)
        self._lock = lock_campaign(self.store)
        self.store.forget_cancel()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._interrupt())
        if settle_open_batches(self.store, self.store.cancel_is_requested):
            if self.store.cancel_is_requested():
                _replace_process(self._conclusion())
            self._again(later=False)
        try:
            admitted = admit(study, first_round=self.is_first)
        except InputError as error:
            if self.is_first:
                raise
            _say(f"What is left is not submitted: {error}")
            _replace_process(self._conclusion())
        if [each.id for each in admitted.batches] != [each.id for each in self.plan.batches]:
            self._again(later=not self.is_first)
        for note in preflight.notes(self.plan) if self.is_first else ():
            _say(note)
        freeze(self.plan)
        self._lifeline = Lifeline()
        note_submissions(self.store)
        if self.plan.batches:
            threading.Thread(target=self._follow, daemon=True).start()

    def finish(self, snakemake_log: object) -> int:
        """Returns the exit status, unless another round is due."""
        self._ending.acquire()
        self._wind_up(snakemake_log)
        return subprocess.run(self._conclusion(), check=False).returncode

    def _conclusion(self) -> list[str]:
        """A process of its own, which keeps pandas and matplotlib out of Snakemake's."""
        return [sys.executable, "-m", "benchsweep", "conclude", str(self.store.root)]

    def _again(self, *, later: bool) -> NoReturn:
        if later:
            os.environ[_LATER_ROUND_VARIABLE] = "1"
        _replace_process([sys.executable, *sys.orig_argv[1:]])

    def _stop_local_jobs(self) -> None:
        if self._lifeline:
            self._lifeline.cut()

    def _interrupt(self) -> NoReturn:
        self._stop_local_jobs()
        local_jobs_lock(self.store).acquire()
        _say("\nInterrupted. Finished runs are kept, and the same command resumes.")
        if self.plan.study.site.scheduler == "slurm":
            _say("Jobs in the queue go on; `benchsweep cancel` ends them.")
        os._exit(EXIT_INTERRUPTED)

    def _wind_up(self, snakemake_log: object) -> None:
        self._stop_local_jobs()
        try:
            settle_open_batches(self.store, self.store.cancel_is_requested)
        except InputError as error:
            _say(f"The report may lack how some runs ended: {error}")
            return
        if not self.plan.batches or self.store.cancel_is_requested():
            return
        before, after = self.plan, make_plan(self.plan.study)
        if not after.batches and not after.unbuildable:
            return
        if after.due("run") + after.due("build") >= before.due("run") + before.due("build"):
            _say(f"The jobs ended without a result. Snakemake's log may say why: {snakemake_log}")
        elif self._config_has_changed(after):
            _say("The config has changed meanwhile, so what is left waits for the next run.")
        else:
            self._again(later=True)

    def _config_has_changed(self, plan: Plan) -> bool:
        try:
            return make_plan(load_study(self.request)).cases != plan.cases
        except InputError:
            return True

    def _follow(self) -> None:
        """Runs beside Snakemake's scheduler, and ends the round where that one would not."""
        watch = Watch(self.store, self.plan.batches)
        stuck_since = None
        while not self._ending.locked():
            if self.store.cancel_is_requested():
                if self._ending.acquire(blocking=False):
                    # Snakemake would submit the next job for each one that we cancel, so it goes.
                    self._stop_local_jobs()
                    _replace_process([*self._conclusion(), "--cancel"])
                return
            if watch.poll():
                stuck_since = (stuck_since or time.monotonic()) if self._is_stuck(watch) else None
            watch.show()
            waited = stuck_since and time.monotonic() - stuck_since > _STUCK_S
            if waited and self._ending.acquire(blocking=False):
                self._wind_up(".snakemake/log")
                _replace_process(self._conclusion())
            time.sleep(1)

    def _is_stuck(self, watch: Watch) -> bool:
        """The plugin waits for ever on a job that was preempted or that SLURM has forgotten, and
        for minutes on any other. Once no job is alive and none can follow, we need not wait."""
        if watch.live_jobs or self.plan.study.site.scheduler != "slurm":
            return False
        for batch in self.plan.batches:
            if batch.allocation is None:
                if not self.store.attempt(batch, batch.items[-1]).is_finished:
                    return False
            elif self.store.submission(batch.id) is None:
                return any(self._ended_badly(each.id, watch) for each in self.plan.batches)
        return True

    def _ended_badly(self, batch_id: str, watch: Watch) -> bool:
        submission, job = self.store.submission(batch_id), watch.jobs.get(batch_id)
        return bool(submission and submission.job_id) and (not job or job.state != "COMPLETED")
