"""Locks that the kernel releases when their holder dies."""

import fcntl
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

MACHINE_LOCK_VARIABLE = "BENCHSWEEP_MACHINE_LOCK"


class FileLock:
    def __init__(self, path: Path) -> None:
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)

    def try_acquire(self, *, shared: bool = False) -> bool:
        try:
            mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
            fcntl.flock(self.descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def acquire(self, *, shared: bool = False, give_up: Callable[[], bool] = lambda: False) -> bool:
        while not self.try_acquire(shared=shared):
            if give_up():
                return False
            time.sleep(0.1)
        return True

    def close(self) -> None:
        os.close(self.descriptor)


class _MachineLock(FileLock):
    """One file for all users, whoever made it."""

    def __init__(self) -> None:
        # Not $TMPDIR, which differs from one user or job to the next.
        path = os.environ.get(MACHINE_LOCK_VARIABLE, "/tmp/benchsweep.lock")
        try:
            self.descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_EXCL)
            os.fchmod(self.descriptor, 0o444)
        except FileExistsError:
            self.descriptor = os.open(path, os.O_RDONLY)


@contextmanager
def machine_lock(*, shared: bool, give_up: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """Timed runs hold this alone; builds and reports share it."""
    lock = _MachineLock()
    try:
        if not lock.try_acquire(shared=shared):
            print("Waiting for another benchsweep process on this machine.", file=sys.stderr)
            lock.acquire(shared=shared, give_up=give_up)
        yield
    finally:
        lock.close()
