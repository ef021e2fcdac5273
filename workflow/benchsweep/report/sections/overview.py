"""The first screen's answers: what ran where, did it pass, how near the limit, what changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from benchsweep.analysis.assessment import Assessment
from benchsweep.analysis.comparison import Comparison
from benchsweep.analysis.ratios import Verdict
from benchsweep.analysis.status import Status
from benchsweep.common.text import count
from benchsweep.report.blocks import Cell, Section, Table
from benchsweep.report.cases import percent, words
from benchsweep.report.catalogue import Catalogue
from benchsweep.report.sections.changes import percent_change
from benchsweep.report.systems import brief, device_of

_MOST_NAMED = 3


@dataclass(frozen=True)
class Answer:
    question: str
    headline: str
    detail: str
    link: str = ""
    tone: str = ""


def _listing(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(filter(None, names)))
    more = len(distinct) - _MOST_NAMED
    return ", ".join(distinct[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def _hardware(assessment: Assessment) -> str:
    cpus = {run.provenance.get("cpu", "") for run in assessment.results.current}
    return _listing(
        [*map(brief, sorted(cpus)), *(device_of(pool).name for pool in assessment.pools)]
    )


def _period(assessment: Assessment) -> str:
    times = sorted(run.spec.started[:16] for run in assessment.results.runs if run.spec)
    if not times:
        return ""
    (day, time), (last_day, last_time) = (
        each.partition("T")[::2] for each in (times[0], times[-1])
    )
    if day != last_day:
        return f"{day} to {last_day}"
    return f"{day}, {' to '.join(dict.fromkeys([time, last_time]))} UTC"


def title(catalogue: Catalogue) -> str:
    baseline, *later = catalogue.campaigns
    return f"{later[-1]} against {baseline}" if later else baseline


def subtitle(catalogue: Catalogue) -> str:
    (baseline, first), *_ = catalogue.campaigns.items()
    if catalogue.has_several:
        return f"{count(len(catalogue.campaigns), 'campaign')}; the baseline is {baseline}"
    site = first.results.declaration.site
    return " \N{MIDDLE DOT} ".join(filter(None, [site and f"Site {site}", _period(first)]))


def _outcome(assessment: Assessment) -> tuple[str, str]:
    if assessment.passed:
        return "Passed", "good"
    is_open = assessment.results.tally.keys() <= {Status.OK, Status.PENDING}
    if is_open and not assessment.misses and "slow" not in assessment.hosts.values():
        return "Not finished", "warn"
    return "Not passed", "bad"


def _ran(name: str, assessment: Assessment, catalogue: Catalogue) -> Answer:
    runs = assessment.results.current
    apps = {run.case.app for run in runs if not run.case.is_ceiling}
    hosts = {host for run in runs for host in run.hosts}
    where = [_hardware(assessment), count(len(hosts), "node") * bool(hosts)]
    return Answer(
        "What ran where",
        f"{count(len(runs), 'run')} of {count(len(apps), 'app')}",
        catalogue.within(name, "; ".join(filter(None, where))),
        "#provenance",
    )


def _passed(name: str, assessment: Assessment, catalogue: Catalogue) -> Answer:
    outcome, tone = _outcome(assessment)
    has_failures = assessment.results.tally.keys() - {Status.OK, Status.PENDING}
    places = {
        "#failures": has_failures,
        "#thresholds": assessment.trials,
        "#nodes": assessment.hosts,
    }
    link = next((place for place, exists in places.items() if exists), "")
    return Answer("Did it pass", outcome, catalogue.within(name, assessment.verdict), link, tone)


def _limit(assessment: Assessment) -> Iterator[Answer]:
    shares = [share for share in assessment.shares.values() if share.pool.is_current]
    for name, known in (
        ("the measured ceiling", [(s.of_ceiling, s) for s in shares if s.of_ceiling]),
        ("the data sheet", [(s.of_datasheet, s) for s in shares if s.of_datasheet]),
    ):
        if known:
            known.sort(key=lambda pair: pair[0])
            (least, _), (most, best) = known[0], known[-1]
            case = words(best.pool.axes, ["app", "precision", "backend"])
            yield Answer(
                "How near the limit",
                " to ".join(dict.fromkeys([percent(least), percent(most)])),
                f"of {name}. Highest: {case}, bound by {best.bound}.",
                "#machine",
            )
            return


def _changed(comparison: Comparison, baseline: str) -> Answer:
    tally, judged = comparison.tally, comparison.judged
    counts = {"broken": len(comparison.broken)} | {v.value: n for v, n in tally.items()}
    parts = [f"{number:,} {word}" for word, number in counts.items() if number]
    decided = len(parts) - sum(v in tally for v in (Verdict.INCONCLUSIVE, Verdict.SAME)) or 1
    detail = f"against {baseline}" + "".join(f"; {part}" for part in parts[decided:]) + "."
    for verdict, change in zip(
        (Verdict.SLOWER, Verdict.FASTER), judged[:1] + judged[-1:], strict=False
    ):
        if change.ratio.verdict is verdict:
            case = words(change.axes, ["app", "precision"])
            detail += f" Most: {case}, {percent_change(change.ratio.value)}."
            break
    tone = "bad" if comparison.regressed else "good" if Verdict.FASTER in tally else ""
    headline = ", ".join(parts[:decided]) or "No case matches"
    return Answer("What changed", headline, detail, "#changes", tone)


def answers(catalogue: Catalogue, comparisons: Sequence[Comparison]) -> list[Answer]:
    """Of the last campaign; `campaigns_section` has them all."""
    name, assessment = list(catalogue.campaigns.items())[-1]
    return [
        _ran(name, assessment, catalogue),
        _passed(name, assessment, catalogue),
        *_limit(assessment),
        *(_changed(each, next(iter(catalogue.campaigns))) for each in comparisons[-1:]),
    ]


def campaigns_section(catalogue: Catalogue, comparisons: Sequence[Comparison]) -> Section:
    changes = [Cell("baseline", tone="quiet")]
    for comparison in comparisons:
        answer = _changed(comparison, "")
        changes.append(Cell(answer.headline, tone=answer.tone))
    rows = [
        [
            Cell(name),
            Cell(assessment.results.declaration.site),
            Cell(_hardware(assessment)),
            Cell(_period(assessment)),
            Cell(_outcome(assessment)[0], tone=_outcome(assessment)[1], note=assessment.verdict),
            change,
        ]
        for (name, assessment), change in zip(catalogue.campaigns.items(), changes, strict=True)
    ]
    columns = ["Campaign", "Site", "Hardware", "When", "Verdict", "Change"]
    blocks = [Table("What ran where", columns, rows)] * catalogue.has_several
    return Section("campaigns", "Campaigns", "", blocks)
