"""A folder of a run's own that shows the app's files, and keeps what the run writes."""

import contextlib
import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

# Larger files and folders are linked. Copying them for every run would cost more than many runs.
_LARGEST_COPY_BYTES = 1 << 20
_MOST_FILES = 200


def _is_crowded(folder: Path) -> bool:
    return any(True for _ in itertools.islice(folder.rglob("*"), _MOST_FILES, None))


def _mirror(source: Path, target: Path) -> Iterator[Path]:
    """Yields what it makes, each folder after its content."""
    target.mkdir()
    for entry in source.iterdir():
        twin = target / entry.name
        if entry.is_dir() and not entry.is_symlink() and not _is_crowded(entry):
            yield from _mirror(entry, twin)
            continue
        is_plain = entry.is_file() and not entry.is_symlink()
        status = entry.lstat()
        if is_plain and status.st_size <= _LARGEST_COPY_BYTES and not status.st_mode & 0o111:
            shutil.copy2(entry, twin)
        else:
            if is_plain and status.st_mode & 0o222:
                entry.chmod(status.st_mode & ~0o222)  # No run may change it for the next.
            twin.symlink_to(os.path.relpath(entry, target))
        yield twin
    yield target


def _version(path: Path) -> tuple[int, int, int]:
    status = path.lstat()
    return status.st_ino, status.st_mtime_ns, status.st_size


@contextlib.contextmanager
def working_folder(folder: Path, home: Path, script: Path, text: str) -> Iterator[None]:
    """Afterwards only new and changed files are left, and no folder if there are none."""
    made = {path: _version(path) for path in _mirror(home, folder)}
    script.write_text(text)
    try:
        yield
    finally:
        script.unlink(missing_ok=True)
        for path, version in made.items():
            with contextlib.suppress(OSError):
                if path.is_dir() and not path.is_symlink():
                    path.rmdir()
                elif _version(path) == version:
                    path.unlink()
