"""What is particular to each format, on samples of our own."""

import shutil
import subprocess

import pytest

from benchsweep.parsers.maqao import read_experiment
from support import need

from .reading import PASTES, SAMPLES, parse, sample, status, values

WHOLE_SAMPLES = {
    "fluidx3d": (
        {"device": "Example GPU 9000", "devices": "2", "driver": "555.1 (Linux)"}
        | {"precision": "fp32", "grid": "400x200x200", "domains": "2", "version": "2.9"},
        {
            ("mlups_peak", ""): (4010, "MLUP/s"),
            ("mlups", ""): (4000, "MLUP/s"),
            ("bandwidth", ""): (612, "GB/s"),
            ("domain_memory", ""): (717, "MiB"),
            ("device_memory", "device 1"): (8192, "MiB"),
        },
    ),
    "lammps": (
        {"ranks": "4", "threads": "2", "version": "2 Aug 2023 - Update 3"},
        {
            ("atom_steps", ""): (4, "Matom-step/s"),
            ("tau_per_day", ""): (34560, "tau/day"),
            ("cpu_use", ""): (198.5, "%"),
            ("wall_time", ""): (63, "s"),
            ("memory_max", ""): (12.25, "MiB"),
            ("region_exclusive_max", "Pair"): (2, "s"),  # of the ranks, not of the threads
            ("region_exclusive_avg", "Other"): (0.125, "s"),
            ("neighbours_per_atom", ""): (37.25, ""),
            ("dangerous_builds", ""): (12, ""),
        },
    ),
    "memspeed": (
        {"ranks": "4", "nodes": "2", "threads": "2", "hosts": "node-a,node-b"}
        | {"cpu": "Exämple CPU 8", "bindings": "rank 0: 0-1"},
        {
            ("cache_size", "L1"): (32, "KiB"),
            ("fp64_peak", "core"): (40, "GFLOP/s"),
            ("fp64_peak", "thread"): (20, "GFLOP/s"),
            ("read_latency", "memory/thread"): (180, "ns"),
            ("read_bandwidth", "memory/core"): (12, "GB/s"),
            ("bypass_bandwidth", "memory/thread"): (5, "GB/s"),
            ("stencil_rate", "memory/core"): (0.25, "Gupdate/s"),
            ("stencil_rate", "memory/thread"): (0.2, "Gupdate/s"),
            ("stencil_rate_printed", "memory/thread"): (0.4, "Gupdate/s"),
            ("mpi_latency", "intra-node"): (0.45, "us"),
            ("mpi_bandwidth", "inter-node"): (11.25, "GB/s"),
        },
    ),
    "exastamp": (
        {"ranks": "4", "threads": "4", "version": "3.1.4", "particles": "2500", "steps": "200"},
        {
            ("total_time", ""): (8, "s"),
            ("loop_time", ""): (6.5, "s"),
            ("first_energy", ""): (-1.25, "eV/particle"),
            ("region_exclusive_avg", "sim"): (0.5, "s"),
            ("region_gpu_time", "sim/compute_loop/force"): (3.5, "s"),
            ("region_inclusive_share", "sim/compute_loop/force"): (50, "%"),
            ("region_imbalance_max", "sim/compute_loop/ghost_update"): (1.5, ""),
            ("region_inclusive_avg", "sim/compute_loop/ghost_update #2"): (0.5, "s"),
        },
    ),
    "maqao.md": (
        {"ranks": "4", "threads": "8", "nodes": "2", "program": "solver"}
        | {"flags": "solver: GNU C17 -O3 -g -march=native"},
        {
            ("profiled_time", ""): (118.25, "s"),
            ("potential_speedup", "perfect runtime"): (1.02, ""),
            ("potential_speedup", "perfect runtime and balance"): (1.05, ""),
            ("loops_for_80_percent", "fully vectorised"): (12, ""),
        },
    ),
    "maqao.html": (
        {"maqao": "2.21.1", "command": "<executable> -n 5", "flags": "solver: GNU C17 -g"}
        | {"missing_flags": "-O2, -O3 or -Ofast; -funroll-loops"},
        {("total_time", ""): (120.5, "s"), ("time_in_loops", ""): (85.5, "%")},
    ),
    "global_metrics": (
        {"experiment_type": "MPI; OpenMP"},
        {
            ("time_in_user_code", ""): (90.512, "%"),
            ("potential_speedup", "fully vectorised"): (1.1525, ""),
        },
    ),
}


