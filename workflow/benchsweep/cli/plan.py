"""benchsweep plan. It writes nothing."""

import json
import shlex
import shutil
import sys

from benchsweep.analysis.axes import axes_of, describe, varying
from benchsweep.campaign.workspace import Request, load_study
from benchsweep.common.errors import InputError
from benchsweep.common.text import count
from benchsweep.execution import slurm
from benchsweep.execution.programs import ProgramError
from benchsweep.planning import preflight
from benchsweep.planning.cluster import cluster_facts
from benchsweep.planning.plan import Plan, gpu_hours, make_plan, node_hours
from benchsweep.planning.sbatch import sbatch_options
from benchsweep.report.console import printable
from benchsweep.store.records import Batch

_MOST_CASES = 40


def _sbatch_line(batch: Batch) -> str | None:
    return shlex.join(["sbatch", *sbatch_options(batch.allocation)]) if batch.allocation else None


def _as_json(plan: Plan) -> dict[str, object]:
    return {
        "campaign": plan.study.name,
        "site": plan.study.site_name,
        "scheduler": plan.study.site.scheduler,
        "runs": plan.runs,
        "runs_due": plan.due("run"),
        "builds_due": plan.due("build"),
        "node_hours": plan.node_hours,
        "gpu_hours": plan.gpu_hours,
        "cases": [
            {
                "case_id": case.digest,
                **axes_of(case),
                "repeats": case.repeats,
                "command": case.command,
            }
            for case in plan.cases.values()
        ],
        "jobs": [
            {
                "id": batch.id,
                "kind": batch.kind,
                "nodes": batch.allocation.nodes if batch.allocation else 1,
                "items": [item.id for item in batch.items],
                "sbatch": _sbatch_line(batch),
                "node_hours": node_hours(batch),
                "gpu_hours": gpu_hours(batch),
            }
            for batch in plan.batches
        ],
    }


def _print(plan: Plan) -> None:
    study, rows = plan.study, [axes_of(case) for case in plan.cases.values()]
    total = f"{count(len(rows), 'case')}, {count(plan.runs, 'run')}"
    print(f"Campaign {study.name} on site {study.site_name}: {total}")
    asked = [axes_of(case) for case in plan.cases.values() if not case.is_ceiling]
    shown = [*varying(asked), "app", "precision", "nodes", "ranks_per_node", "threads", "size"]
    shown += ["backend", "gpus_per_node"] if any(row["gpus_per_node"] for row in rows) else []
    for case, row in list(zip(plan.cases.values(), rows, strict=True))[:_MOST_CASES]:
        print(f"  {printable(describe(row, shown))}" + " (added)" * case.is_ceiling)
    if len(rows) > _MOST_CASES:
        print(f"  and {len(rows) - _MOST_CASES:,} more; --json lists all")
    left = f"{count(plan.due('build'), 'build')} and {count(plan.due('run'), 'run')}"
    print(f"\nLeft to do: {left}, in {count(len(plan.batches), 'job')}")
    for batch in plan.batches:
        print(f"  {batch.id}: {count(len(batch.items), batch.kind)}")
        if line := _sbatch_line(batch):
            print(f"    {line}")
    if study.site.scheduler == "slurm":
        print(f"\nAt most {plan.node_hours:.2f} node-hours and {plan.gpu_hours:.2f} GPU-hours.")


def _cluster_nodes() -> list[slurm.ClusterNode]:
    try:
        return slurm.cluster_nodes() if shutil.which("sinfo") else []
    except ProgramError:
        return []


def show_plan(request: Request, *, as_json: bool) -> None:
    study = load_study(request)
    notes, facts = [], None
    nodes = _cluster_nodes() if study.site.scheduler == "slurm" else []
    try:
        facts = cluster_facts(study, nodes) if nodes else None
    except InputError as error:  # A plan for another cluster
        notes.append(str(error))
    plan = make_plan(study, facts)
    if as_json:
        print(json.dumps(_as_json(plan), indent=2))
    else:
        _print(plan)
    if study.site.scheduler == "slurm" and facts is None:
        notes.append("This site's SLURM was not asked, so its time limits may split these jobs.")
    notes += (f"The nodes of '{name}' are unknown here, and left out." for name in plan.unlisted)
    notes += preflight.notes(plan)
    if plan.store.open_batches():
        notes.append("Some of this may be running already; see `benchsweep status`.")
    for note in notes:
        print(note, file=sys.stderr)
    preflight.check_budget(plan)
    if facts:
        for refusal in preflight.refusals(plan, preflight.unavailable_nodes(plan, nodes)).values():
            raise study.document.error(
                ["benchmarks"], refusal + preflight.describe_outage(plan, nodes)
            )
