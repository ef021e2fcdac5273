import random
import re

import pytest

from benchsweep.parsers.tinyprofiler import TinyProfiler
from support import REPOSITORY

REAL_LOGS = REPOSITORY.parent / "shared/logs/tinyprofiler"
RULE = "-" * 40
LOG = f"""Initializing AMReX (1.2)...
MPI initialized with 4 MPI processes
AMReX (1.2) initialized
Evolve time = 3 s; This step = 1 s; Avg. per step = 1.25 s
TinyProfiler total time across processes [min...avg...max]: 10.5 ... 11 ... 1.15e+01

{RULE}
Name          NCalls  Excl. Min  Excl. Avg  Excl. Max   Max %
{RULE}
Push<3, 2>::run(a b)   12   5.25   6   7.5   65.22%
Other         7   1e-05   0.5   0.75   6.52%
{RULE}

{RULE}
Name          NCalls  Incl. Min  Incl. Avg  Incl. Max   Max %
{RULE}
Push<3, 2>::run(a b)   12   6.25   7   8.5   73.91%
{RULE}

BEGIN REGION Loop()

{RULE}
Name          NCalls  Excl. Min  Excl. Avg  Excl. Max   Max %
{RULE}
Push<3, 2>::run(a b)   10   4   4.5   5   43.48%
{RULE}
END REGION Loop()
Unused ParmParse Variables:
  [TOP]::amr.plot(nvals = 1)  :: [0]

Cpu Memory Usage:
{RULE}
Name   Nalloc  Nfree  AvgMem min  AvgMem avg  AvgMem max  MaxMem min  MaxMem avg  MaxMem max
{RULE}
make mesh   8   8   0   B   512 KiB   1 MiB   1024 KiB   300 MiB   2 GiB
{RULE}
[The Pinned Arena] max space (MB) used spread across MPI: [8 ... 12]
AMReX (1.2) finalized
"""


def parse(text, piece=10**9):
    parser, lines = TinyProfiler(), text.splitlines(keepends=True)
    for start in range(0, len(lines), piece):
        parser.feed("".join(lines[start : start + piece]))
    return parser.runs()


def values(parsed):
    return {(value.metric, value.scope): (value.value, value.unit) for value in parsed.values}


def test_every_part_is_read_with_its_unit():
    (run,) = parse(LOG)
    assert (run.gaps, run.labels["ranks"], run.labels["unused_inputs"]) == ([], "4", "amr.plot")
    assert (
        values(run).items()
        >= {
            ("step_time", ""): (1.25, "s"),
            ("total_time_max", ""): (11.5, "s"),
            ("region_calls", "Push<3, 2>::run(a b)"): (12, "calls"),
            ("region_exclusive_min", "Other"): (1e-5, "s"),
            ("region_exclusive_avg", "Push<3, 2>::run(a b)"): (6, "s"),
            ("region_inclusive_max", "Push<3, 2>::run(a b)"): (8.5, "s"),
            ("subregion_exclusive_max", "Loop() / Push<3, 2>::run(a b)"): (5, "s"),
            ("region_mean_memory_avg", "Cpu: make mesh"): (0.5, "MiB"),
            ("region_memory_max", "Cpu: make mesh"): (2048, "MiB"),
            ("arena_used", "Pinned"): (12, "MiB"),
        }.items()
    )


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


PASTED = {
    "crlf": each_line(lambda line: line + "\r"),
    "indented": each_line(lambda line: "    " + line),
    "quoted": each_line(lambda line: "> " + line),
    "labelled": each_line(lambda line: " 0: " + line),
    "coloured": each_line(lambda line: f"\x1b[1m{line}\x1b[0m"),
    "collapsed": lambda text: re.sub(" +", " ", text),
    "flattened": lambda text: " ".join(text.split()) + "\n",
    "interrupted": lambda text: text.replace("%\n", "%\nsrun: a word from the launcher\n"),
}


