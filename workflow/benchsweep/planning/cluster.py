"""What SLURM says about a site's partitions."""

import re
from collections.abc import Sequence

from benchsweep.campaign.workspace import Study
from benchsweep.common.errors import suggest
from benchsweep.execution import slurm
from benchsweep.execution.programs import ProgramError
from benchsweep.store.records import ClusterFacts, PartitionFacts


def list_nodes(study: Study) -> list[slurm.ClusterNode]:
    try:
        return slurm.cluster_nodes()
    except ProgramError as error:
        raise study.site_document.error(
            ["scheduler"],
            f"SLURM cannot be reached from here ({error}); run on the cluster's login node, or "
            "look at the jobs with `benchsweep plan`",
        ) from None


def _meets(node: slurm.ClusterNode, constraint: str | None) -> bool:
    """Features joined by & and |. A constraint in any richer syntax is left to SLURM."""
    if not constraint or not re.fullmatch(r"[\w.&|-]+", constraint):
        return True
    features = set(node.features.split(","))
    return any(set(choice.split("&")) <= features for choice in constraint.split("|"))


def cluster_facts(study: Study, nodes: Sequence[slurm.ClusterNode]) -> ClusterFacts:
    default = next(iter(study.site.partitions))
    used = {name for each in study.campaign.benchmarks for name in each.partition or [default]}
    partitions = {}
    for name in sorted(used):
        members = [node for node in nodes if node.partition == name]
        if not members:
            known = dict.fromkeys(node.partition for node in nodes)
            message = f"this cluster has no such partition; {suggest(name, known)}"
            raise study.site_document.error(["partitions", name], message)
        constraint = study.site.partitions[name].constraint
        hosts = tuple(node.host for node in members if _meets(node, constraint))
        partitions[name] = PartitionFacts(hosts, members[0].time_limit_s)
    return ClusterFacts(study.site_name, partitions)
