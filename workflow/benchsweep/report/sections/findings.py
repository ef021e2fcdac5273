"""What a reader should know about the results."""

from collections import defaultdict
from collections.abc import Iterator

from benchsweep.report.blocks import Cell, Link, Note, Section, Table, first_of
from benchsweep.report.catalogue import Catalogue

_ON_FIRST_SCREEN, _MOST_OF_A_KIND = 3, 25

_Logs = dict[tuple[str, str], str]  # the link to a log, by campaign and message


def _by_code(catalogue: Catalogue) -> dict[str, _Logs]:
    """In the order of importance that the analysis gave them; the last campaign's first."""
    found: dict[str, _Logs] = defaultdict(dict)
    for name, assessment in reversed(catalogue.campaigns.items()):
        runs = {run.id: run for run in assessment.results.runs}
        for finding in assessment.findings:
            run = runs.get(finding.run_id)
            source = f"{run.source.name}: " if run and run.source else ""
            own, key = found[finding.code], (name, source + finding.message)
            if key not in own:
                is_shown = len(own) < _MOST_OF_A_KIND
                own[key] = catalogue.file_link(run.log) if run and is_shown else ""
    return found


def top_findings(catalogue: Catalogue) -> Iterator[Note]:
    """One of each kind, so that a hundred slow nodes hide nothing else."""
    for code, messages in list(_by_code(catalogue).items())[:_ON_FIRST_SCREEN]:
        more = [Link(f"{len(messages) - 1:,} more", "#findings")] * (len(messages) > 1)
        yield Note(catalogue.within(*next(iter(messages))), code, "warn", more)


def findings_section(catalogue: Catalogue) -> Section:
    found = _by_code(catalogue)
    rows = [
        [
            Cell(code, tone="warn"),
            catalogue.campaign_cell(name),
            Cell(message, is_advice=True),
            Cell(links=[Link("log", log)] * bool(log)),
        ]
        for code, messages in found.items()
        for (name, message), log in list(messages.items())[:_MOST_OF_A_KIND]
    ]
    total = sum(map(len, found.values()))
    columns = ["Kind", "Campaign", "Evidence, and what to do", "Log"]
    caption = first_of(len(rows), total, "findings", "findings.csv")
    table = Table("The weightiest kinds first", columns, rows, caption)
    return Section("findings", "Findings", "", [table] * bool(rows))
