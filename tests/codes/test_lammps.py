"""Debian's LAMMPS, found by a module and really run through the workflow."""

import shutil
from pathlib import Path

import pytest

from support import COPPER, need


@pytest.fixture
def site(workspace):
    need(shutil.which("lmp") and COPPER.exists(), "needs lammps and lammps-data")
    need(Path("/usr/share/modules").exists(), "needs Environment Modules")
    prefix = Path(shutil.which("lmp")).parents[1]
    module = workspace.write("modules/lammps/1", f"#%Module\nsetenv LAMMPS_ROOT {prefix}\n")
    workspace.env["MODULEPATH"] = str(module.parents[1])
    toolchain = {"modules": "lammps/1", "provides": {"lammps": "$LAMMPS_ROOT"}}
    workspace.site(oversubscribe=True, toolchains={"site": toolchain})
    return workspace


def lammps(**params):
    return {"app": "lammps", "layout": "2x1", "params": {"size": 6, "steps": 40} | params}


def values(workspace, metric):
    by_run = {r["run_id"]: r["value"] for r in workspace.table("metrics") if r["metric"] == metric}
    return [float(by_run[run["run_id"]]) for run in workspace.table("runs")]


def test_both_cases_run_on_two_ranks_and_scale(site):
    shutil.copy(COPPER, site.root)
    site.campaign(
        lammps(potential=["lj", "eam"]),
        lammps(potential="eam", table=COPPER.name, rebuild=5),
        lammps(size=8) | {"scaling": "weak", "weak_per": "rank"},
    )
    site.benchsweep("run")
    assert values(site, "atoms") == [864, 864, 864, 2 * 4 * 8**3]
    builds = values(site, "neighbour_builds")
    assert (builds[0], builds[2]) == (2, 8)
    assert all(0 < drift < 0.005 for drift in values(site, "drift"))
    runs = site.table("runs")
    assert all("on 2 procs for 40 steps" in site.log(run) for run in runs)
    assert "lj/cut/opt" in site.log(runs[0])
    assert "-3058.56" in site.log(runs[2])  # Cu_u3.eam binds 864 atoms by 3.54 eV each.
    assert "Where the time goes" in (site.results / "report.html").read_text()


def test_what_this_lammps_cannot_do_is_said(site):
    (site.root / "cut.eam").write_text(COPPER.read_text()[:9000])
    site.campaign(
        lammps() | {"precision": "mixed"},
        lammps() | {"layout": "1x2"},
        lammps(potential="eam", table="cut.eam"),
        lammps(skin=0, rebuild=160, steps=160),
    )
    site.benchsweep("run", status=1)
    causes = ["needs the suffix intel", "threads need the suffix", "the file ends after", "drift"]
    for run, cause in zip(site.table("runs"), causes, strict=True):
        assert cause in run["cause"]
    assert site.statuses() == ["failed", "failed", "failed", "invalid"]