@pytest.mark.parametrize("paste", PASTED.values(), ids=PASTED)
def test_pasting_changes_nothing(paste):
    assert parse(paste(LOG), piece=3) == parse(LOG)


@pytest.mark.parametrize("form", ["indented", "flattened"])
def test_a_log_cut_anywhere_is_incomplete_and_never_wrong(form):
    text, whole = PASTED[form](LOG).rstrip(), values(parse(LOG)[0])
    for length in range(len(text)):
        (run,) = parse(text[:length])
        assert run.gaps, length
        assert values(run).items() <= whole.items(), length


def test_a_scrambled_row_is_reported_and_not_guessed():
    (run,) = parse(PASTED["flattened"](LOG.replace("7.5   65.22%", "")))
    assert "damaged" in run.gaps[0]
    assert ("region_exclusive_avg", "Other") not in values(run)


def test_an_abort_is_the_failure_and_two_runs_stay_apart():
    aborted = "Initializing AMReX (1.2)...\namrex::Abort::3::no such solver !!!\n"
    first, second = parse(LOG + aborted)
    assert (first.failure, second.failure) == (None, "rank 3 aborted: no such solver !!!")
    assert second.values == []


def real(name):
    if not REAL_LOGS.is_dir():
        pytest.skip("needs the collection of real logs beside the checkout")
    return next(REAL_LOGS.glob(f"{name}*")).read_text()


@pytest.mark.parametrize(
    ("name", "metric", "scope", "wanted"),
    [
        ("26.09", "region_exclusive_max", "ParticleContainer::InitRandom()", 13.8),
        ("26.09", "region_calls", "Other", 32),
        ("26.09", "region_memory_max", "Device: ParticleContainer::InitRandom()", 1930),
        ("26.09", "gpu_memory_total", "", 7965),
        ("26.09", "arena_allocated", "Main", 2286),
        ("2017", "total_time_max", "", 1.765),
        ("2017", "region_inclusive_max", "mfix_level::Evolve()", 1.734),
        (
            "2019",
            "region_exclusive_max",
            "ParticleContainer<NSR, NSI, NAR, NAI>::InitRandom()",
            1.306,
        ),
        ("24.09", "total_time_max", "", 10710),
        ("24.09", "region_calls", "FillBoundary_finish()", 12199218),
        ("25.01-amrwind-128", "region_exclusive_max", "FillBoundary_nowait()", 131.6),
        ("25.01-amrwind-4608", "region_exclusive_max", "FillBoundary_finish()", 427.6),
        ("25.10", "region_calls", "Other", 12025),
        ("25.10", "subregion_calls", "WarpX::Evolve() / Other", 5972),
    ],
)
def test_real_logs_are_whole_and_give_their_figures(name, metric, scope, wanted):
    (run,) = parse(real(name), piece=50)
    assert run.gaps == []
    assert values(run)[metric, scope][0] == wanted


def test_real_logs_of_two_runs_and_of_an_abort():
    runs = parse(real("26.03-warpx-two"))
    assert [values(run)["total_time_max", ""][0] for run in runs] == [6.497, 5.738]
    (aborted,) = parse(real("26.03-warpx-aborted"))
    assert aborted.labels["ranks"] == "56"
    assert aborted.failure.startswith("rank 0 aborted: ### ERROR : MatrixPC")


@pytest.mark.parametrize("name", ["26.09", "25.10", "25.01-amrwind-128"])
def test_real_logs_survive_pasting_and_cutting(name):
    text, generator = real(name), random.Random(5)
    whole = {key: value for key, value in values(parse(text)[0]).items() if key[0] != "step_time"}
    for paste in PASTED.values():
        pasted = paste(text)
        assert values(parse(pasted)[0]).items() >= whole.items()
        cut = values(parse(pasted[: generator.randrange(len(pasted))])[0])
        assert all(whole[key] == value for key, value in cut.items() if key[0] != "step_time")
