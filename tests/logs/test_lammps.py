"""LAMMPS's logs, on samples of our own and from LAMMPS itself."""

import shutil
import subprocess

import pytest

from support import need

from .reading import PASTES, parse, sample, status, values

LOG = sample("lammps")


@pytest.mark.parametrize("paste", [str, PASTES["flattened"]])
def test_the_error_of_a_loader_does_not_fail_a_lammps_run(paste):
    log = sample("lammps", ("  using 2", "Threads are not set. (src/comm.cpp:9)\n  using 2"))
    (run,) = parse(paste(f"ERROR: ld.so: object 'x.so' cannot be preloaded\n{log}"))
    assert status(run) == "ok"


def test_real_lammps_gives_a_run_for_each_block_and_one_for_its_error(tmp_path):
    need(shutil.which("lmp"), "needs LAMMPS as lmp")
    script = """
        lattice fcc 0.8442
        region box block 0 4 0 4 0 4
        create_box 1 box
        create_atoms 1 box
        mass 1 1
        velocity all create 1.0 1
        pair_style lj/cut 2.5
        pair_coeff 1 1 1 1
        fix 1 all nve
        run 0
        run 10 post no
        timer full
        thermo_style multi
        run 30
        minimize 0 0 3 30
        nonsense
    """
    screen = subprocess.run(["lmp"], input=script.encode(), cwd=tmp_path, capture_output=True)
    for runs in (parse(screen.stdout), parse(tmp_path / "log.lammps")):
        assert [status(run) for run in runs] == ["ok"] * 4 + ["failed"]
        assert [run.labels["steps"] for run in runs[:3]] == ["0", "10", "30"]
        assert [run.labels.get("kind") for run in runs[2:4]] == [None, "minimize"]
        assert runs[4].failure.startswith("Unknown command: nonsense")
        found = {key: value for key, (value, _) in values(runs[2]).items()}
        parts = [value for (metric, _), value in found.items() if metric == "region_exclusive_avg"]
        assert found["atoms", ""] == 4 * 4**3
        assert sum(parts) == pytest.approx(found["loop_time", ""], rel=1e-3)


@pytest.mark.parametrize(
    ("banner", "labels"),
    [
        (
            "- Using acceleration for lj/cut:\nDevice 0: Example 9, 80 CUs, 1.5 GHZ",
            {"accelerator": "gpu", "backend": "gpu", "device": "Example 9"},
        ),
        ("Using INTEL Package without Coprocessor.", {"accelerator": "intel"}),
        ("(1) pair lj/cut/gpu, perpetual", {"accelerator": "gpu", "backend": "gpu"}),
        ("(1) pair eam/opt, perpetual", {"accelerator": "opt"}),
        ("using multi-threaded neighbor list subroutines", {"accelerator": "omp"}),
    ],
)
def test_lammps_names_the_package_that_accelerated_it(banner, labels):
    (plain,) = parse(sample("lammps"))
    (run,) = parse(sample("lammps", ("Per MPI rank", f"{banner}\nPer MPI rank")))
    assert run.labels == plain.labels | labels


def test_a_block_without_a_summary_has_the_threads_that_package_omp_set():
    start = LOG.partition("Performance")[0]
    start = start.replace("Created", "set 8 OpenMP thread(s) per MPI task\nCreated")
    (run,) = parse(f"{start}Total wall time: 0:00:03\n")
    assert (run.labels["ranks"], run.labels["threads"]) == ("1", "8")


def test_pastes_that_start_after_the_loop_time_give_the_printed_rates_and_are_incomplete():
    paste = LOG[LOG.index("Performance") : LOG.index("Total wall")]
    runs = parse(paste + paste.replace("4.000 Matom", "250.000 katom"))
    assert [values(run)["atom_steps", ""][0] for run in runs] == [4, 0.25]
    assert [values(run)["region_exclusive_max", "Pair"][0] for run in runs] == [2, 2]
    assert {status(run) for run in runs} == {"incomplete"}


def test_an_error_of_several_lines_that_is_pasted_alone_is_a_failed_run():
    (run,) = parse("ERROR: No such style.\nTry another. (src/force.cpp:2)\nLast input line: x\n")
    assert run.failure == "No such style. Try another. (src/force.cpp:2)"


def test_the_error_of_one_rank_survives_labelling_and_flattening():
    log = LOG.partition("Loop time")[0] + "ERROR on proc 0: Divide by 0 (src/variable.cpp:7)\n"
    (run,) = parse(PASTES["flattened"](PASTES["labelled"](log)))
    assert run.failure == "Divide by 0 (src/variable.cpp:7)"


@pytest.mark.parametrize(
    "rows",
    [
        "keywords: ['Step', 'Temp', ]\ndata:\n  - [0, 1.5, ]\n  - [50, 1.25, ]\n  - [10",
        "---- Step  0 ---- CPU = 0 (sec) ----\nTemp = 1\n---- Step  50 ---- CPU = 1 (sec) ----\n",
    ],
    ids=["yaml", "multi"],
)
def test_a_killed_run_gives_its_last_step_in_any_thermo_style(rows):
    (run,) = parse(LOG.partition("   Step")[0] + rows)
    assert (status(run), values(run)["last_step", ""][0]) == ("incomplete", 50)


def test_the_log_of_several_partitions_says_where_their_figures_are():
    (run,) = parse("LAMMPS (2 Aug 2023)\nRunning on 4 partitions of processors\n")
    assert "4 partitions have their figures in logs such as log.lammps.0" in run.gaps[0]
