"""Follow the open batches of a campaign: show progress, keep queue deadlines, wait, cancel."""

import re
import sys
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from benchsweep.common.errors import InputError
from benchsweep.common.text import duration
from benchsweep.execution import slurm
from benchsweep.execution.liveness import local_jobs_lock
from benchsweep.execution.programs import ProgramError
from benchsweep.planning.progress import Progress
from benchsweep.planning.settling import jobs_of, record_unstarted, settle
from benchsweep.store.folder import Store
from benchsweep.store.records import Batch, Outcome, Record

_QUIET_S = 3  # between two lines of progress, at the least
_OWN_LIMIT = re.compile(r"QOS|Assoc")
_PATIENCE_S = 10  # with a controller that does not answer
_SLOWEST_POLL_S = 30


class Watch:
    def __init__(self, store: Store, batches: Sequence[Batch]) -> None:
        self.store, self.batches = store, batches
        self.jobs: dict[str, slurm.Job] = {}
        self.trouble: ProgramError | None = None  # from the last time that SLURM was asked
        self._progress = Progress(store, batches)
        self._start = time.monotonic()
        self._next_poll = self._next_line = 0.0
        self._last_line = ""

    @property
    def live_jobs(self) -> list[slurm.Job]:
        return [job for job in self.jobs.values() if not job.has_ended]

    def poll(self) -> bool:
        """Ask SLURM, less often as time goes by. Returns whether there is a fresh answer."""
        now = time.monotonic()
        if now < self._next_poll:
            return False
        self._next_poll = now + min(_SLOWEST_POLL_S, 1 + (now - self._start) / 30)
        try:
            self.jobs, self.trouble = jobs_of(self.store, self.batches), None
            self._keep_queue_deadlines()
        except ProgramError as error:
            self.trouble = error
        return self.trouble is None

    def show(self) -> None:
        if time.monotonic() < self._next_line:
            return
        line = self._progress.describe(self.jobs)
        if self.trouble:
            line += f"; SLURM does not answer ({self.trouble})"
        if line != self._last_line:
            print(f"[{datetime.now().astimezone():%H:%M:%S}] {line}", file=sys.stderr, flush=True)
            self._last_line, self._next_line = line, time.monotonic() + _QUIET_S

    def _keep_queue_deadlines(self) -> None:
        for batch in self.batches:
            job, limit_s = self.jobs.get(batch.id), batch.queue_deadline_s
            if not job or job.state != "PENDING" or not limit_s:
                continue
            if _OWN_LIMIT.search(job.reason) and any(j.state == "RUNNING" for j in self.live_jobs):
                continue  # It waits for our own jobs, which is no fault of its nodes.
            submission = self.store.submission(batch.id)
            waited_s = time.monotonic() - self._start
            if submission:
                since = datetime.fromisoformat(submission.time)
                waited_s = (datetime.now(UTC) - since).total_seconds()
            if waited_s > limit_s:
                detail = (
                    f"not started within the queue deadline of {duration(limit_s)} ({job.reason})"
                )
                record = Record(Outcome.UNAVAILABLE, detail=detail)
                # Claimed first: should the job start this instant, it finds nothing to do.
                record_unstarted(self.store, batch, batch.items, record, job.id)
                slurm.cancel([job.id])


def _wait_for_local_jobs(store: Store) -> None:
    lock = local_jobs_lock(store)
    lock.acquire()
    lock.close()


def settle_open_batches(store: Store, wants_cancel: Callable[[], bool]) -> bool:
    """Wait for the jobs that are alive, then settle all. Returns whether there were any batches."""
    batches = store.open_batches()
    if not batches:
        return False
    _wait_for_local_jobs(store)
    watch = Watch(store, batches)
    give_up_at = time.monotonic() + _PATIENCE_S
    while not watch.poll() and time.monotonic() < give_up_at:
        time.sleep(1)
    if watch.trouble:
        raise InputError(
            f"jobs of {store.root} may be alive, but SLURM cannot be asked: {watch.trouble}"
        )
    stopped: set[str] = set()
    while watch.live_jobs:
        if wants_cancel() and (ids := {job.id for job in watch.live_jobs} - stopped):
            slurm.cancel(ids)
            stopped |= ids
        watch.show()
        time.sleep(0.3)
        watch.poll()
    for batch in batches:
        settle(store, batch, watch.jobs.get(batch.id), cancelled=wants_cancel())
    return True
