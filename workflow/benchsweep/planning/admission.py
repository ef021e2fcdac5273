"""From a plan to frozen batches, past all the checks."""

from benchsweep.campaign.workspace import Study
from benchsweep.planning import preflight
from benchsweep.planning.cluster import cluster_facts, list_nodes
from benchsweep.planning.plan import Plan, make_plan
from benchsweep.planning.settling import record_unstarted
from benchsweep.store.records import Batch, Outcome, Record


def _record_unbuildable(plan: Plan) -> None:
    batch = Batch("", "run", tuple(plan.unbuildable), plan.cases)
    record_unstarted(plan.store, batch, batch.items, Record(Outcome.BUILD_FAILED))


def admit(study: Study, *, first_round: bool) -> Plan:
    """The plan as it stands now, less what cannot run, which is recorded as such.

    The Snakefile's plan will not do: it was made before the campaign was locked, and another
    process may have recorded runs since.

    In the first round a job that SLURM would refuse stops everything, since nothing is spent yet.
    Later, or when nodes have failed under a campaign that has begun, it must not hold up the rest.
    """
    plan = make_plan(study)
    hopeless: dict[str, Record] = {}
    if study.site.scheduler == "slurm" and (plan.batches or plan.unlisted):
        preflight.check_budget(plan)
        nodes = list_nodes(study)
        plan.store.keep_cluster_facts(cluster_facts(study, nodes))
        plan = make_plan(study)
        preflight.check_budget(plan)
        for batch_id, reason in preflight.unavailable_nodes(plan, nodes).items():
            hopeless[batch_id] = Record(Outcome.UNAVAILABLE, detail=reason)
        outage = preflight.describe_outage(plan, nodes)
        for batch_id, refusal in preflight.refusals(plan, hopeless).items():
            refusal += outage
            if first_round and not (outage and plan.store.run_ids()):
                raise study.document.error(["benchmarks"], refusal)
            hopeless[batch_id] = Record(Outcome.REJECTED, detail=refusal)
    preflight.check_conda(plan)
    preflight.check_toolchains(plan)

    plan.store.declare(plan.declaration)
    for batch in plan.batches:
        if batch.id in hopeless:
            record_unstarted(plan.store, batch, batch.items, hopeless[batch.id])
    if hopeless:
        plan = make_plan(study)
    _record_unbuildable(plan)
    return plan


def freeze(plan: Plan) -> None:
    used = {case.app for batch in plan.batches for case in batch.cases.values()}
    for app in (plan.study.apps[name] for name in used):
        plan.store.freeze_sources(app.definition, app.sources)
    for batch in plan.batches:
        plan.store.freeze(batch)
