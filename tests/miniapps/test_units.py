"""The C++ unit tests in workflow/miniapps/tests, once for each instruction set."""

import functools
import re
from pathlib import Path

import pytest

from miniapps.building import build, launch
from support import REPOSITORY

SOURCES = "".join(
    path.read_text() for path in sorted(REPOSITORY.glob("workflow/miniapps/tests/*.cpp"))
)
SERIAL = re.findall(r"^TEST\((\w+)\)", SOURCES, re.MULTILINE)
PARALLEL = re.findall(r"^PARALLEL_TEST\((\w+)\)", SOURCES, re.MULTILINE)
INSTRUCTION_SETS = {
    "portable": ("", ""),
    "avx2": ("-mavx2 -mfma -mf16c", "avx2"),
    "avx512": ("-mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c", "avx512bw"),
}


@pytest.fixture(scope="session")
def built_for(tmp_path_factory):
    @functools.cache
    def program(instruction_set):
        flags, feature = INSTRUCTION_SETS[instruction_set]
        if feature not in Path("/proc/cpuinfo").read_text():
            pytest.skip(f"this CPU has no {feature}")
        folder = tmp_path_factory.mktemp("units")
        return build(folder, "unit_tests", f"-O1 {flags}", BUILD_TESTS="ON")

    return program


@pytest.fixture(
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in INSTRUCTION_SETS]
)
def unit_tests(request, built_for):
    return built_for(request.param)


@pytest.mark.parametrize("name", SERIAL)
def test_unit(unit_tests, name):
    done = launch(unit_tests, name)
    assert done.returncode == 0, done.stderr


def check_parallel(program, name, ranks, threads):
    done = launch(program, name, ranks=ranks, threads=threads)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("ranks", "threads"), [(1, 3), (2, 2)])
@pytest.mark.parametrize("name", PARALLEL)
def test_parallel_unit(unit_tests, name, ranks, threads):
    check_parallel(unit_tests, name, ranks, threads)


@pytest.mark.xdist_group("portable")
@pytest.mark.parametrize("ranks", [3, 4, 8])
@pytest.mark.parametrize("name", PARALLEL)
def test_parallel_unit_on_more_ranks(built_for, name, ranks):
    check_parallel(built_for("portable"), name, ranks, 1)
