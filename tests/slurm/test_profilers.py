from local.test_own_code import GLOBAL_METRICS, MAQAO, kept


def test_profilers_follow_the_ranks_of_a_job_to_their_nodes(workspace):
    workspace.write("tools/maqao", MAQAO).chmod(0o755)
    workspace.write("global_metrics.csv", GLOBAL_METRICS)
    workspace.env["PATH"] = f"{workspace.root}/tools:{workspace.env['PATH']}"
    workspace.app("toy", "cat in", templates="in")
    workspace.write("apps/toy/in", "Rate: {nodes}\n")
    own = """sh -c 'hostname > profile/$BENCHSWEEP_RANK; exec "$@"' sh"""
    workspace.campaign({"app": "toy", "nodes": 2, "layout": "1x1", "profiler": ["maqao", own]})

    workspace.benchsweep("run")

    rows = workspace.table("runs")
    assert [workspace.log(row).count("Rate: 2") for row in rows] == [2, 2]
    hosts = [(kept(workspace, rows[1]) / "profile" / rank).read_text().strip() for rank in "01"]
    assert [row["hosts"].split(",") for row in rows] == [hosts, hosts]
