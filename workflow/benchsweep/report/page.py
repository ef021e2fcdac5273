"""One HTML file that needs no network and no script."""

import os
from pathlib import Path
from urllib.parse import quote

import jinja2

from benchsweep import __version__
from benchsweep.analysis.assessment import Assessment
from benchsweep.analysis.failures import group_failures
from benchsweep.common import text
from benchsweep.common.ranges import compress_hosts
from benchsweep.parsers.run_log import last_lines
from benchsweep.report import cases, sections
from benchsweep.report.figures import colour_of
from benchsweep.report.machine import describe_machine
from benchsweep.report.regions import region_grids, region_plots
from benchsweep.store.files import replace_file


def _campaign(assessment: Assessment) -> dict[str, object]:
    results = assessment.results
    apps = cases.cases_by_app(assessment.asked_pools)
    times = sorted(run.spec.started[:16].replace("T", " ") for run in results.runs if run.spec)
    return {
        "assessment": assessment,
        "results": results,
        "period": " to ".join(dict.fromkeys(times[:1] + times[-1:])),
        "headlines": list(sections.headlines(apps)),
        "apps": [(app, [*sections.app_plots(app, assessment), *region_plots(app)]) for app in apps],
        "machine": describe_machine(assessment),
        "rankings": list(sections.ranking_plots(assessment.rankings)),
        "failures": group_failures(results.current),
        "earlier_failures": group_failures(
            [*results.superseded, *(run for run in results.runs if not run.is_current)]
        ),
        "provenance": sections.provenance(results),
    }


def write_page(assessments: list[Assessment], path: Path) -> None:
    def link(target: Path) -> str:
        return "./" + quote(os.path.relpath(target, path.absolute().parent))

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("benchsweep.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        figure=text.figure,
        counted=text.count,
        median=cases.median,
        interval=cases.interval,
        percent=cases.percent,
        share_columns=cases.share_columns,
        region_grids=region_grids,
        colour=colour_of,
        hostlist=compress_hosts,
        last_lines=last_lines,
        link=link,
    )
    page = templates.get_template("report.html.j2").render(
        campaigns=[_campaign(each) for each in assessments], version=__version__
    )
    replace_file(path, page.encode(errors="replace"))
