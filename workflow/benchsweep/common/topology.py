"""The cores, caches and memory that this process may use, read from Linux's own files."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchsweep.common.ranges import expand_cpus


@dataclass(frozen=True)
class Cache:
    level: int
    size_bytes: int
    instances: int


@dataclass(frozen=True)
class Topology:
    cores: tuple[tuple[int, ...], ...]  # the hardware threads of each core, socket by socket
    caches: tuple[Cache, ...]
    memory_bytes: int

    @property
    def last_cache_bytes(self) -> int | None:
        return self.caches[-1].size_bytes * self.caches[-1].instances if self.caches else None


def read_text(path: Path) -> str:
    """A kernel file's content, or nothing where this kernel does not have it."""
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def _cores(folder: Path, allowed: set[int]) -> tuple[tuple[int, ...], ...]:
    found = set()
    for cpu in allowed:
        facts = folder / f"cpu{cpu}" / "topology"
        siblings = set(expand_cpus(read_text(facts / "thread_siblings_list"))) & allowed
        socket = int(read_text(facts / "physical_package_id") or 0)
        found.add((socket, tuple(sorted(siblings | {cpu}))))
    return tuple(threads for _, threads in sorted(found))


def _caches(folder: Path, cpus: Iterable[int]) -> tuple[Cache, ...]:
    owners: dict[tuple[int, int], set[str]] = {}
    for cpu in cpus:
        for index in folder.glob(f"cpu{cpu}/cache/index*"):
            size = re.fullmatch(r"(\d+)([KM])", read_text(index / "size"))
            if size and read_text(index / "type") != "Instruction":
                key = int(read_text(index / "level")), int(size[1]) << {"K": 10, "M": 20}[size[2]]
                owners.setdefault(key, set()).add(read_text(index / "shared_cpu_list"))
    return tuple(Cache(*key, len(sharers)) for key, sharers in sorted(owners.items()))


def _memory_bytes(root: Path) -> int:
    """The node's memory, or the least limit of this process's control groups and their parents."""
    total = re.search(r"MemTotal:\s*(\d+)", read_text(root / "proc/meminfo"))
    bounds = [int(total[1]) << 10] if total else []
    for line in read_text(root / "proc/self/cgroup").splitlines():
        _, controller, path = line.split(":", 2)
        name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)
        group = Path(path.lstrip("/"))
        for each in (group, *group.parents) if name else ():
            limit = read_text(root / "sys/fs/cgroup" / controller / each / str(name))
            bounds += [int(limit)] if limit.isdigit() else []
    return min(bounds, default=0)


def read_topology(root: Path = Path("/"), allowed: set[int] | None = None) -> Topology:
    if allowed is None:
        has_masks = hasattr(os, "sched_getaffinity")  # A dry run may happen on a Mac.
        allowed = os.sched_getaffinity(0) if has_masks else set(range(os.cpu_count() or 1))
    folder = root / "sys/devices/system/cpu"
    cores = _cores(folder, allowed)
    return Topology(cores, _caches(folder, (core[0] for core in cores)), _memory_bytes(root))
