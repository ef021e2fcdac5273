rule collect:
    """Write the tables from the stored results. Never builds or runs."""
    localrule: True
    params:
        python=session.python,
        results=session.results,
    shell:
        "{params.python} -m benchsweep report --tables-only {params.results:q}"
