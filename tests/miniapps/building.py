"""Build the mini-apps directly, with warnings as errors."""

import json
import os
import subprocess

from benchsweep.campaign.cases import Tools
from benchsweep.execution.compilers import build_variables, find_compilers
from benchsweep.execution.environment import toolchain_environment
from support import PROGRAMS, REPOSITORY

SOURCES = REPOSITORY / "workflow/miniapps"
# The wheel's MPI is on every machine, and takes more ranks than cores.
TOOLS = Tools("test", cxx=str(PROGRAMS / "mpicxx"))


def build(folder, target, flags="-O2 -march=native", sources=SOURCES, **options):
    env = toolchain_environment(TOOLS)
    env |= build_variables(find_compilers(TOOLS, "cpu", env), flags, folder)
    defined = [f"-D{name}={value}" for name, value in options.items()]
    configure = ["-S", sources, "-B", folder, "-G", "Ninja"]
    for arguments in (
        [*configure, "-DWARNINGS_AS_ERRORS=ON", *defined],
        ["--build", folder, "--target", target, "--parallel", "2"],
    ):
        done = subprocess.run([env["CMAKE"], *arguments], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    return folder / "bin" / target


def launch(program, *arguments, ranks=1, threads=1):
    env = os.environ | {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    command = [PROGRAMS / "mpiexec", "-n", str(ranks), program, *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)


def lines_of(done, kind):
    lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    return [line for line in lines if line["benchsweep"] == kind]


def metrics(done):
    return {(line["metric"], line.get("scope")): line["value"] for line in lines_of(done, "metric")}
