rule collect:
    """Write the tables from the stored results. Never builds or runs."""
    localrule: True
    params:
        results=session.results,
    shell:
        "{session.python} -m benchsweep report --tables-only {params.results:q}"
