import subprocess

from support import need


def test_a_job_reads_rapl_around_each_run(workspace):
    """The campaign sees a sysfs tree of our making, in which the app itself moves the counter."""
    need(not subprocess.run(["unshare", "--mount", "true"]).returncode, "mounting needs root")
    zone = {"name": "package-0", "max_energy_range_uj": "100000000", "energy_uj": "90000000"}
    for name, text in zone.items():
        workspace.write(f"class/powercap/intel-rapl:0/{name}", text)
    mounted = 'mount --bind class /sys/class && exec "$@"'
    workspace.prefix = ["unshare", "--mount", "sh", "-c", mounted, "sh"]
    workspace.app(
        "toy", 'cd "$BENCHSWEEP_WORKSPACE"/class/*/*; echo 30000000 > energy_uj; echo Rate: 1'
    )
    workspace.campaign({"app": "toy", "layout": "1x1"})

    workspace.benchsweep("run")

    (row,) = workspace.table("energy")
    assert (row["source"], row["extent"], float(row["joules"])) == ("RAPL", "whole run", 40)
