"""The command of the build and run rules: python -X utf8 -m benchsweep.execution.job MARKER.

It works through one frozen batch. A failed run is data, so it still writes the marker.
Commands and inputs are written as UTF-8, like the config that they come from, in any locale.
"""

import os
import signal
import sys
import threading
from pathlib import Path

from benchsweep.common.errors import EXIT_FAILED, EXIT_OK, clean_errors
from benchsweep.execution.building import make_build
from benchsweep.execution.context import JobContext
from benchsweep.execution.liveness import local_jobs_lock, stop_with_main_process
from benchsweep.execution.processes import adopt_orphans, end_descendants
from benchsweep.execution.programs import ProgramError
from benchsweep.execution.running import make_run
from benchsweep.store.folder import Store
from benchsweep.store.records import Batch

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _work_through(store: Store, batch: Batch, stop: threading.Event) -> int:
    context = JobContext(store, batch, stop)
    status = EXIT_OK
    for position, item in enumerate(batch.items):
        if store.attempt(batch, item).is_claimed:
            continue
        planned = batch.builds[item.id] if batch.kind == "build" else batch.cases[item.case]
        if position and context.seconds_left() < planned.time_limit_s:
            break  # The next round takes the rest.
        with context.machine_to_itself(shared=batch.kind == "build"):
            if stop.is_set():
                break
            if batch.kind == "run":
                make_run(context, item)
            elif not make_build(context, item) and batch.feeds_queue:
                status = EXIT_FAILED
    return EXIT_FAILED if stop.is_set() else status


def _worker(store: Store, batch: Batch, parent_pipe: int) -> int:
    stop = threading.Event()
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())

    def stop_with_parent() -> None:
        os.read(parent_pipe, 1)
        stop.set()

    threading.Thread(target=stop_with_parent, daemon=True).start()
    adopt_orphans()
    if batch.allocation is None:
        os.setsid()
        local_jobs_lock(store).acquire(shared=True)
        stop_with_main_process(stop)
    try:
        return _work_through(store, batch, stop)
    except ProgramError as error:
        print(f"error: {error}", file=sys.stderr)
        return EXIT_FAILED


def main(marker: Path) -> int:
    """Two processes watch each other, so that killing either one leaves no benchmark running."""
    store, batch_id = Store.of_marker(marker)
    batch = store.batch(batch_id)
    adopt_orphans()
    reading, writing = os.pipe()
    if (worker := os.fork()) == 0:
        os.close(writing)
        return _worker(store, batch, reading)
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: os.write(writing, b"!"))
    failed = os.waitpid(worker, 0)[1]
    end_descendants()
    if not failed:
        marker.touch()
    return EXIT_FAILED if failed else EXIT_OK


if __name__ == "__main__":
    with clean_errors():
        sys.exit(main(Path(sys.argv[1]).absolute()))
