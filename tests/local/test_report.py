import shutil

import pytest
from playwright.sync_api import sync_playwright

from benchsweep.store.records import Outcome, Record
from support import need
from synthetic import EXITED, store_runs

HOSTILE = ["<script>alert(1)</script>", "$x^$", "=1+1"]
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def reported(workspace):
    workspace.site(scheduler="slurm", partitions={"cpu": {"cores_per_node": 8}})
    workspace.app("toy", "toy {label} {copies}", params={"label": "plain"})
    workspace.app("broken", "broken")
    workspace.campaign(
        {
            "app": "toy",
            "nodes": [1, 2],
            "scaling": ["strong", "weak"],
            "params": {"label": HOSTILE},
        },
        {"app": "toy", "layout": ["8x1", "2x4"]},
        {"app": "toy", "each_node": True, "nodelist": "n[1-8]"},
        "broken",
        repeats=3,
    )

    def log(case, repeat):
        if case.app == "broken":
            return "Rate: 77\nerror: <img src=x>\n"
        return f"Rate: {(50 if case.screened == ('n3',) else 100) * case.shape.nodes + repeat}\n"

    failed = Record(Outcome.EXITED, exit_code=1)
    store_runs(workspace, log, lambda case, _: failed if case.app == "broken" else EXITED)
    workspace.benchsweep("report")
    return workspace


def test_the_page_stands_alone_and_shows_users_text_as_text(reported):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "needs chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 400, "height": 800})
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((reported.results / "report.html").as_uri())
        titles = page.locator("figure h3").all_inner_texts()
        plotted = " ".join(page.locator("svg text").all_text_contents())
        failures = page.locator("#c1-failures").inner_text()
        assert page.locator("script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        assert "slow-node n3 is 49.0% slower" in page.locator(".findings").inner_text()
        assert (len(requests), complaints) == (1, [])
        link = page.locator("td.logs a").first.get_attribute("href")
    assert "Rate: 101" in (reported.results / link).read_text()
    assert {"Strong scaling over nodes", "Weak scaling over nodes", "Ranks against threads"} < set(
        titles
    )
    assert all(label in plotted for label in HOSTILE)
    assert "exit status 1: error: <img src=x>" in failures
    assert "not counted: rate 77" in failures


def test_tables_hold_no_formula_and_the_same_results_give_the_same_page(reported):
    assert "'=1+1" in {row["label"] for row in reported.table("summary")}
    assert (reported.results / "failed-hosts.txt").read_text() == "n3\n"
    first = (reported.results / "report.html").read_bytes()
    reported.benchsweep("report", "results/c")
    assert (reported.results / "report.html").read_bytes() == first
