rule report:
    """Write the tables and report.html from the stored results. Never builds or runs."""
    localrule: True
    params:
        python=session.python,
        results=session.results,
    shell:
        "{params.python} -m benchsweep report {params.results:q}"
