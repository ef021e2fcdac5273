# Benchmark this machine or a cluster. config/README.md describes campaigns and sites.

from benchsweep.driver.session import Session

session = Session(workflow)


rule all:
    """Build and run what is left of the campaign. The hooks then write the report."""
    input:
        session.targets,
    localrule: True


include: session.rules("build.smk")
include: session.rules("run.smk")
include: session.rules("collect.smk")
include: session.rules("report.smk")


onstart:
    session.start()


onsuccess:
    session.finish(log)


onerror:
    session.finish(log)
