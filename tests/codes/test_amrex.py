"""AMReX and WarpX from conda-forge, really run."""

import shutil

import pytest

from support import Workspace, need

pytestmark = pytest.mark.xdist_group("conda")

AMREX = {"app": "amrex-particle-mesh", "params": {"size": 16, "ppc": 2, "steps": 2, "box": 8}}
WARPX = {"app": "warpx", "params": {"size": 16, "steps": 3, "sync_timers": [False, True]}}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    need(shutil.which("conda"), "needs conda")
    workspace = Workspace(tmp_path_factory.mktemp("codes") / "work")
    workspace.site(toolchains={"gcc": {"flags": "-O1"}})
    workspace.campaign(AMREX, WARPX)
    workspace.benchsweep("run")
    yield workspace
    workspace.close()
    shutil.rmtree(workspace.root / ".conda-envs")


def medians(workspace, app, metric):
    rows = workspace.table("summary")
    return [
        (r["scope"], float(r["median"])) for r in rows if (r["app"], r["metric"]) == (app, metric)
    ]


def test_the_amrex_driver_gives_rates_and_a_profile(measured):
    assert dict(medians(measured, AMREX["app"], "deposit_rate")).keys() == {"", "sorted", "drifted"}
    # Two timed steps and the warm-up.
    assert dict(medians(measured, AMREX["app"], "region_calls"))["amrex::MeshToParticle"] == 3
    page = (measured.results / "report.html").read_text()
    assert page.count("<h3>Where the time goes") == page.count("<h3>Memory by region") == 2


def test_warpx_filters_and_its_synchronised_runs_stand_apart(measured):
    rows = [row for row in measured.table("summary") if row["metric"] == "step_time"]
    assert [(row["sync_timers"], row["n"]) for row in rows] == [("False", "1"), ("True", "1")]
    assert "Filter::ApplyStencil(MultiFab)" in dict(medians(measured, "warpx", "region_calls"))
    for row in measured.table("runs"):
        assert "Unused ParmParse" not in measured.log(row)


def test_a_sites_own_build_is_used_and_refused_for_two_ranks_without_mpi(measured, workspace):
    provides = {
        name: str(next(measured.results.glob(f"builds/{name}*/1.files/prefix")).resolve())
        for name in ("amrex", "warpx")
    }
    toolchain = {
        "provides": provides | {"warpx": "$WARPX_ROOT"},
        "env": {"WARPX_ROOT": provides["warpx"]},
    }
    workspace.site(oversubscribe=True, toolchains={"site": toolchain})
    warpx = {"app": "warpx", "layout": ["1x1", "2x1"], "params": {"size": 16, "steps": 1}}
    workspace.campaign(warpx, AMREX | {"layout": "2x1"})
    workspace.benchsweep("run", status=1)
    assert workspace.statuses() == ["ok", "failed", "failed"]
    assert all("has no MPI" in row["cause"] for row in workspace.table("runs")[1:])
    assert not (workspace.root / ".conda-envs").exists()


def test_condas_builds_are_refused_for_two_ranks_before_anything_is_installed(workspace):
    workspace.site(oversubscribe=True)
    workspace.campaign(WARPX | {"layout": "2x1"})
    assert "warpx has no MPI in this build" in workspace.benchsweep("run", status=2)


def test_without_conda_a_dry_run_works_and_a_run_says_what_to_do(workspace):
    workspace.env["PATH"] = "/usr/bin:/bin"
    workspace.campaign(WARPX)
    workspace.snakemake("-n")
    assert "provides: {warpx: PREFIX}" in workspace.benchsweep("run", status=2)
