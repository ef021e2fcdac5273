"""The first screen's answers: what ran where, did it pass, how near the limit, what changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from benchsweep.analysis.assessment import Assessment
from benchsweep.analysis.comparison import Comparison
from benchsweep.analysis.ratios import Verdict
from benchsweep.analysis.status import Status
from benchsweep.common.text import count
from benchsweep.report.blocks import Cell, Section, Table
from benchsweep.report.cases import percent
from benchsweep.report.catalogue import Catalogue
from benchsweep.report.labels import SEPARATOR, words
from benchsweep.report.sections.changes import percent_change
from benchsweep.report.systems import brief, device_of

_MOST_NAMED = 3
_NOT_PASSED = "Not passed"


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


def _hardware(*assessments: Assessment) -> str:
    cpus = {run.provenance.get("cpu", "") for each in assessments for run in each.results.current}
    devices = (device_of(pool).name for each in assessments for pool in each.pools)
    return _listing([*map(brief, sorted(cpus)), *devices])


def _period(assessment: Assessment) -> str:
    times = sorted(
        run.spec.started[:16] for run in assessment.results.runs if run.spec and run.spec.started
    )
    if not times:
        return ""
    (day, time), (last_day, last_time) = (
        each.partition("T")[::2] for each in (times[0], times[-1])
    )
    if day != last_day:
        return f"{day} to {last_day}"
    return f"{day}, {' to '.join(dict.fromkeys([time, last_time]))} UTC"


def title(catalogue: Catalogue, comparisons: Sequence[Comparison]) -> str:
    baseline, *later = catalogue.campaigns
    return f"{later[-1]} against {baseline}" if comparisons else _listing(catalogue.campaigns)


def subtitle(catalogue: Catalogue, comparisons: Sequence[Comparison]) -> str:
    (baseline, first), *_ = catalogue.campaigns.items()
    if catalogue.has_several:
        return count(len(catalogue.campaigns), "campaign") + f"; the baseline is {baseline}" * bool(
            comparisons
        )
    site = first.results.declaration.site
    imported = sum(run.source is not None for run in first.results.runs)
    parts = [site and f"Site {site}", _period(first)]
    return SEPARATOR.join(
        filter(None, parts + [f"{count(imported, 'run')} imported"] * bool(imported))
    )


def _outcome(assessment: Assessment) -> tuple[str, str]:
    runs = assessment.results.current
    if runs and all(run.source for run in runs):  # Nothing was put to a test here.
        usable = assessment.results.tally.get(Status.OK, 0)
        return f"{usable:,} of {len(runs):,} usable", "good" if assessment.passed else "warn"
    if assessment.passed:
        return "Passed", "good"
    is_open = assessment.results.tally.keys() <= {Status.OK, Status.PENDING}
    if is_open and not assessment.misses and "slow" not in assessment.hosts.values():
        return "Not finished", "warn"
    return _NOT_PASSED, "bad"


def _ran(catalogue: Catalogue) -> Answer:
    assessments = catalogue.campaigns.values()
    runs = [run for each in assessments for run in each.results.current]
    apps = {run.case.app for run in runs if not run.case.is_ceiling}
    hosts = {host for run in runs if not run.source for host in run.hosts}
    where = [_hardware(*assessments), count(len(hosts), "node") * bool(hosts)]
    return Answer(
        "What ran where",
        f"{count(len(runs), 'run')} of {count(len(apps), 'app')}",
        "; ".join(filter(None, where)),
        "#campaigns" if catalogue.has_several else "#provenance",
    )


def _passed(catalogue: Catalogue) -> Answer:
    *earlier, (name, assessment) = catalogue.campaigns.items()
    outcome, tone = _outcome(assessment)
    places = {
        "#failures": assessment.results.tally.keys() - {Status.OK, Status.PENDING},
        "#thresholds": assessment.trials,
        "#nodes": assessment.hosts,
    }
    link = next((place for place, exists in places.items() if exists), "")
    detail = catalogue.within(name, assessment.verdict)
    if others := _listing(name for name, each in earlier if _outcome(each)[0] == _NOT_PASSED):
        detail += f" Not passed: {others}."
    return Answer("Did it pass", outcome, detail, link, tone)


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


def _changed(comparison: Comparison) -> Answer:
    tally, judged = comparison.tally, comparison.judged
    counts = {"broken": len(comparison.broken)} | {v.value: n for v, n in tally.items()}
    parts = {word: f"{n:,}\N{NO-BREAK SPACE}{word}" for word, n in counts.items() if n}
    moved = [parts.pop(word) for word in ("broken", "slower", "faster") if word in parts]
    sentences = [", ".join(parts.values())] if moved else []
    for verdict, word, order in ((Verdict.SLOWER, "Worst", 1), (Verdict.FASTER, "Best", -1)):
        if change := next((c for c in judged[::order] if c.ratio.verdict is verdict), None):
            case = words(change.axes, ["app", "precision", "screened"])
            sentences.insert(0, f"{word}: {case}, {percent_change(change.ratio.value)}")
            break
    if facts := _listing(each.fact for each in comparison.differences):
        sentences.append(f"What differs: {facts}")
    tone = "bad" if comparison.regressed else "good" if Verdict.FASTER in tally else ""
    headline = ", ".join(moved or parts.values()) or "No case matches"
    detail = " ".join(f"{sentence}." for sentence in sentences if sentence)
    return Answer("What changed", headline, detail, "#changes", tone)


def answers(catalogue: Catalogue, comparisons: Sequence[Comparison]) -> list[Answer]:
    """Verdicts are on the last campaign; `campaigns_section` has them all."""
    *_, last = catalogue.campaigns.values()
    return [_ran(catalogue), _passed(catalogue), *_limit(last), *map(_changed, comparisons[-1:])]


def campaigns_section(catalogue: Catalogue, comparisons: Sequence[Comparison]) -> Section:
    changes = (
        [Cell("baseline", tone="quiet")] if comparisons else [Cell()] * len(catalogue.campaigns)
    )
    for comparison in comparisons:
        answer = _changed(comparison)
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
