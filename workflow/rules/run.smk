rule run:
    """Measure a batch of runs. Its logs and records go to the store; the output is only a marker."""
    input:
        builds=ancient(session.builds_of),
    output:
        marker=session.marker,
    wildcard_constraints:
        batch="run-[0-9a-z-]+",
    threads: session.run_threads
    resources:
        **session.resources,
    params:
        python=session.python,
    shell:
        "{params.python} -X utf8 -m benchsweep.execution.job {output.marker:q}"
