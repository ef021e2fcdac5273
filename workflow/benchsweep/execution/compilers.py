"""Find a toolchain's compiler, its MPI, and the launcher that belongs to that MPI."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from benchsweep.campaign.cases import DEFAULT_CXX, Tools
from benchsweep.execution.environment import WHEEL_PROGRAMS
from benchsweep.execution.programs import ProgramError, ask

OPEN_MPI, MPICH = "Open MPI", "MPICH"


@dataclass(frozen=True)
class Mpi:
    launcher: Path | None
    family: str | None
    version: str


@dataclass(frozen=True)
class Compilers:
    cxx: Path
    mpicxx: Path
    version: str
    nvcc_version: str | None
    env: dict[str, str]  # makes `mpicxx` use `cxx`


def _is_from_wheel(program: Path) -> bool:
    if program.parent.resolve() != WHEEL_PROGRAMS.resolve():
        return False
    return any(True for _ in metadata.distributions(name="mpich"))


def find_program(name: str, env: Mapping[str, str]) -> Path | None:
    """Like the shell, except that the MPI wheel comes last even in an activated environment."""
    found = [
        Path(path).absolute()
        for folder in env["PATH"].split(os.pathsep)
        if (path := shutil.which(name, path=folder or "."))
    ]
    return min(found, key=_is_from_wheel, default=None)


def _require(name: str, env: Mapping[str, str]) -> Path:
    if (program := find_program(name, env)) is None:
        raise ProgramError(f"the compiler '{name}' was not found")
    return program


def _is_mpi_wrapper(cxx: str) -> bool:
    name = Path(cxx).name
    return name.startswith("mpi") or name == "CC"  # CC is Cray's.


def _mpicxx_name(tools: Tools) -> str:
    return tools.mpicxx or (tools.cxx if _is_mpi_wrapper(tools.cxx) else DEFAULT_CXX)


def _links(path: Path) -> Iterator[Path]:
    yield path
    if path.is_symlink():
        yield from _links(path.parent / path.readlink())


def _paired_launcher(mpicxx: Path) -> Path | None:
    # Debian's mpicxx leads to mpic++.openmpi or mpicxx.mpich, and mpiexec may lead to the other.
    for link in reversed(list(_links(mpicxx))):
        if link.name.startswith("mpi"):
            for name in ("mpiexec", "mpirun"):
                if os.access(launcher := link.with_name(name + link.suffix), os.X_OK):
                    return launcher
    return None


def describe_launcher(launcher: Path | None, env: Mapping[str, str]) -> Mpi:
    try:
        text = ask([str(launcher), "--version"], env) if launcher else ""
    except ProgramError:
        text = ""
    number = re.search(r"\d+\.\d[\w.]*", text)
    version = number[0] if number else ""
    if re.search(r"Open ?(MPI|RTE)", text):
        return Mpi(launcher, OPEN_MPI, f"{OPEN_MPI} {version}")
    if "HYDRA" in text or "Intel" in text:
        return Mpi(launcher, MPICH, f"{'Intel MPI' if 'Intel' in text else MPICH} {version}")
    return Mpi(launcher, None, text.strip().partition("\n")[0])


def find_mpi(tools: Tools, env: Mapping[str, str]) -> Mpi:
    mpicxx = find_program(_mpicxx_name(tools), env)
    return describe_launcher(_paired_launcher(mpicxx) if mpicxx else None, env)


def find_compilers(tools: Tools, backend: str, env: Mapping[str, str]) -> Compilers:
    cxx, mpicxx = _require(tools.cxx, env), _require(_mpicxx_name(tools), env)
    plain = None if _is_mpi_wrapper(tools.cxx) else cxx
    if plain is None and _is_from_wheel(mpicxx):
        plain = find_program("c++", env) or find_program("clang++", env) or _require("g++", env)
    names = ("OMPI_CXX", "MPICH_CXX", "I_MPI_CXX") if plain else ()
    overrides = dict.fromkeys(names, str(plain))
    version = ask([str(plain or mpicxx), "--version"], env).strip().partition("\n")[0]
    nvcc_version = None
    if backend == "cuda":
        said = ask([str(_require(env.get("CUDACXX", "nvcc"), env)), "--version"], env)
        nvcc_version = next((line for line in said.splitlines() if "release" in line), "")
    return Compilers(cxx, mpicxx, version, nvcc_version, overrides)


def build_variables(compilers: Compilers, flags: str, folder: Path) -> dict[str, str]:
    """What an app's build commands can rely on. It may write a script into `folder`."""
    cxx, mpicxx = compilers.cxx, compilers.mpicxx
    if _is_from_wheel(mpicxx):
        # The wheel's own mpicxx breaks where its path has a space.
        include, lib = (shlex.quote(str(mpicxx.parents[1] / each)) for each in ("include", "lib"))
        compile_line = f'exec {shlex.quote(compilers.env["MPICH_CXX"])} "$@" -isystem {include}'
        script = folder / ".mpicxx"
        script.write_text(
            f'#!/bin/sh\nfor a; do case "$a" in -c|-E|-S|-M) {compile_line};; esac; done\n'
            f"{compile_line} -L{lib} -Wl,-rpath,{lib} -lmpi\n"
        )
        script.chmod(0o755)
        cxx, mpicxx = (script if cxx == mpicxx else cxx), script
    cmake = shutil.which("cmake", path=WHEEL_PROGRAMS) or "cmake"
    variables = {"CXX": cxx, "MPICXX": mpicxx, "CXXFLAGS": flags, "CMAKE": cmake}
    return compilers.env | {name: str(value) for name, value in variables.items()}
