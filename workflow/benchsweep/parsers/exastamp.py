"""exaStamp and other onika codes: the header, the thermodynamic rows and the profiling summary."""

import re
from collections import Counter
from dataclasses import dataclass, field

from benchsweep.campaign.cases import MetricRule, Reading
from benchsweep.parsers.scanner import (
    FOLLOWED,
    REAL,
    WHOLE,
    Draft,
    Format,
    Landmarks,
    Scanner,
    phrase,
    squeezed,
    text_before,
)

_SUMMARY = r"Profiling \.{3,60} tot\. time \( GPU \) avginb maxinb count percent"
_THERMO = r"Time (?:\(ps\) Particles |Particles (?=Mv))(?:Mv/Ext/Imb\. )?(Tot\. E\. \(eV/part\))?"

_EXPONENTIAL = r"\d\.\d++e[-+]\d\d"
_ROW = phrase(
    rf"\s({_EXPONENTIAL})(?: \(({REAL})\)\s*| )({REAL}) ({REAL}) ({WHOLE}) ({REAL})%"
    rf"(?: /\s*{REAL}%)?"
)
_THERMO_ROW = rf"\s({WHOLE}) {_EXPONENTIAL} ({WHOLE})"
_LAST_ROW = phrase(rf"(?s:.*){_THERMO_ROW}{FOLLOWED}")
_STATUS = r"(?: (?:\w|N/A|\d\.\de[-+]\d\d)(?=\s)){0,3}+"  # moves, extensions and the imbalance
_FIRST_ROW = phrase(rf"{_THERMO_ROW}{FOLLOWED}{_STATUS}(?: (-?{_EXPONENTIAL}){FOLLOWED})?")
_NAME = re.compile(r"(?:\n( *)|\s)([^\s.]\S*) (\.*) *$")
_VERSION = re.compile(r"Version\s*:\s*(\S+)")
_ELISION = re.compile(r"(?:%|\n)\s*\.\.\.\s")
_NAME_WIDTH = 50  # of the indentation, the name and its dots
_LOOPS = ("compute_loop", "loop")
_KEPT = 4096


@dataclass
class _Run(Draft):
    has_header: bool = False
    has_summary: bool = False
    thermo: str | None = None  # the end of its rows so far
    wants_energy: bool = False


@dataclass
class _Node:
    path: str
    indent: int
    own_s: float  # less that of the children so far
    names: Counter[str] = field(default_factory=Counter)


class ExaStamp(Scanner[_Run]):
    draft = _Run
    landmarks = Landmarks(
        ranks=rf"MPI : ({WHOLE}) process",
        cores=rf"CPU : ({WHOLE}) core",
        threads=rf"OpenMP : ({WHOLE}) thread",
        simd=rf"SIMD : (\w+){FOLLOWED}",
        gpus=rf"GPUs? : ({WHOLE}){FOLLOWED}",
        cuda=rf"Cuda : v\S+ \(({WHOLE}) GPU",
        hip=rf"HIP : v\S+ \(({WHOLE}) GPU",
        thermo=_THERMO,
        summary=_SUMMARY,
        failure=r"FATAL ERROR(?:[\s*]|ERR:){0,200}+((?:(?!\*\*|ERR:)[^\n]){0,200})",
        # Later versions have no heading, but close the message with stars.
        late_failure=r"ERR: (?!\*)((?s:.{1,600}?))ERR: \*{41}(?!\s*ERR: \*+ FATAL)(?=\s|\0)",
    )

    def on_ranks(self, match: re.Match[str]) -> None:
        run = self.next_run() if self.run.has_header or self.run.has_summary else self.run
        run.has_header, run.parsed.labels["ranks"] = True, match[1]
        if versions := _VERSION.findall(text_before(match)):
            run.parsed.labels["version"] = versions[-1]

    def on_gpus(self, match: re.Match[str]) -> None:
        if int(match[1]):
            self.run.parsed.labels["backend"] = "gpu"

    on_cuda = on_hip = on_gpus

    def on_failure(self, match: re.Match[str]) -> None:
        self.run.fail(f"fatal error {match[1].replace('ERR:', '')}")

    on_late_failure = on_failure

    def on_thermo(self, match: re.Match[str]) -> None:
        run = self.next_run() if self.run.has_summary else self.run
        if run.thermo is None:
            run.thermo, run.wants_energy = "", bool(match[1])

    def between(self, text: str) -> None:
        run = self.run
        if run.thermo is None or run.has_summary:
            return
        if run.wants_energy and (first := _FIRST_ROW.search((run.thermo + text)[: 2 * _KEPT])):
            run.wants_energy = False
            if first[3]:
                run.add("first_energy", float(first[3]), "eV/particle")
        run.thermo = (run.thermo + text[-_KEPT:])[-_KEPT:]
        if row := _LAST_ROW.match(run.thermo):
            run.add("last_step", int(row[1]), "")
            run.add("particles", int(row[2]), "")
            run.parsed.labels |= {"steps": row[1], "particles": row[2]}

    def on_summary(self, match: re.Match[str]) -> None:
        run = self.next_run() if self.run.has_summary else self.run
        run.has_summary = True
        self.collect(lambda body: _read_summary(run, body))

    def conclude(self, run: _Run) -> None:
        if run.get("total_time") is None:
            run.lacks("the log has no profiling summary: it is cut off, or lacks the option")


