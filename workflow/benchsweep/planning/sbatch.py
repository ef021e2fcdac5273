"""An allocation in the words of sbatch, and of Snakemake's SLURM executor plugin."""

import shlex

from benchsweep.common.ranges import compress_hosts
from benchsweep.store.records import Allocation


def _beyond_the_plugin(allocation: Allocation) -> list[str]:
    """One task per node holds all the cores; each run's launcher then lays out its own ranks."""
    gpus = ":".join(filter(None, [allocation.gpu_type, str(allocation.gpus_per_node)]))
    return [
        "--ntasks-per-node=1",
        f"--threads-per-core={allocation.threads_per_core}",
        *(["--exclusive"] if allocation.exclusive else []),
        *([f"--gpus-per-node={gpus}"] if allocation.gpus_per_node else []),
        *([f"--reservation={allocation.reservation}"] if allocation.reservation else []),
        *([f"--nodelist={compress_hosts(allocation.nodelist)}"] if allocation.nodelist else []),
        # Given even when empty: after one node fails, the plugin would exclude all of that job's.
        f"--exclude={compress_hosts(allocation.exclude)}",
        *allocation.extra,
    ]


def sbatch_options(allocation: Allocation) -> list[str]:
    """What the plugin passes for `resources`, less the job's name, comment and log."""
    options = {
        "account": allocation.account,
        "partition": allocation.partition,
        "time": allocation.time_limit_min,
        "constraint": allocation.constraint,
        "qos": allocation.qos,
        "mem": allocation.memory_mb,
        "nodes": allocation.nodes,
        "ntasks": allocation.nodes,
        "cpus-per-task": allocation.cpus_per_node,
    }
    given = [f"--{name}={value}" for name, value in options.items() if value]
    return [*given, "--no-requeue", *_beyond_the_plugin(allocation)]


def resources(allocation: Allocation | None) -> dict[str, str | int | None]:
    """None leaves a resource out."""
    if allocation is None:
        return {"mem_mb": 0, "runtime": 0}  # Snakemake insists on numbers for these.
    return {
        "mpi": "",  # With this key, the rule's command runs once and not under srun.
        "nodes": allocation.nodes,
        "tasks": allocation.nodes,
        "cpus_per_task": allocation.cpus_per_node,
        "runtime": allocation.time_limit_min,
        "mem_mb": allocation.memory_mb or 0,  # 0 omits --mem.
        "slurm_account": allocation.account,
        "slurm_partition": allocation.partition,
        "qos": allocation.qos,
        "constraint": allocation.constraint,
        "slurm_extra": shlex.join(_beyond_the_plugin(allocation)),
        "queued_jobs": 1,
    }


RESOURCE_NAMES = tuple(resources(Allocation("", 1, 1, 1, 1, exclusive=True)))
