from benchsweep.parsers.tinyprofiler import TinyProfiler
from support import REPOSITORY

LOG = (REPOSITORY / "tests/logs/samples/tinyprofiler.txt").read_text()


def parse(text):
    parser = TinyProfiler()
    parser.feed(text)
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


def test_a_scrambled_row_is_reported_and_not_guessed():
    (run,) = parse(" ".join(LOG.replace("7.5   65.22%", "").split()))
    assert "damaged" in run.gaps[0]
    assert ("region_exclusive_avg", "Other") not in values(run)


def test_an_abort_is_the_failure_and_two_runs_stay_apart():
    aborted = "Initializing AMReX (1.2)...\namrex::Abort::3::no such solver !!!\n"
    first, second = parse(LOG + aborted)
    assert (first.failure, second.failure) == (None, "rank 3 aborted: no such solver !!!")
    assert second.values == []
