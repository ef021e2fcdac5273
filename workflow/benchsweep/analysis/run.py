"""One run, ours or imported, with all that is known of it."""

import functools
from dataclasses import dataclass, field
from pathlib import Path

from benchsweep.analysis.plausibility import Doubt, doubts
from benchsweep.analysis.status import Status
from benchsweep.campaign.cases import Case
from benchsweep.campaign.identity import digest
from benchsweep.parsers.parsed import Parsed, Value
from benchsweep.store.records import Record, Spec

_BUILD_FACTS = ("binary_sha256", "programs_sha256", "compiler", "mpi")


@dataclass(frozen=True)
class Source:
    """Where an imported run is from."""

    name: str  # of its file or folder
    log_format: str
    build: str  # from the versions that its log gives


@dataclass(frozen=True)
class Run:
    """One attempt at one repeat of a case."""

    id: str
    case: Case
    repeat: int
    is_current: bool  # The campaign, as last declared, asks for it.
    status: Status = Status.PENDING
    cause: str = ""
    attempt: int | None = None
    spec: Spec | None = None
    record: Record | None = None
    parsed: Parsed = field(default_factory=Parsed)
    log: Path | None = None  # its own, or that of its failed build
    source: Source | None = None
    files: Path | None = None  # the folder for what it wrote, which may not exist

    @property
    def job_id(self) -> str:
        return (self.spec and self.spec.job_id) or ""

    @property
    def provenance(self) -> dict[str, str]:
        return self.spec.provenance if self.spec else {}

    @property
    def hosts(self) -> list[str]:
        seen = {rank.host for rank in (*self.parsed.launched, *self.parsed.ranks)}
        if self.source:
            seen = set(filter(None, self.parsed.labels.get("hosts", "").split(",")))
        return sorted(seen or self.case.screened or filter(None, [self.provenance.get("host")]))

    @functools.cached_property
    def doubts(self) -> dict[Value, Doubt]:
        return doubts(self.parsed)

    @functools.cached_property
    def build(self) -> str:
        """Names the binary, its compiler and its MPI. Runs are pooled only where it is the same."""
        if self.source:
            return self.source.build
        facts = [self.provenance.get(key) for key in _BUILD_FACTS]
        return digest(facts)[:8] if any(facts) else ""
