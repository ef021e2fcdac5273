"""The environment of a toolchain: its modules, loaded afresh, and its variables."""

import os
import shlex
import string
import sys
import sysconfig
from pathlib import Path

from benchsweep.campaign.cases import Tools
from benchsweep.execution.programs import ProgramError, ask

# Where pip put the programs of the cmake, ninja and mpich wheels.
WHEEL_PROGRAMS = Path(sysconfig.get_path("scripts"))

# Set by Snakemake or make for their own ends; they would silently change a benchmark.
_NOT_INHERITED = (
    *("OMP_NUM_THREADS", "GOTO_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "MAKEFLAGS", "MFLAGS", "MAKELEVEL"),
)

# Works with Lmod and with Environment Modules. Not every version fails on an unknown module, so
# each is asked for again.
_LOAD_MODULES = """
for init in "$MODULESHOME/init/bash" /etc/profile.d/{z00_lmod,lmod,modules}.sh; do
    type module >/dev/null 2>&1 && break
    [ -r "$init" ] && . "$init" >&2
done
type module >/dev/null 2>&1 || { echo "there is no module command here" >&2; exit 1; }
module purge >/dev/null 2>&1
for name in "$@"; do
    module load "$name" >&2 && module is-loaded "$name" >&2 ||
        { echo "cannot load module $name" >&2; exit 1; }
done
env -0
"""


def toolchain_environment(tools: Tools) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    if tools.modules:
        try:
            listing = ask(["bash", "-c", _LOAD_MODULES, "bash", *tools.modules], env)
        except ProgramError as error:
            raise ProgramError(f"module load {shlex.join(tools.modules)}: {error}") from None
        env = dict(entry.partition("=")[::2] for entry in listing.split("\0") if entry)
    env["LC_ALL"] = "C"  # Decimal points, and messages in the language of the logs' readers.
    env["BENCHSWEEP_PYTHON"] = sys.executable
    for name, value in tools.env.items():
        env[name] = string.Template(value).safe_substitute({name: ""} | env)
    env["PATH"] = os.pathsep.join([env.get("PATH", os.defpath), str(WHEEL_PROGRAMS)])
    return env
