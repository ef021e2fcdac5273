"""Rules on figures that cannot be true."""

from collections.abc import Iterator

from benchsweep.analysis.findings.finding import Evidence


def implausible_value(evidence: Evidence) -> Iterator[str]:
    for value, doubt in evidence.run.doubts.items():
        if doubt.code == "implausible-value":
            name = f"{value.metric} ({value.scope})" if value.scope else value.metric
            yield (
                f"{name} is {value.value:.10g} {value.unit}: {doubt.reason}. It is kept out of "
                "the statistics; measure it again, or by other means."
            )


def inconsistent_log(evidence: Evidence) -> Iterator[str]:
    found = evidence.run.doubts.values()
    for reason in {each.reason for each in found if each.code == "inconsistent-log"}:
        yield (
            f"{reason}. The row is kept out of the statistics. The log may have been edited or "
            "garbled; ask for the original."
        )
