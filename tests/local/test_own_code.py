"""A user's app.yaml and the profilers, from the command line to the tables."""

import shlex
import shutil
import subprocess

import pytest

from support import RATE, REPOSITORY, code_blocks, need

MANUAL = REPOSITORY / "docs/own-code.md"
BUSY = "#!/bin/sh\ni=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; echo Rate: $1\n"

# It takes MAQAO's options, starts the ranks as that does, and leaves a report.
MAQAO = """\
    #!/bin/bash
    printf '%s\\n' "$@" > "$BENCHSWEEP_WORKSPACE/$$.args"
    for word; do
        shift
        case $word in
            -xp=*) folder=${word#*=} ;;
            --mpi-command=*) launcher=${word#*=} ;;
            --) break ;;
        esac
    done
    mkdir "$folder" && mkdir -p "$folder/shared/run_0" || exit
    eval "$launcher" '"$@"'
    cp "$BENCHSWEEP_WORKSPACE/global_metrics.csv" "$folder/shared/run_0"
"""
GLOBAL_METRICS = """\
    metric;help;value;color;details;
    application_time;"Total time; in seconds";12.50;;;
    loops_time;Time in loops;80.0;;;
    speedup_if_fully_vectorised;Speed-up;2.40;;;
    innerloops_time;;70.0;;;
    user_time;;99.0;;;
    flow_complexity;;1;;;
    nb_loops_80_if_fully_vect;;1;;;
    nb_loops_80_if_clean;;1;;;
    number_processes;;9;;;
"""


def kept(workspace, row):
    return workspace.results / "runs" / row["run_id"] / "1.files"


def test_the_complete_example_of_the_manual_runs(workspace):
    workspace.write_examples(MANUAL)
    (command,) = (text for _, language, text in code_blocks(MANUAL) if language == "sh")
    workspace.benchsweep(*shlex.split(command)[1:])
    workspace.results = workspace.root / "results/heat"
    rows = workspace.table("summary")
    cases = {(row["precision"], row["cells"], row["n"]) for row in rows}
    assert cases == {(p, n, "2") for p in ("double", "float") for n in ("1000", "100000")}
    assert {(row["metric"], row["scope"]) for row in rows} == {
        ("rate", ""),
        ("phase_time", "setup"),
        ("phase_time", "solve"),
        ("error", ""),
    }
    errors = [(row["precision"], float(row["median"])) for row in rows if row["metric"] == "error"]
    assert all((error < 1e-12) == (precision == "double") for precision, error in errors)
    assert [path.name for path in kept(workspace, workspace.table("runs")[0]).iterdir()] == [
        "error.txt"
    ]


def test_a_template_is_filled_byte_for_byte_and_its_source_stays(workspace):
    workspace.site(oversubscribe=True)
    for i in range(201):  # A folder this crowded is otherwise linked as a whole.
        workspace.write(f"apps/toy/in/{i}", "")
    source = b"n {n} '{name}' ${x} {{n}} {a: 1}\r\n\xff\n"
    (workspace.root / "apps/toy/in/case").write_bytes(source)
    keys = {"params": {"n": 8, "name": "a $b"}, "size": {"param": "n"}, "templates": "in/case"}
    workspace.app("toy", "cp in/case seen.$$; echo Rate: 1", parallel="mpi", **keys)
    workspace.campaign({"app": "toy", "scaling": "weak", "weak_per": "rank", "ranks_per_node": 2})
    workspace.benchsweep("run")
    seen = [path.read_bytes() for path in kept(workspace, workspace.table("runs")[0]).iterdir()]
    assert seen == [b"n 16 'a $b' ${x} {n} {a: 1}\r\n\xff\n"] * 2
    assert next(workspace.results.glob("sources/*/in/case")).read_bytes() == source


@pytest.fixture
def busy(workspace):
    workspace.site(oversubscribe=True)
    workspace.write("apps/toy/busy", BUSY).chmod(0o755)
    workspace.app("toy", "./busy 5", parallel="mpi")
    return workspace


def test_perf_and_a_prefix_wrap_each_rank_and_stay_out_of_the_statistics(busy):
    can_count = shutil.which("perf") and not subprocess.run(["perf", "stat", "true"]).returncode
    need(can_count, "needs perf, and leave to use it")
    busy.app("script", 'x=7; echo "Rate: $x"', parallel="serial")
    own = """sh -c 'echo "$@" > "profile/my $BENCHSWEEP_RANK"; exec "$@"' sh"""
    busy.campaign(
        {"app": "toy", "ranks_per_node": 2, "profiler": ["none", "perf", own]},
        {"app": "script", "profiler": "perf-stat"},
        repeats=2,
    )

    busy.benchsweep("run")

    rows = busy.table("runs")
    assert [row["profiler"] for row in rows] == ["", "", "perf", own, "perf-stat"]
    assert [row["value"] for row in busy.table("metrics")] == ["5.0"] * 4 + ["7.0"]
    assert [(row["app"], row["n"]) for row in busy.table("summary")] == [("toy", "2")]
    perf, mine, counts = (kept(busy, row) / "profile" for row in rows[2:])
    for rank in (0, 1):
        report = ["perf", "report", "--stdio", "--sort=comm", "-i", perf / f"perf.{rank}.data"]
        assert "busy" in subprocess.check_output(report, text=True)
        assert (mine / f"my {rank}").read_text() == "./busy 5\n"
    assert "task-clock" in (counts / "perf.0.txt").read_text()


def test_maqao_gets_the_launcher_and_the_binary_and_its_report_is_read(busy):
    busy.app("toy", "./busy 5", parallel="mpi", metrics={"total_time": RATE["rate"]})
    busy.campaign({"app": "toy", "ranks_per_node": [1, 2], "profiler": "maqao"})
    tools = busy.root / "tools"
    busy.env["PATH"] = f"{tools}:{busy.env['PATH']}"
    if not shutil.which("maqao"):
        assert "profiler: 'maqao' was not found" in busy.benchsweep("run", status=2)
    busy.write("tools/maqao", MAQAO).chmod(0o755)
    busy.write("global_metrics.csv", GLOBAL_METRICS)

    busy.benchsweep("run")

    alone, spread = sorted((busy.lines(path.name) for path in busy.root.glob("*.args")), key=len)
    assert alone == ["oneview", "-R1", "-xp=profile", "--", "./busy", "5"]
    assert "--number-processes=2" in spread
    assert spread[-3:] == alone[-3:]
    assert [busy.log(row).count("Rate: 5") for row in busy.table("runs")] == [1, 2]
    times = [(r["scope"], r["value"]) for r in busy.table("metrics") if r["metric"] == "total_time"]
    assert times == [("", "5.0"), ("maqao", "12.5")] * 2
    assert "unvectorised" in {row["code"] for row in busy.table("findings")}
    assert busy.table("summary") == []
