"""One file of a ONE View report: the page, that page pasted as Markdown or text, or a CSV file."""

import html
import re
from dataclasses import dataclass, field

from benchsweep.campaign.cases import MetricRule, Reading
from benchsweep.parsers.maqao.hotspots import CSV_CELL, HOTSPOTS_HEADER, csv_number, read_hotspots
from benchsweep.parsers.maqao.names import FIGURES, LABELS, SPEEDUPS
from benchsweep.parsers.scanner import (
    REAL,
    Draft,
    Format,
    Landmarks,
    Scanner,
    phrase,
    squeezed,
    text_before,
)

_INSIDE_TAG = r'(?:[^<>"]{1,500}+|"[^"]{0,1500}+"){0,30}+>'  # Old tooltips hold markup.
_TAG = rf"<{_INSIDE_TAG}"
_TO_NUMBER = rf"(?:\s++|[|:*]|{_TAG}){{1,16}}+"
_NUMBER = rf"{_TO_NUMBER}({REAL})(?=\s*[<|%*]|\s+\S)"
_UNIT = r"(?: \((?:s|%)\))?"
_TO_TEXT = (
    rf"(?:(?:</\w+>){{1,4}}\s*<td{_INSIDE_TAG}(?:<span{_INSIDE_TAG})?|\**\s*\||:(?=\s)|\t)[^\S\n]*+"
)
_TEXT = rf"{_TO_TEXT}([^|\n\t]{{1,1000}}?)(?=</|[|\t]|\n\s*\S)"
_SPEEDUP = rf"(?:{_TO_NUMBER}Potential Speedup)?(?:{_NUMBER}|{_TO_NUMBER}Not Available)"
_LOOPS = rf"Nb Loops to get 80%{_NUMBER}"
_CSV_HEADER = r"metric;help;value;[\w;]{0,80}+"
_CSV_ROW = rf"(?<!\S)(\w{{1,80}});{CSV_CELL};({CSV_CELL});{CSV_CELL};{CSV_CELL};"

_CSV_FIGURES = {key: (metric, unit, "") for metric, (unit, _, key) in FIGURES.items()}
for _scope, (_, _key, _loops) in SPEEDUPS.items():
    _CSV_FIGURES[_key] = "potential_speedup", "", _scope
    _CSV_FIGURES[f"nb_loops_80_if_{_loops}"] = "loops_for_80_percent", "", _scope
_CSV_LABELS = {key: label for label, (_, key) in LABELS.items()} | {"compilation_flags": "flags"}
_CSV_ESSENTIALS = {
    *("application_time", "loops_time", "innerloops_time", "user_time", "flow_complexity"),
    *("speedup_if_fully_vectorised", "nb_loops_80_if_fully_vect", "nb_loops_80_if_clean"),
}
_MISSING = phrase(r"(?:-[\w=()/]+(?:,| or) )*-[\w=()/-]+\s+$")
_CELL_END = re.compile(r"</tr>|\|")
_UNKNOWN = ("NA", "nan", "Not Available", "")


@dataclass
class _Run(Draft):
    form: str = ""  # html, csv, or empty for a paste
    is_closed: bool = False
    speedup: str = ""  # the last one
    missing: dict[str, None] = field(default_factory=dict)

    def add_figure(self, metric: str, value: float, unit: str, scope: str = "") -> None:
        if (metric, scope) not in self.values and (value or metric != "gflops"):  # 0: unmeasured
            self.add(metric, value, unit, scope)

    def add_label(self, label: str, text: str) -> None:
        if (text := squeezed(text).rstrip(";")) not in _UNKNOWN:
            self.parsed.labels.setdefault(label, text)


