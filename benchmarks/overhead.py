"""What the harness itself costs, beside ReFrame on the same work.

    pip install reframe-hpc    # in any environment
    python benchmarks/overhead.py [PATH OF reframe]

Times are CPU seconds of a command and all its children: the median of three, taken in turn.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

REPEATS = 3
BENCHSWEEP = [sys.executable, "-m", "benchsweep"]
APP = """\
run: "echo Rate: {n}"
parallel: serial
params: {n: 1}
metrics:
  rate: {pattern: 'Rate: (\\S+)', unit: MB/s, better: higher}
"""
REFRAME_TEST = """\
import reframe as rfm
import reframe.utility.sanity as sn


@rfm.simple_test
class Trivial(rfm.RunOnlyRegressionTest):
    n = parameter(range(1, {cases} + 1))
    valid_systems = valid_prog_environs = ["*"]
    executable = "echo"

    @run_before("run")
    def set_options(self):
        self.executable_opts = ["Rate:", str(self.n)]

    @sanity_function
    def has_rate(self):
        return sn.assert_found("Rate:", self.stdout)

    @performance_function("MB/s")
    def rate(self):
        return sn.extractsingle(r"Rate: (\\S+)", self.stdout, 1, float)
"""


class Cost(NamedTuple):
    cpu_s: float
    peak_mib: float


def measure(command: Sequence[str], folder: Path) -> Cost:
    with (folder / "output.txt").open("w+") as output:
        env = os.environ | {"HOME": str(folder)}  # ReFrame keeps a database there.
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{output.read()[-2000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def workspace(parent: Path, cases: int, repeats: int = 1) -> Path:
    """With the same cases for both tools."""
    folder = Path(tempfile.mkdtemp(dir=parent))
    subprocess.run([*BENCHSWEEP, "init", folder], check=True, stdout=subprocess.DEVNULL)
    (folder / "apps/trivial").mkdir(parents=True)
    (folder / "apps/trivial/app.yaml").write_text(APP)
    (folder / "config/config.yaml").write_text(
        f"campaign: default\nrepeats: {repeats}\n"
        f"benchmarks: [{{app: trivial, params: {{n: {list(range(1, cases + 1))}}}}}]\n"
    )
    (folder / "trivial.py").write_text(REFRAME_TEST.format(cases=cases))
    return folder


def compare(title: str, make: Callable[[], Path], commands: dict[str, list[str]]) -> None:
    rounds = [[measure(each, make()).cpu_s for each in commands.values()] for _ in range(REPEATS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print(title)
    for name, cpu_s in zip(commands, medians, strict=True):
        print(f"  {name:28}{cpu_s:8.2f} s{cpu_s / medians[-1]:8.3f}", flush=True)


def report_costs(parent: Path) -> None:
    print("Tables and report")
    folders = {runs: workspace(parent, runs // 5, repeats=5) for runs in (1000, 10000)}
    for folder in folders.values():
        measure([*BENCHSWEEP, "run"], folder)
    times = []
    for runs, folder in folders.items():
        cost = sorted(measure([*BENCHSWEEP, "report"], folder) for _ in range(REPEATS))[
            REPEATS // 2
        ]
        times.append(cost.cpu_s)
        results = folder / "results/default"
        files = sum(len(names) for _, _, names in os.walk(results / "runs"))
        page_mb = (results / "report.html").stat().st_size / 1e6
        print(
            f"  {runs:6,} runs{cost.cpu_s:25.2f} s{cost.cpu_s / times[0]:8.3f}"
            f"{cost.peak_mib:6.0f} MiB, a page of {page_mb:.2f} MB, {files / runs:g} files a run"
        )


def main() -> None:
    reframe = shutil.which(sys.argv[1] if sys.argv[1:] else "reframe")
    if not reframe:
        sys.exit(__doc__)
    peer = [str(Path(reframe).absolute()), "-c", "trivial.py"]
    with tempfile.TemporaryDirectory() as name:
        parent = Path(name)
        compare(
            "200 cases, run and reported",
            lambda: workspace(parent, 200),
            {
                "benchsweep run": [*BENCHSWEEP, "run"],
                "reframe -r": [*peer, "-r", "--performance-report"],
            },
        )
        compare(
            "10,000 cases, not run",
            lambda: workspace(parent, 10000),
            {
                "snakemake -n": [sys.executable, "-m", "snakemake", "-n"],
                "benchsweep plan": [*BENCHSWEEP, "plan"],
                "reframe -l": [*peer, "-l"],
            },
        )
        report_costs(parent)


if __name__ == "__main__":
    main()
