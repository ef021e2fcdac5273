"""Rules that pick cases by their axes, as in `exclude` and a threshold's `where`.

They stand apart from their checks, so that a report need not load the config's models.
"""

from collections.abc import Mapping, Sequence

Rules = Sequence[Mapping[str, Sequence[object]]]


def is_excluded(rules: Rules, axes: Mapping[str, object]) -> bool:
    return any(
        all(
            str(axes[name]).lower() in (str(value).lower() for value in values)
            for name, values in rule.items()
        )
        for rule in rules
    )
