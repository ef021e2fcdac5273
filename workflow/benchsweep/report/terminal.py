"""The summary that ends a campaign."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rich import box
from rich.table import Column, Table

from benchsweep.analysis.assessment import Assessment
from benchsweep.analysis.findings import Finding
from benchsweep.analysis.summary import Pool
from benchsweep.common.ranges import compress_hosts
from benchsweep.report.cases import AppCases, cases_by_app, interval, median, percent, share_columns
from benchsweep.report.console import console, print_failures, printable

_MOST_ROWS = 40
_MOST_OF_A_KIND = {"missed-threshold": 5, "slow-node": 5}  # These fail a campaign; else one.


def _table(app: AppCases, shares: dict[str, dict[Pool, float]]) -> Table:
    headlines, checks = app.headlines[:3], app.checks
    headings = ["n", *(h for rule in headlines for h in (app.heading(rule), "95% interval"))]
    headings += [*shares, *map(app.heading, checks)]
    table = Table(
        "Case",
        *(Column(printable(heading), justify="right") for heading in headings),
        box=box.SIMPLE_HEAD,
    )
    for pool, label in list(app.labels.items())[:_MOST_ROWS]:
        samples = [pool.sample(rule.name) for rule in headlines]
        cells = [cell for sample in samples for cell in (median(sample), interval(sample))]
        cells += (percent(column.get(pool)) for column in shares.values())
        cells += (median(pool.sample(rule.name)) for rule in checks)
        table.add_row(printable(label), str(len(pool.runs)), *cells)
    if len(app.labels) > _MOST_ROWS:
        table.add_row(f"and {len(app.labels) - _MOST_ROWS:,} more in summary.csv")
    return table


def _finding_lines(findings: Iterable[Finding]) -> Iterator[str]:
    by_code: dict[str, dict[str, None]] = defaultdict(dict)
    for finding in findings:
        by_code[finding.code][finding.message] = None
    for code, messages in by_code.items():
        lines = [f"{code}: {each}" for each in list(messages)[: _MOST_OF_A_KIND.get(code, 1)]]
        if more := len(messages) - len(lines):
            lines[-1] += f" findings.csv has {more:,} more of this kind."
        yield from lines


def print_summary(assessment: Assessment) -> None:
    out = console()
    out.print()
    for app in cases_by_app([pool for pool in assessment.asked_pools if pool.is_current]):
        out.print(printable(f"{app.app}: {app.common}"), style="bold", soft_wrap=True)
        out.print(_table(app, share_columns(app, assessment.shares)))
    print_failures(assessment.results)
    for line in _finding_lines(assessment.findings):
        out.print(printable(line), soft_wrap=True)
    for verdict in ("failed", "slow", "untested"):
        if hosts := [host for host, each in assessment.hosts.items() if each == verdict]:
            out.print(f"{verdict.capitalize()} nodes: {compress_hosts(hosts)}", soft_wrap=True)
    out.print(assessment.verdict, style="bold green" if assessment.passed else "bold red")
