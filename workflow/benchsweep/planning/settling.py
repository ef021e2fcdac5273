"""Write the records that jobs could not write themselves, and close their batches."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from benchsweep.campaign.cases import Case
from benchsweep.execution import slurm
from benchsweep.store.folder import Store
from benchsweep.store.records import Batch, Closing, Item, Outcome, Record, Spec, Submission, now

# After these, what the job had not begun is innocent, and goes into the next round.
_NOT_THE_BATCHS_FAULT = {None, "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "TIMEOUT", "OUT_OF_MEMORY"}


def jobs_of(store: Store, batches: Sequence[Batch]) -> dict[str, slurm.Job]:
    """The job of each batch that SLURM still lists.

    The plugin puts the batch's id in the job's comment, which finds a job even if we were killed
    before noting its id. Some sites rewrite comments, and then the id serves; but only
    together with the job's folder, since ids repeat from one cluster to the next.
    """
    submitted = [batch.id for batch in batches if batch.allocation]
    jobs = slurm.queue() if submitted else []
    by_batch = {job.comment.rpartition("_")[2]: job for job in jobs}
    workspace = store.root.parents[1].resolve()
    ours = {each for each in {job.folder for job in jobs} if Path(each).resolve() == workspace}
    by_id = {job.id: job for job in jobs if job.folder in ours}
    found = {}
    for batch_id in submitted:
        job = by_batch.get(batch_id)
        if job is None and (submission := store.submission(batch_id)):
            job = by_id.get(submission.job_id or "")
        if job:
            found[batch_id] = job
    return found


def record_unstarted(
    store: Store, batch: Batch, items: Iterable[Item], record: Record, job_id: str | None = None
) -> None:
    for item in items:
        case: Case | None = batch.cases.get(item.case)
        spec = Spec(batch.id, now(), case, item.repeat, batch.builds.get(item.id))
        spec = replace(spec, build_attempt=item.build_attempt, job_id=job_id)
        store.attempt(batch, item).forgo(spec, record)


def _verdicts(
    state: str | None, any_started: bool, refusal: str | None, log: str
) -> tuple[Record, Record | None]:
    """The records for what was running when a job ended, and for what it had not begun."""
    if refusal:
        return Record(Outcome.INTERRUPTED), Record(Outcome.REJECTED, detail=refusal)
    if state is None:
        return Record(Outcome.INTERRUPTED), None
    ended = Record(Outcome.JOB_ENDED, scheduler_state=state)
    if state in ("CANCELLED", "DEADLINE"):
        return ended, replace(ended, detail="before this began")
    if any_started or state in _NOT_THE_BATCHS_FAULT or state == "COMPLETED":
        return ended, None
    return ended, replace(ended, detail=f"before this began; see {log}")


def settle(store: Store, batch: Batch, job: slurm.Job | None, *, cancelled: bool = False) -> None:
    """For a batch whose job has ended, or was never submitted."""
    submission = store.submission(batch.id) or Submission(now())
    job_id = job.id if job else submission.job_id
    if job is None and job_id:
        job = slurm.accounted_job(job_id)
    state = job.state if job and job.has_ended else None
    attempts = [store.attempt(batch, item) for item in batch.items]
    log = submission.log or "the job's log under .snakemake/slurm_logs"
    running, unstarted = _verdicts(
        state, any(each.is_claimed for each in attempts), submission.refusal, log
    )
    if cancelled:
        running = unstarted = Record(Outcome.CANCELLED)
    if cancelled and batch.kind == "build":  # Retrying its runs must be enough to build it.
        running, unstarted = Record(Outcome.INTERRUPTED), None
    for attempt in attempts:
        if attempt.is_claimed and not attempt.is_finished:
            attempt.finish(running)
    if unstarted:
        record_unstarted(store, batch, batch.items, unstarted, job_id)
    hours = batch.allocation.nodes * job.elapsed_s / 3600 if job and batch.allocation else 0
    store.close(batch.id, Closing(now(), state, hours))
