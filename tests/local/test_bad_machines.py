"""Full disks, read-only and damaged folders, a foreign locale, and the stated limits."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import need, note
from synthetic import store_runs

HALVED = ["r1-*/1.record", "r4-*/1.spec"]


def capped(cpu_s):
    return ["prlimit", f"--data={1 << 30}", f"--cpu={cpu_s}"]


@pytest.fixture
def small_disk(workspace):
    """The workspace's results/ on a file system of 2 MiB that only its processes see."""
    (workspace.root / "results").mkdir()
    mount = "mount -t tmpfs -o size=2m none results && echo ready && read -r _"
    with subprocess.Popen(
        ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount],
        cwd=workspace.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        need(holder.stdout.readline(), "needs a user namespace, to mount a small disk")
        enter = ["--user", "--mount", "--preserve-credentials", "--wd"]
        workspace.prefix = ["nsenter", f"--target={holder.pid}", *enter]
        disk = Path(f"/proc/{holder.pid}/cwd/results")
        workspace.results = disk / "c"
        yield disk


def test_a_full_disk_is_named_costs_no_finished_run_and_the_campaign_resumes(workspace, small_disk):
    fill = 'cat /dev/zero > "$BENCHSWEEP_WORKSPACE/results/ballast" 2>/dev/null'
    once = f'[ -e "$BENCHSWEEP_WORKSPACE/filled" ] || {{ {note("filled")}; {fill} || true; }}'
    workspace.app("first", f"{note('started')}; echo Rate: 1")
    workspace.app("second", f"{once}; seq 20000; echo Rate: 2")
    workspace.app("third", "echo Rate: 3")
    workspace.campaign("first", "second", "third")

    assert "No space left on device" in workspace.benchsweep("run", status=1)
    first = {path: data for path, data in workspace.stored().items() if "first-" in str(path)}
    assert len(first) == 3
    for command in ("run", "report"):
        assert "No space left on device" in workspace.benchsweep(command, status=1)

    (small_disk / "ballast").unlink()
    workspace.benchsweep("run")
    assert [row["median"] for row in workspace.table("summary")] == ["1.0", "2.0", "3.0"]
    assert first.items() <= workspace.stored().items()
    assert len(workspace.lines("started")) == 1


@pytest.fixture
def stored(workspace):
    workspace.app("toy", "echo Rate: 2")
    workspace.campaign("toy", repeats=4)
    store_runs(workspace, lambda _, repeat: f"Rate: {repeat}.5\n")
    return workspace


def test_a_read_only_copy_from_elsewhere_is_reported_and_left_as_it_is(stored, tmp_path):
    copy = shutil.copytree(stored.results, tmp_path / "archive" / "old")
    for folder in ("results", "apps", "config"):
        shutil.rmtree(stored.root / folder)
    before = sorted(copy.rglob("*"))
    for path in [copy, *before]:
        path.chmod(path.stat().st_mode & ~0o222)
    if os.geteuid() == 0:  # In a namespace of its own, root too must obey a file's mode.
        stored.prefix = ["unshare", "--user"]
    assert "is read-only" in stored.benchsweep("report", copy)
    assert "All 4 runs are ok" in (stored.root / "report.html").read_text()
    assert sorted(copy.rglob("*")) == before


def overwrite(path, data):
    path.unlink()
    path.write_bytes(data)
    return path


def test_half_written_records_are_named_and_the_rest_is_reported(stored):
    halved = [next(stored.results.glob(f"runs/*-{name}.json")) for name in HALVED]
    for path in halved:
        overwrite(path, path.read_bytes()[:30])
    output = stored.benchsweep("run", status=1)
    for place in (str(path.relative_to(stored.results)) for path in halved):
        assert place in output
        assert place in (stored.results / "report.html").read_text()
    assert stored.statuses() == ["incomplete", "ok", "ok", "incomplete"]
    assert [(row["n"], row["median"]) for row in stored.table("summary")] == [("2", "3.0")]