@pytest.mark.parametrize("name", WHOLE_SAMPLES)
def test_a_sample_gives_its_labels_and_its_figures_in_our_units(name):
    (run,), (labels, figures) = parse(sample(name)), WHOLE_SAMPLES[name]
    assert status(run) == "ok"
    assert {key: run.labels.get(key) for key in labels} == labels
    assert {key: values(run).get(key) for key in figures} == figures


def test_one_file_may_hold_several_formats_and_several_runs_of_each():
    names = ["fluidx3d", "lammps", "memspeed", "exastamp", "tinyprofiler"]
    runs = parse("".join(sample(name) * 2 for name in names))
    alone = [values(parse(sample(name))[0]) for name in names]
    assert [alone.count(values(run)) for run in runs] == [1] * 10
    assert {status(run) for run in runs} == {"ok"}


BOX = sample("fluidx3d")
BEFORE_PEAK, PEAK_ROW = BOX[: BOX.index("| Info: Peak")], BOX[BOX.index("| Info: Peak") :]
FROM_GRID = BOX[BOX.index("|-----------------.") :]


def peaks(runs):
    return [values(run).get(("mlups_peak", ""), [None])[0] for run in runs]


@pytest.mark.parametrize("paste", [str, PASTES["flattened"]], ids=["lines", "flat"])
@pytest.mark.parametrize(
    "prose",
    [
        "My other card: Peak MLUPs/s = 4021, at 215W",
        "Here it ends with Info: Peak MLUPs/s = 4021 as well",
        "| Card | Bandwidth | GB | MLUPs |\n| 3090 | 936 GB/s | 24 | 5418 |",
    ],
)
def test_a_figure_in_someones_prose_belongs_to_no_run(prose, paste):
    runs = parse(paste(f"{BOX}\n{prose}\n\n{BEFORE_PEAK}\n{prose}\n"))
    assert peaks(runs) == [4010, None]
    assert [values(run)["mlups", ""][0] for run in runs] == [4000, 4000]


def test_the_peak_row_of_the_next_post_does_not_complete_a_cut_run():
    cut, other = parse(f"```\n{BEFORE_PEAK}```\nMine:\n```\n{PEAK_ROW}```\n")
    assert (peaks([cut, other]), other.labels) == ([None, 4010], {})


def test_a_grid_has_the_device_above_only_if_the_box_goes_on_unbroken():
    runs = parse(f"{BOX}{FROM_GRID}\nAnd this is my laptop:\n{FROM_GRID}")
    assert [run.labels.get("device") for run in runs] == ["Example GPU 9000"] * 2 + [None]


def test_two_domains_on_one_device_count_as_one_device():
    (run,) = parse(sample("fluidx3d", ("Device ID      | 1", "Device ID      | 0")))
    assert (run.labels["devices"], run.labels["domains"]) == ("1", "2")


def test_a_wrapped_error_is_the_cause_of_a_failed_run():
    error = '| Error: Device "Example GPU 9000" does not have |\n|        enough memory. |\n'
    (run,) = parse(BOX[: BOX.index("|-----------------.")] + error + "| Info: Goodbye. |\n")
    assert run.failure == 'Device "Example GPU 9000" does not have enough memory.'


def test_the_first_progress_rows_are_no_result():
    (run,) = parse(BEFORE_PEAK.replace("9990  90%", "   1   0%"))
    assert ("mlups", "") not in values(run)


def test_a_skipped_test_does_not_borrow_the_next_result():
    (run,) = parse(sample("memspeed"))
    assert run.skips["read_latency in L3/core"] == "too much memory requested"
    assert ("read_latency", "L3/core") not in values(run)


def test_a_crash_keeps_all_that_came_before():
    text = sample("memspeed").partition("  Single-node")[0]
    (run,) = parse(text + "sim: a.cc:5: void f(): Assertion `n > 0' failed.\n")
    assert run.failure == "Assertion `n > 0' failed"
    assert values(run)["stencil_rate", "memory/core"][0] == 0.25


def test_an_operator_too_long_for_dots_is_placed_by_its_indentation():
    name = "f" * 47
    (run,) = parse(sample("exastamp", ("force " + "." * 41, name + " ")))
    assert values(run)["region_exclusive_avg", f"sim/compute_loop/{name}"] == (4, "s")


def test_what_maqao_has_not_measured_is_absent():
    found = values(parse(sample("maqao.md"))[0])
    assert not {("gflops", ""), ("potential_speedup", "FP vectorised")} & found.keys()


def test_a_decimal_comma_is_named_and_not_guessed():
    (run,) = parse(sample("lprof_functions", ("75.5", "75,5")))
    assert "'75,5' is no number" in run.gaps[0]


