"""Metrics that an app.yaml describes by regular expressions."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from benchsweep.campaign.cases import MetricRule
from benchsweep.parsers import json_lines
from benchsweep.parsers.parsed import COLOUR, Parsed, Value

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eEdD][-+]?\d+)?", re.ASCII)  # D is Fortran's.


def strip_decoration(text: str) -> str:
    return COLOUR.sub("", json_lines.LINE.sub("", text))


@dataclass
class _Tally:
    """All that any `take` needs, in constant memory."""

    first: float
    last: float
    min: float
    max: float
    sum: float = 0
    count: int = 0

    def add(self, number: float) -> None:
        self.last, self.min, self.max = number, min(self.min, number), max(self.max, number)
        self.sum += number
        self.count += 1

    @property
    def mean(self) -> float:
        return self.sum / self.count


class Patterns:
    def __init__(self, rules: Iterable[MetricRule]) -> None:
        self._rules = {
            rule: re.compile(rule.pattern, re.MULTILINE) for rule in rules if rule.pattern
        }
        self._tallies: dict[MetricRule, _Tally] = {}
        self._unreadable: dict[MetricRule, str] = {}

    def feed(self, text: str) -> None:
        text = strip_decoration(text) if self._rules else ""
        for rule, pattern in self._rules.items():
            for match in pattern.finditer(text):
                # \s must not reach past an empty field to a number on the next line.
                spans_lines = "\n" in text[match.start() : match.end(1)].strip()
                if match[1] is not None and (not spans_lines or "\\n" in pattern.pattern):
                    self._take(rule, match[1].strip())

    def _take(self, rule: MetricRule, text: str) -> None:
        if rule.take == "first" and (rule in self._tallies or rule in self._unreadable):
            return
        number = float(text.lower().replace("d", "e")) if _NUMBER.fullmatch(text) else math.nan
        if not math.isfinite(number):
            self._unreadable[rule] = text
            return
        if rule.take == "last":
            self._unreadable.pop(rule, None)
        self._tallies.setdefault(rule, _Tally(number, number, number, number)).add(number)

    def finish(self) -> Parsed:
        parsed = Parsed()
        for rule in self._rules:
            if rule in self._unreadable:
                parsed.gaps.append(
                    f"{rule.name} is '{self._unreadable[rule][:40]}', which is no number"
                )
            elif rule not in self._tallies:
                parsed.gaps.append(f"nothing in the log matches {rule.name}: {rule.pattern}")
            elif not math.isfinite(getattr(self._tallies[rule], rule.take)):
                parsed.gaps.append(f"the {rule.take} of {rule.name} is too large a number")
            else:
                parsed.matches[rule.name] = self._tallies[rule].count
                parsed.values.append(
                    Value(rule.name, getattr(self._tallies[rule], rule.take), rule.unit, rule.scope)
                )
        return parsed