@pytest.mark.parametrize("command", ["run", "status", "report"])
def test_a_record_of_a_newer_format_stops_every_command_and_nothing_changes(stored, command):
    path = min(stored.results.glob("runs/*/1.record.json"))
    overwrite(path, json.dumps({"format": 99, "outcome": "new"}).encode())
    before = stored.stored()
    output = stored.benchsweep(command, status=2)
    assert f"{path.parent.name}/1.record.json has format 99, from a newer benchsweep" in output
    assert stored.stored() == before


def test_a_german_locale_changes_no_number(workspace, tmp_path):
    locale = "de_DE.ISO-8859-1"
    make = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / locale]
    need(shutil.which("localedef") and not subprocess.run(make).returncode, "needs locales")
    workspace.env |= {"LOCPATH": str(tmp_path), "LC_ALL": locale, "LANG": locale, "LANGUAGE": "de"}
    assert subprocess.check_output(["printf", "%.1f", "1"], env=workspace.env) == b"1,0"
    metrics = {"rate": {"pattern": r"Größe €: (\S+)", "unit": "µs·€", "better": "lower"}}
    workspace.write("apps/toy/in", "")
    (workspace.root / "apps/toy/in").write_bytes(b"{label}: ")
    run = "cat in; env printf '%.2f\\n' 1234.5; echo {label}"
    workspace.app("toy", run, metrics=metrics, templates="in", params={"label": "Größe €"})
    workspace.campaign("toy", repeats=2)

    workspace.benchsweep("run")

    (row,) = workspace.table("summary")
    assert (row["median"], row["unit"], row["label"]) == ("1234.5", "µs·€", "Größe €")
    assert "µs·€" in (workspace.results / "report.html").read_text()
    assert "toy" in workspace.benchsweep("plan")


def test_a_flood_is_cut_at_2_gib_and_read_in_bounded_memory_and_the_rest_goes_on(workspace):
    need(shutil.disk_usage(workspace.root).free > 3 << 30, "needs 3 GiB of disk")
    workspace.app("flood", "echo Rate: 1; yes $(printf %01000d 0)")
    workspace.app("good", "echo Rate: 5")
    workspace.campaign("flood", "good", time_limit="10m")
    workspace.prefix = capped(cpu_s=200)
    try:
        workspace.benchsweep("run", status=1)
        rows = workspace.runs_by_app()
        assert (workspace.results / rows["flood"]["log"]).stat().st_size == 2 * 1024**3
    finally:
        for log in workspace.results.glob("runs/flood-*/*.log"):
            log.unlink()
    assert [row["cause"] for row in rows.values()] == ["its log passed the limit of 2 GiB", ""]
    assert (workspace.results / "report.html").stat().st_size < 1e6


THOUSAND = list(range(1, 1001))
DOUBLED = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
BILLION = {"app": "toy", "params": dict.fromkeys("abc", THOUSAND)}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (DOUBLED, "aliases expand this file past the limit of 1 MiB"),
        (Path("/dev/zero"), "larger than the limit of 1 MiB"),
        ({"repeats": 100_001, "benchmarks": [{"app": "toy"}]}, "limit of 100,000 runs"),
        ({"benchmarks": [BILLION]}, "limit of 100,000 runs"),
        ({"benchmarks": [{**BILLION, "exclude": [{"a": THOUSAND}]}]}, "limit of 100,000 runs"),
    ],
    ids=["aliases", "bytes", "repeats", "axes", "excluded axes"],
)
def test_past_a_limit_the_refusal_takes_little_memory_and_time(workspace, config, message):
    workspace.app("toy", "toy {a} {b} {c}", params=dict.fromkeys("abc", 1))
    path = config if isinstance(config, Path) else workspace.write("big.yaml", config)
    workspace.prefix = capped(cpu_s=10)
    assert message in workspace.benchsweep("run", "--config", path, status=2)


def test_a_campaign_at_both_limits_is_planned(workspace):
    workspace.app("toy", "toy {a}", params={"a": 1})
    text = json.dumps({"repeats": 100, "benchmarks": [{"app": "toy", "params": {"a": THOUSAND}}]})
    workspace.write("config/config.yaml", f"{text}\n".ljust(1024**2, "#"))
    workspace.prefix = capped(cpu_s=60)
    assert "100,000 runs" in workspace.benchsweep("plan")
