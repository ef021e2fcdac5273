"""What a reader should know about the results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from benchsweep.report.blocks import Block, Cell, Fold, Link, Note, Section, Table, first_of
from benchsweep.report.catalogue import Catalogue

_ON_FIRST_SCREEN, _UNFOLDED, _MOST_OF_A_KIND = 3, 3, 25

_Logs = dict[tuple[str, str], str]  # the link to a log, by campaign and message


def _by_code(catalogue: Catalogue, names: Iterable[str]) -> dict[str, _Logs]:
    """In the order of importance that the analysis gave them; the first campaign named leads."""
    found: dict[str, _Logs] = defaultdict(dict)
    for name in names:
        assessment = catalogue.campaigns[name]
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
    for code, messages in list(_by_code(catalogue, catalogue.foremost).items())[:_ON_FIRST_SCREEN]:
        more = [Link(f"{len(messages) - 1:,} more", "#findings")] * (len(messages) > 1)
        yield Note(catalogue.within(*next(iter(messages))), code, "warn", more)


def _rows(catalogue: Catalogue, found: dict[str, _Logs], part: slice) -> list[list[Cell]]:
    return [
        [
            Cell(code, tone="warn"),
            catalogue.campaign_cell(name),
            Cell(message, is_advice=True),
            Cell(links=[Link("log", log)] * bool(log)),
        ]
        for code, messages in found.items()
        for (name, message), log in list(messages.items())[part]
    ]


def findings_section(catalogue: Catalogue) -> Section:
    found = _by_code(
        catalogue, dict.fromkeys([*catalogue.foremost, *reversed(catalogue.campaigns)])
    )
    first = _rows(catalogue, found, slice(_UNFOLDED))
    rest = _rows(catalogue, found, slice(_UNFOLDED, _MOST_OF_A_KIND))
    columns = ["Kind", "Campaign", "Evidence, and what to do", "Log"]
    blocks: list[Block] = [Table("The weightiest kinds first", columns, first)] * bool(first)
    if rest:
        more = {code: len(messages) - _UNFOLDED for code, messages in found.items()}
        kinds = ", ".join(f"{number:,} {code}" for code, number in more.items() if number > 0)
        total = sum(map(len, found.values())) - len(first)
        caption = first_of(len(rest), total, "further findings", "findings.csv")
        blocks.append(
            Fold(f"More of the same kinds: {kinds}", [Table("More", columns, rest, caption)])
        )
    return Section("findings", "Findings", "", blocks)
