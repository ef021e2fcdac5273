"""Each value that the collection's manifest expects, and where we must have it.

A place is `[run:]metric[@scope] unit`, or `[run:]=label`. `*N` takes our unit to the manifest's.
"""

import json
import re

import pytest

from benchsweep.parsers.any_log import read_runs

from .reading import REAL_LOGS, real, status, values

PEAK, ROW, BANDWIDTH = "mlups_peak MLUP/s", "mlups MLUP/s", "bandwidth GB/s"
BOX = [PEAK, ROW, BANDWIDTH, "cells ", "=domains", "domain_memory MiB"]
TOTAL, LOOP = "total_time_max s", "loop_time s"
INIT, OLD_INIT = (f"ParticleContainer{each}::InitRandom()" for each in ("", "<NSR, NSI, NAR, NAI>"))
CORE = ["clock@core GHz", "fp64_peak@core GFLOP/s", "read_bandwidth@L1/core GB/s"]
THREAD = "read_bandwidth@L1/thread GB/s"
MPI = ["mpi_latency@intra-node us*1000", "mpi_bandwidth@intra-node GB/s"]
GLOBAL = ["total_time s", "profiled_time s", "time_in_loops %", "array_access_efficiency %"]
VECTORISED = "potential_speedup@fully vectorised "
SCHEME = "sim/loop/scheme"
SUMMARY = [
    "total_time s*1000",
    f"region_inclusive_avg@{SCHEME} s*1000",
    f"region_calls@{SCHEME} calls",
    f"region_inclusive_share@{SCHEME}/check_and_update_particles/update_particles_full %",
]
SPLAT_LOOP = "loop 2 in splat splat.c:4-5"


def timer(name):
    return [TOTAL, f"region_exclusive_max@{name} s", f"region_calls@{name} calls"]


def within(pattern, where):
    """For a number that is part of a text."""
    return lambda runs: float(re.search(pattern, where(runs[0]))[1])


def version(run):
    return run.labels["version"]


