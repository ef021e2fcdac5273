rule report:
    """Write the tables and report.html from the stored results. Never builds or runs."""
    localrule: True
    params:
        results=session.results,
    shell:
        "{session.python} -m benchsweep report {params.results:q}"
