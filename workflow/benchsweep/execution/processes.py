"""Run one command with a deadline and a log, and leave none of its processes behind."""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from benchsweep.common import limits
from benchsweep.common.topology import read_text
from benchsweep.store.records import Outcome, Record

GRACE_S = 5  # between asking a process to end and killing it
_POLL_S = 0.2
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Make every descendant stay one, even if it leaves its session or loses its parent."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        if fields := read_text(Path("/proc", name, "stat")).rpartition(")")[2].split():
            children.setdefault(int(fields[1]), []).append(int(name))
    found = list(children.get(os.getpid(), []))
    for pid in found:
        found += children.get(pid, [])
    return found


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _signal_descendants(number: int) -> None:
    for pid in _descendants():
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def end_descendants() -> None:
    """Ask first, so that a launcher can end its ranks on other nodes."""
    if not _has_children():
        return
    _signal_descendants(signal.SIGTERM)
    start = time.monotonic()
    while _has_children() and (waited_s := time.monotonic() - start) < 4 * GRACE_S:
        if waited_s > GRACE_S:
            _signal_descendants(signal.SIGKILL)
        time.sleep(0.02)


class _Capture:
    """Copies a pipe to a log, up to the limit."""

    def __init__(self, pipe: int, log: BinaryIO) -> None:
        self.pipe, self.log = pipe, log
        self.room = limits.LOG_BYTES
        self.is_open = True

    def pump(self, patience_s: float) -> bool:
        if not self.is_open or not select.select([self.pipe], [], [], patience_s)[0]:
            return False
        data = os.read(self.pipe, 1 << 20)
        self.log.write(data[: max(0, self.room)])
        self.log.flush()
        self.room -= len(data)
        self.is_open = bool(data)
        return self.is_open and self.room >= 0


def _watch(
    process: "subprocess.Popen[bytes]", capture: _Capture, deadline: float, stop: threading.Event
) -> Outcome:
    while process.poll() is None:
        if stop.is_set():
            return Outcome.INTERRUPTED
        if time.monotonic() > deadline:
            return Outcome.DEADLINE
        if capture.room < 0:
            return Outcome.LOG_LIMIT
        if capture.is_open:
            capture.pump(_POLL_S)
        else:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_S)
    return Outcome.EXITED


def supervise(
    command: Sequence[str],
    *,
    folder: Path,
    env: Mapping[str, str],
    log_path: Path,
    time_limit_s: float,
    stop: threading.Event,
) -> Record:
    start = time.monotonic()
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        return Record(Outcome.CANNOT_START, detail=f"{command[0]}: {error.strerror}")
    assert process.stdout is not None
    try:
        with process.stdout, log_path.open("xb") as log:
            capture = _Capture(process.stdout.fileno(), log)
            outcome = _watch(process, capture, start + time_limit_s, stop)
            elapsed_s = round(time.monotonic() - start, 3)
            exit_code = process.returncode
            end_descendants()
            while capture.pump(0):
                pass
            os.fsync(log.fileno())
            os.fchmod(log.fileno(), os.fstat(log.fileno()).st_mode & 0o444)
    finally:
        end_descendants()
        process.poll()
    if capture.room < 0:
        outcome = Outcome.LOG_LIMIT
    elif exit_code and stop.wait(_POLL_S):  # The signal that stops us may have reached it first.
        outcome = Outcome.INTERRUPTED
    return Record(outcome, exit_code=exit_code, elapsed_s=elapsed_s)
