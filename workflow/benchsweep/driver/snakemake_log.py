"""What we read from Snakemake's log, and what of it we keep off the terminal."""

import logging
import re

from benchsweep.store.folder import Store
from benchsweep.store.records import Submission, now

_LOGGER = logging.getLogger("snakemake.logging")
_TOLD_BY_THE_SUMMARY = re.compile(
    r"Exiting because a job|At least one job did not|CalledProcessError"
)
_BATCH = r"_(?P<batch>(?:build|run-\d+n)-[0-9a-f]{12})"
_SUBMITTED = re.compile(rf"SLURM jobid (?P<id>\d+) \(log: (?P<log>.*{_BATCH}/\d+\.log)\)")
_REFUSED = re.compile(
    rf"sbatch failed\. The error message was '(?P<why>.*?)'\.\n.*?--comment \S*{_BATCH}", re.DOTALL
)


class _SubmissionLog(logging.Handler):
    """The executor plugin tells only the log what became of a submission."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store

    def emit(self, record: logging.LogRecord) -> None:
        text = str(getattr(record, "rule_msg", None) or record.msg)
        if match := _SUBMITTED.search(text):
            self.store.note_submission(match["batch"], Submission(now(), match["id"], match["log"]))
        elif match := _REFUSED.search(text):
            refusal = " ".join(match["why"].split())
            self.store.note_submission(match["batch"], Submission(now(), refusal=refusal))


def note_submissions(store: Store) -> None:
    _LOGGER.addHandler(_SubmissionLog(store))


def _is_news(record: logging.LogRecord) -> bool:
    if record.levelno < logging.ERROR or getattr(record, "event", None) == "job_error":
        return False
    return not _TOLD_BY_THE_SUMMARY.search(str(record.msg))


def quieten_terminal() -> None:
    """Show only the errors that our own summary would not. `--quiet all` would hide those too."""
    for handler in _LOGGER.handlers:
        if isinstance(handler, logging.StreamHandler) and not isinstance(
            handler, logging.FileHandler
        ):
            handler.addFilter(_is_news)
