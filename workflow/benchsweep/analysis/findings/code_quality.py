"""Rules on what MAQAO says of the compiled code."""

from collections.abc import Iterator

from benchsweep.analysis.findings.finding import Evidence
from benchsweep.common.text import count

_WORTH_A_TRY = 1.2
_LEAST_USER_CODE = 50  # %


def unvectorised(evidence: Evidence) -> Iterator[str]:
    speedup = evidence.value("potential_speedup", "fully vectorised") or 0
    if speedup >= _WORTH_A_TRY:
        loops = evidence.value("loops_for_80_percent", "fully vectorised")
        where = f", 80% of it in {count(int(loops), 'loop')}" if loops else ""
        yield (
            f"Vectorising all loops would give a speed-up of up to {speedup:.2f}{where}. Read the "
            "compiler's vectorisation report for the hottest ones."
        )


def outside_user_code(evidence: Evidence) -> Iterator[str]:
    inside = evidence.value("time_in_user_code")
    if inside is not None and inside < _LEAST_USER_CODE:
        yield (
            f"Only {inside:.1f}% of the time is inside the user's code. Look at MPI, OpenMP and "
            "other libraries before tuning loops; if the code's own libraries count as foreign, "
            "name them in MAQAO's custom_categories."
        )


def missing_flags(evidence: Evidence) -> Iterator[str]:
    if flags := evidence.label("missing_flags"):
        why = ": without -g, time cannot be traced to source lines" * ("-g" in flags.split("; "))
        yield f"Some code was compiled without {flags}. Add what is missing and rebuild{why}."