def _indent(name: re.Match[str], margin: int | None) -> int | None:
    """The dots tell the depth even where pasting has lost the indentation."""
    if name[3]:
        return _NAME_WIDTH - len(name[2]) - len(name[3])
    indent = None if name[1] is None or margin is None else len(name[1]) - margin
    return indent if indent is not None and indent + len(name[2]) >= _NAME_WIDTH else None


def _read_summary(run: _Run, body: str) -> None:
    """Times are printed in milliseconds: the mean over ranks, with those of the children."""
    body, closed, _ = body.partition("=" * 10)
    stack, nodes = [_Node("", -1, 0)], []
    end, margin, is_whole_tree = 0, None, bool(closed) and not _ELISION.search(body)
    for row in _ROW.finditer(body):
        name, end = _NAME.search(body[max(end, row.start() - 300) : row.start()] + " "), row.end()
        if name is None:
            run.lacks(f"a row of the summary is damaged: {squeezed(row[0])}")
            continue
        indent = _indent(name, margin)
        if indent is None:  # It is at least so deep, or it would have dots.
            indent, is_whole_tree = max(stack[-1].indent, _NAME_WIDTH - len(name[2])), False
        elif name[1] is not None:
            margin = len(name[1]) - indent
        while stack[-1].indent >= max(indent, 0):
            stack.pop()
        parent, time_s = stack[-1], float(row[1]) / 1000
        parent.names[name[2]] += 1
        parent.own_s -= time_s
        twin = f" #{parent.names[name[2]]}" * (parent.names[name[2]] > 1)
        nodes.append(_Node(f"{parent.path}/{name[2]}{twin}".removeprefix("/"), indent, time_s))
        stack.append(nodes[-1])
        _add_row(run, nodes[-1].path, name[2], row)
    for node in nodes if is_whole_tree and not run.parsed.gaps else ():
        run.add("region_exclusive_avg", max(0, round(node.own_s, 9)), "s", node.path)
    if not closed:
        run.lacks("the log stops within the profiling summary")


def _add_row(run: _Run, path: str, name: str, row: re.Match[str]) -> None:
    time_s = float(row[1]) / 1000
    if path == name and float(row[6]) == 100 and run.get("total_time") is None:
        run.add("total_time", time_s, "s")
    if name in _LOOPS and run.get("loop_time") is None:
        run.add("loop_time", time_s, "s")
    run.add("region_inclusive_avg", time_s, "s", path)
    if row[2]:
        run.add("region_gpu_time", float(row[2]) / 1000, "s", path)
    run.add("region_imbalance_avg", float(row[3]), "", path)
    run.add("region_imbalance_max", float(row[4]), "", path)
    run.add("region_calls", int(row[5]), "calls", path)
    run.add("region_inclusive_share", float(row[6]), "%", path)


FORMAT = Format(
    "exastamp",
    ExaStamp,
    Landmarks(header=r"OpenMP : \d+ threads? \((?:max|v\d)", summary=_SUMMARY, thermo=_THERMO),
    Reading(
        "exaStamp, or another code built on onika",
        ("exastamp",),
        (
            MetricRule("total_time", "s", "lower", title="Total time"),
            MetricRule("loop_time", "s", "lower", title="Loop time"),
        ),
        ("total_time",),
    ),
    app="exastamp",
    axes=("particles", "steps"),
    build=("version", "simd"),
    needs=("ranks",),
)