class Maqao(Scanner[_Run]):
    draft = _Run
    landmarks = Landmarks(
        html=r"<html\b",
        html_end=r"</html>",
        title=r"MAQAO (\d[\w.]+)(?=\s*<|\s+\S)",
        loops=_LOOPS,
        flags=rf"Compilation Options{_TO_TEXT}",
        missing=r"is missing",
        csv=_CSV_HEADER,
        functions=f"function{HOTSPOTS_HEADER}",
        loop_table=f"loop{HOTSPOTS_HEADER}",
        **{f"figure:{name}": each[1] + _UNIT + _NUMBER for name, each in FIGURES.items()},
        **{f"speedup:{name}": each[0] + _SPEEDUP for name, each in SPEEDUPS.items()},
        **{f"label:{name}": each[0] + _TEXT for name, each in LABELS.items()},
    )

    def __init__(self) -> None:
        super().__init__()
        self._last_mark = ""  # the last character that is no white space

    def take(self, name: str, match: re.Match[str]) -> None:
        kind, _, which = name.partition(":")
        if which:
            getattr(self, f"on_{kind}")(which, match)
        else:
            super().take(name, match)

    def between(self, text: str) -> None:
        self._last_mark = text.rstrip("\0 \t\n")[-1:] or self._last_mark

    def _begin(self, form: str) -> _Run:
        run = self.next_run() if self.run.values else self.run
        run.form = form
        return run

    def on_html(self, match: re.Match[str]) -> None:
        self._begin("html")

    def on_html_end(self, match: re.Match[str]) -> None:
        self.run.is_closed = True

    def on_title(self, match: re.Match[str]) -> None:
        self.run.add_label("maqao", match[1])

    def on_figure(self, name: str, match: re.Match[str]) -> None:
        metric, unit = name.removesuffix(" (later)"), FIGURES[name][0]
        if metric == "total_time" and self.run.get(metric) is not None and self.run.form != "html":
            self.next_run()
        self.run.add_figure(metric, float(match[1]), unit)

    def on_speedup(self, scope: str, match: re.Match[str]) -> None:
        self.run.speedup = scope if match[1] else ""
        if match[1]:
            self.run.add_figure("potential_speedup", float(match[1]), "", scope)

    def on_loops(self, match: re.Match[str]) -> None:
        if self.run.speedup:
            self.run.add_figure("loops_for_80_percent", float(match[1]), "", self.run.speedup)
        self.run.speedup = ""

    def on_label(self, label: str, match: re.Match[str]) -> None:
        self._last_mark = ""
        is_in_script = self.run.form == "html" and "<td" not in match[0]
        if not is_in_script and not text_before(match).endswith("Universal "):
            self.run.add_label(label, html.unescape(match[1]))

    def on_flags(self, match: re.Match[str]) -> None:
        def read(body: str) -> None:
            if end := _CELL_END.search(body):
                text = re.sub(_TAG, "", body[: end.start()].replace("<br>", " "))
                self.run.add_label("flags", html.unescape(text))

        self.collect(read)

    def on_missing(self, match: re.Match[str]) -> None:
        if flag := _MISSING.search(text_before(match)[-80:]):
            self.run.missing[squeezed(flag[0])] = None

    def on_csv(self, match: re.Match[str]) -> None:
        run = self._begin("csv")
        self.collect(lambda body: _read_csv(run, body))

    def on_functions(self, match: re.Match[str]) -> None:
        run = self.run
        run.form, run.is_closed = run.form or "csv", run.is_closed or not run.form
        self.collect(lambda body: read_hotspots(run, match[0], body))

    on_loop_table = on_functions

    def conclude(self, run: _Run) -> None:
        labels = run.parsed.labels
        if run.missing:
            labels["missing_flags"] = "; ".join(run.missing)
        if "application" in labels:
            labels["program"] = labels["application"].rpartition("/")[2]
        ranks, threads = labels.get("ranks", ""), labels.get("all_threads", "")
        if ranks.isdecimal() and threads.isdecimal() and int(ranks) > 0:
            each, rest = divmod(int(threads), int(ranks))
            labels |= {} if rest else {"threads": str(each)}
        if not run.form:  # A paste has no last line, but has both tables, and whole rows.
            is_mid_row = "flags" not in labels or not self._last_mark
            run.is_closed = bool(threads) and run.get("total_time") is not None and not is_mid_row
        if not run.is_closed:
            run.lacks("the report is cut off")


def _read_csv(run: _Run, body: str) -> None:
    keys, end = set(), 0
    for row in re.finditer(_CSV_ROW, body):
        key, text, end = row[1], row[2].strip('"'), row.end()
        keys.add(key)
        if key in _CSV_LABELS:
            run.add_label(_CSV_LABELS[key], text)
        elif key in _CSV_FIGURES and (value := csv_number(run, text)) is not None:
            metric, unit, scope = _CSV_FIGURES[key]
            run.add_figure(metric, value, unit, scope)
    run.is_closed = keys >= _CSV_ESSENTIALS and ";" not in body[end:]


FORMAT = Format(
    "maqao",
    Maqao,
    Landmarks(
        loops=rf"Time (?:spent )?in (?:analyzed )?(?:innermost )?loops{_UNIT}{_NUMBER}",
        speedup=_LOOPS,
        total=r"Total Time \(s\)(?:</span>)?(?:</td>|\s*\|\s*\d)",
        csv=rf"{_CSV_HEADER}\s",
        functions=f"function{HOTSPOTS_HEADER}",
        loop_table=f"loop{HOTSPOTS_HEADER}",
    ),
    Reading(
        "A profile by MAQAO ONE View",
        ("maqao",),
        (
            MetricRule("total_time", "s", "lower", title="Total time"),
            MetricRule("time_in_user_code", "%", "higher", title="Time in user code"),
            MetricRule("time_in_loops", "%", title="Time in loops"),
            MetricRule("array_access_efficiency", "%", "higher", title="Array access efficiency"),
            MetricRule("potential_speedup", origin="modelled", title="Potential speed-up"),
            MetricRule("loops_for_80_percent", origin="modelled", title="Loops for 80% of it"),
        ),
        ("total_time",),
    ),
    app="maqao",
    axes=("program", "cpu"),
    build=("flags", "command"),
    needs=("program",),
)
