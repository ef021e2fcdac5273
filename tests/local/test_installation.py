"""benchsweep from a wheel, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from support import PROGRAMS, REPOSITORY

MPI_FROM_THE_WHEEL = ["bin/mpicxx", "bin/mpiexec", "bin/hydra_pmi_proxy"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def environment(tmp_path):
    """A new environment that borrows this one's libraries, so that no test downloads them."""
    root = tmp_path / "new env"
    run(sys.executable, "-m", "venv", "--without-pip", root)
    libraries = next(root.glob("lib/*/site-packages"))
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for name in MPI_FROM_THE_WHEEL:
        shutil.copy(PROGRAMS.parent / name, root / name)
    for name in ("cmake", "ninja"):
        (root / "bin" / name).symlink_to(PROGRAMS / name)
    for path in [*PROGRAMS.parent.glob("include/mpi*"), *PROGRAMS.parent.glob("lib/*mpi*")]:
        (root / path.relative_to(PROGRAMS.parent)).symlink_to(path)
    return root


def install(environment, what):
    pip = [environment / "bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(*pip, "--ignore-installed", what)
    where = run(
        environment / "bin/python", "-c", "import benchsweep as b; print(b.__file__)", cwd="/"
    )
    assert where.startswith(str(environment))


def path_without_mpi(folder):
    folder.mkdir()
    for name in os.listdir("/usr/bin"):
        if not name.startswith(("mpi", "orte", "opal", "cmake", "ninja")):
            (folder / name).symlink_to(f"/usr/bin/{name}")
    return str(folder)


def test_the_wheel_runs_lbm_on_a_machine_with_only_a_compiler(environment, tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=REPOSITORY)
    install(environment, next(tmp_path.glob("*.whl")))
    env = {"PATH": path_without_mpi(tmp_path / "bin"), "HOME": str(tmp_path)}
    env["BENCHSWEEP_MACHINE_LOCK"] = str(tmp_path / "lock")
    workspace = tmp_path / "my work"
    run(environment / "bin/benchsweep", "init", workspace, env=env)
    (workspace / "config/sites/local.yaml").write_text("oversubscribe: true")
    (workspace / "config/config.yaml").write_text(
        "campaign: w\nrepeats: 1\nceilings: false\n"
        "benchmarks: [{app: lbm, layout: [1x2, 2x1], params: {size: 20}}]"
    )
    output = run(environment / "bin/benchsweep", "run", cwd=workspace, env=env)
    assert "All 2 runs are ok" in output
    assert "MPICH" in (workspace / "results/w/report.html").read_text()


def test_an_install_from_git_runs_too(environment, tmp_path):
    clone, workspace = tmp_path / "clone", tmp_path / "work"
    unwanted = shutil.ignore_patterns(".venv", ".git", "results", ".snakemake", ".*_cache")
    shutil.copytree(REPOSITORY, clone, ignore=unwanted)
    commit = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-m",
        "all",
    ]
    for arguments in (["init"], ["add", "."], commit):
        run("git", *arguments, cwd=clone)
    install(environment, f"git+{clone.as_uri()}")
    env = os.environ | {"BENCHSWEEP_MACHINE_LOCK": str(tmp_path / "lock")}
    run(environment / "bin/benchsweep", "init", workspace)
    assert "lbm, fp16c" in run(environment / "bin/benchsweep", "plan", cwd=workspace)
    (workspace / "apps/toy").mkdir()
    (workspace / "apps/toy/app.yaml").write_text("{run: echo 5, metrics: {m: {pattern: (5)}}}")
    (workspace / "config/config.yaml").write_text("benchmarks: [{app: toy}]")
    assert "All 5 runs are ok" in run(environment / "bin/benchsweep", "run", cwd=workspace, env=env)