def test_an_experiment_folder_is_one_run_with_the_digits_of_its_tables(tmp_path):
    for name, place in [
        ("maqao.html", "RESULTS/solver_one_html/index.html"),
        ("global_metrics.csv", "shared/run_0/global_metrics.csv"),
        ("lprof_functions.csv", "shared/run_0/lprof_functions.csv"),
    ]:
        (tmp_path / "xp" / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SAMPLES / name, tmp_path / "xp" / place)
    run = read_experiment(tmp_path)
    assert (status(run), run.labels["program"]) == ("ok", "solver")
    assert values(run)["total_time", ""] == (120.503, "s")
    assert values(run)["function_share", "relax<2, 3>(int)"] == (75.5, "%")
    assert read_experiment(tmp_path / "xp/RESULTS/none").gaps


def test_the_error_of_a_loader_does_not_fail_a_lammps_run():
    (run,) = parse("ERROR: ld.so: object 'x.so' cannot be preloaded\n" + sample("lammps"))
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
        nonsense
    """
    screen = subprocess.run(["lmp"], input=script.encode(), cwd=tmp_path, capture_output=True)
    for runs in (parse(screen.stdout), parse(tmp_path / "log.lammps")):
        assert [status(run) for run in runs] == ["ok", "ok", "ok", "failed"]
        assert [run.labels["steps"] for run in runs[:3]] == ["0", "10", "30"]
        assert runs[3].failure.startswith("Unknown command: nonsense")
        found = {key: value for key, (value, _) in values(runs[2]).items()}
        parts = [value for (metric, _), value in found.items() if metric == "region_exclusive_avg"]
        assert found["atoms", ""] == 4 * 4**3
        assert sum(parts) == pytest.approx(found["loop_time", ""], rel=1e-3)


OLD_AMREX = ("Initializing AMReX (1.2)...\n", "")


@pytest.mark.parametrize(
    ("banner", "gpus"),
    [
        ("1 GPU per MPI rank; 4 GPU(s) used in total", "4"),
        ("2 GPU(s) and 4 ranks.", "2"),
        ("1 GPU per MPI rank", None),
    ],
)
def test_an_older_amrex_gives_the_gpus_of_all_its_ranks_to_the_run_below(banner, gpus):
    old = sample("tinyprofiler", OLD_AMREX)
    on_cpus, on_gpus = parse(f"{old}CUDA initialized with {banner}\n{old}")
    assert "backend" not in on_cpus.labels
    assert (on_gpus.labels["backend"], on_gpus.labels.get("gpus")) == ("cuda", gpus)


@pytest.mark.parametrize("version", ["24.03-59-gabcdef012345", "abcdef012345", "Unknown"])
def test_warpx_is_known_whatever_its_build_knew_of_its_version(version):
    (run,) = parse(sample("tinyprofiler", ("Evolve time", f"WarpX ({version})\nEvolve time")))
    assert (run.labels["app"], run.labels["version"]) == ("warpx", version)


@pytest.mark.parametrize("paste", [str, PASTES["flattened"]])
@pytest.mark.parametrize(
    ("last_words", "outcome", "cause"),
    [
        ("Segfault", "failed", "Segfault"),
        ("Erroneous arithmetic operation", "failed", "Erroneous arithmetic"),
        ('0::Assertion `n > 0\' failed, file "a.H", line 8 !!!\nSIGABRT', "failed", "`n > 0'"),
        ("SIGTERM", "incomplete", ""),
    ],
)
def test_a_crash_of_amrex_fails_its_run_and_not_the_next(last_words, outcome, cause, paste):
    whole = sample("tinyprofiler", OLD_AMREX)
    start = whole.partition("TinyProfiler")[0]
    died, after = parse(paste(f"{start}{last_words}\nSee Backtrace.0 file for details\n{whole}"))
    assert (status(died), status(after)) == (outcome, "ok")
    assert cause in (died.failure or "")


@pytest.mark.parametrize(
    ("banner", "labels"),
    [
        (
            "- Using acceleration for lj/cut:\nDevice 0: Example 9, 80 CUs, 1.5 GHZ",
            {"accelerator": "gpu", "backend": "gpu", "device": "Example 9"},
        ),
        ("Using INTEL Package without Coprocessor.", {"accelerator": "intel"}),
    ],
)
def test_lammps_names_the_package_that_accelerated_it(banner, labels):
    (plain,) = parse(sample("lammps"))
    (run,) = parse(sample("lammps", ("Per MPI rank", f"{banner}\nPer MPI rank")))
    assert run.labels == plain.labels | labels