OK, FAILED, CUT = ["ok"], ["failed"], ["incomplete"]
PLACES = {
    "fluidx3d/v2.6-a100": (OK * 3, [f"{run}:{PEAK}" for run in range(3)]),
    "fluidx3d/v2.6-two-v100": (OK, [PEAK, ROW]),
    "fluidx3d/rtx4080": (OK * 3, [PEAK, f"1:{PEAK}", f"2:{PEAK}", BANDWIDTH, "cells "]),
    "fluidx3d/v2.3": (OK * 3, [PEAK, f"1:{PEAK}", f"2:{PEAK}", BANDWIDTH, "cells "]),
    "fluidx3d/v2.6-eight": (OK, BOX),
    "fluidx3d/two-v100": (OK, BOX),
    "fluidx3d/apple": (OK, BOX),
    "fluidx3d/v2.7": (OK, BOX),
    "fluidx3d/cmp": (OK, [PEAK, ROW, BANDWIDTH, "step_rate step/s"]),
    "fluidx3d/v2.16": (
        CUT,
        ["cells ", "domain_memory MiB", "host_memory MiB", "largest_allocation MiB"],
    ),
    "fluidx3d/v3.6": (
        CUT * 3,
        [f"2:{ROW}", f"2:{BANDWIDTH}", "cells ", "2:cells ", "device_memory@device 1 MiB"],
    ),
    "tinyprofiler/26.09": (
        OK,
        [
            *timer(INIT)[:2],
            f"region_inclusive_max@{INIT} s",
            "region_calls@Other calls",
            f"region_memory_max@Device: {INIT} MiB",
            "gpu_memory_total MiB",
        ],
    ),
    "tinyprofiler/2017": (
        OK,
        [*timer("mfix_level::EvolveFluid"), "region_inclusive_max@mfix_level::Evolve() s"],
    ),
    "tinyprofiler/2019": (OK, [*timer(OLD_INIT), "total_time_min s"]),
    "tinyprofiler/24.09": (OK, [*timer("FillBoundary_finish()"), "region_exclusive_max@Other s"]),
    "tinyprofiler/25.01-amrwind-128": (OK, [*timer("FillBoundary_nowait()"), "total_time_min s"]),
    "tinyprofiler/25.01-amrwind-4608": (OK, [*timer("FillBoundary_finish()"), "total_time_min s"]),
    "tinyprofiler/25.10": (
        OK,
        [
            *timer("KSP_impl::solve()"),
            "=ranks",
            "region_calls@Other calls",
            "subregion_calls@WarpX::Evolve() / Other calls",
        ],
    ),
    "tinyprofiler/26.03-warpx-aborted": (
        FAILED,
        ["=ranks", "=threads", within(r"^rank (\d+) aborted", lambda run: run.failure), "=dt_s"],
    ),
    "tinyprofiler/26.03-warpx-two": (OK * 2, [TOTAL, f"1:{TOTAL}", "1:=ranks"]),
    "lammps/2012": (OK, [LOOP, "=procs", "atoms ", "region_exclusive_avg@Pair s"]),
    "lammps/three": (OK * 3, [LOOP, f"1:{LOOP}", f"2:{LOOP}", "atoms ", "=procs"]),
    "lammps/nrel": (
        OK,
        [LOOP, "=procs", "atoms ", "step_rate step/s", "region_exclusive_avg@Pair s"],
    ),
    "lammps/2024-kokkos-128": (
        OK * 2,
        [LOOP, f"1:{LOOP}", "atom_steps Matom-step/s", "atoms ", "1:atoms ", "=procs"],
    ),
    "lammps/2024-kokkos-cpu": (
        OK,
        [LOOP, "=procs", "atoms ", "atom_steps Matom-step/s*1000", "step_rate step/s"],
    ),
    "lammps/2024-killed": (CUT, ["last_step ", "atoms_created ", "=threads"]),
    "lammps/2022": (
        FAILED,
        [
            within(r"(\d{4})", version),
            within(r"Update (\d+)", version),
            within(r":(\d+)\)$", lambda run: run.failure),
        ],
    ),
    "lammps/screen": (OK * 2, [LOOP, f"1:{LOOP}", "atoms ", "1:step_rate step/s"]),
    "lammps/2014": (OK, [LOOP, "=procs", "=ranks", "=threads", "atoms "]),
    "memspeed/knl": (
        FAILED,
        [*CORE, "read_bandwidth@memory/core GB/s", "read_bandwidth@memory/thread GB/s", "=threads"],
    ),
    "memspeed/xeon8272cl-2": (OK, [*CORE, THREAD, *MPI]),
    "memspeed/xeon8272cl-1": (OK, [*CORE, THREAD, "read_latency@L2/core ns"]),
    "memspeed/broadwell": (OK, [*CORE, THREAD, *MPI]),
    "maqao/2023": (OK, [*GLOBAL[:2], VECTORISED, "=ranks", "=all_threads", GLOBAL[3]]),
    "maqao/2.12-index": (OK, [GLOBAL[0], GLOBAL[2], "time_in_innermost_loops %", GLOBAL[3]]),
    "maqao/2.12-lprof": (
        OK,
        ["function_share@main %", "function_time@main s", "function_share@random_r %"],
    ),
    "maqao/2.20-splat-index": (OK, [*GLOBAL, "=all_threads"]),
    "maqao/2.20-splat-global": (OK, [*GLOBAL, VECTORISED, "=all_threads"]),
    "maqao/2.20-splat-lprof-functions": (
        OK,
        [
            "function_share@splat %",
            "function_time@splat s",
            "function_share@unknown_kernel_region %",
        ],
    ),
    "maqao/2.20-splat-lprof-loops": (
        OK,
        [
            within(r"loop (\d+)", lambda run: run.values[0].scope),
            f"loop_share@{SPLAT_LOOP} %",
            f"loop_time@{SPLAT_LOOP} s",
        ],
    ),
    "maqao/openmp-8-threads-index": (OK, [*GLOBAL, "=all_threads"]),
    "maqao/openmp-8-threads-global": (OK, [*GLOBAL, VECTORISED, "=all_threads"]),
    "exastamp/exanbody-2023-summary-openmp": (CUT, SUMMARY),
    "exastamp/exanbody-2023-summary-mpi": (
        CUT,
        [*SUMMARY, f"region_imbalance_avg@{SCHEME} ", f"region_imbalance_max@{SCHEME} "],
    ),
    "exastamp/exastamp-2020": (CUT, ["=ranks", "=cores", "=threads"]),
    "exastamp/exastamp-thermo": (CUT, ["particles ", "last_step ", "first_energy eV/particle"]),
}


def look_up(runs, place):
    if callable(place):
        return pytest.approx(place(runs))
    number, place = re.fullmatch(r"(?:(\d):)?(.*)", place).groups("0")
    run = runs[int(number)]
    if place.startswith("="):
        return float(run.labels[place[1:]])
    metric, scope, unit, factor = re.fullmatch(r"(\w+)@?(.*) (\S*?)(?:\*(\d+))?", place).groups()
    value, our_unit = values(run)[metric, scope]
    assert our_unit == unit
    is_recomputed = "step/s" in unit  # from the loop time, of which LAMMPS prints six digits
    return pytest.approx(value * int(factor or 1), rel=2e-4 if is_recomputed else 1e-12)


def manifest():
    return {each["file"]: each for each in json.loads(real("manifest.json").read_text())}


@pytest.mark.parametrize("name", PLACES)
def test_a_real_log_gives_every_value_of_the_manifest(name):
    path, (statuses, places) = real(name), PLACES[name]
    entry = manifest()[str(path.relative_to(REAL_LOGS))]
    formats, runs = zip(*read_runs([path]), strict=True)
    assert {each.name for each in formats} == {entry["format"]}
    assert [status(run) for run in runs] == statuses
    for place, expected in zip(places, entry["expect"], strict=True):
        assert expected["value"] == look_up(runs, place), expected["what"]


def test_no_log_of_the_manifest_is_left_out():
    assert {str(real(name).relative_to(REAL_LOGS)) for name in PLACES} == manifest().keys()
