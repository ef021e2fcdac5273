"""onika's profiling summary: a tree of operators.

Times are printed in milliseconds: the mean over ranks, with those of the children.
"""

import re
from dataclasses import dataclass, field

from benchsweep.parsers.scanner import REAL, WHOLE, Draft, phrase, squeezed

EXPONENTIAL = r"\d\.\d++e[-+]\d\d"

_ROW = phrase(
    rf"\s({EXPONENTIAL})(?: \(({REAL})\)\s*| )({REAL}) ({REAL}) ({WHOLE}) ({REAL})%"
    rf"(?: /\s*{REAL}%)?"
)
_ELISION = re.compile(r"[%\n]\s*+\.\.\.\s")
_NAME_WIDTH = 50  # of the indentation, the name and its dots
_LOOPS = ("compute_loop", "loop")


@dataclass
class _Node:
    path: str
    indent: int
    own_s: float  # less that of the children so far
    children: dict[str, int] = field(default_factory=dict)  # how many have each name

    def add_child(self, name: str, indent: int, time_s: float) -> "_Node":
        number = self.children[name] = self.children.get(name, 0) + 1
        self.own_s -= time_s
        path = f"{self.path}/{name}" if self.path else name
        return _Node(f"{path} #{number}" if number > 1 else path, indent, time_s)


def _name(before: str) -> tuple[int | None, str, int]:
    """Of what precedes a row's figures: its indentation if it starts a line, name, and dots."""
    dotted = before.rstrip()
    bare = dotted.rstrip(".")
    _, line_end, line = bare.rpartition("\n")
    words = line.split()
    is_alone = line_end and len(words) == 1
    spaces = len(line) - len(line.lstrip()) if is_alone else None
    return spaces, words[-1] if words else "", len(dotted) - len(bare)


def read_summary(run: Draft, body: str) -> None:
    body, closed, _ = body.partition("=" * 10)
    stack, nodes = [_Node("", -1, 0)], []
    end, margin, is_whole_tree = 0, None, bool(closed) and not _ELISION.search(body)
    for row in _ROW.finditer(body):
        (spaces, name, dots), end = _name(body[end : row.start()]), row.end()
        if not name:
            run.lacks(f"a row of the summary is damaged: {squeezed(row[0])}")
            continue
        indent = _NAME_WIDTH - len(name) - dots  # even where pasting has lost the spaces
        if dots:
            margin = margin if spaces is None else spaces - indent
        elif spaces is not None and margin is not None and spaces - margin >= indent:
            indent = spaces - margin
        else:  # It is at least so deep, or it would have dots.
            indent, is_whole_tree = max(stack[-1].indent, indent), False
        while len(stack) > 1 and stack[-1].indent >= max(indent, 0):
            stack.pop()
        node = stack[-1].add_child(name, indent, float(row[1]) / 1000)
        _add_row(run, node, name, row)
        nodes.append(node)
        stack.append(node)
    for node in nodes if is_whole_tree and not run.parsed.gaps else ():
        run.add("region_exclusive_avg", max(0, round(node.own_s, 9)), "s", node.path)
    if not closed:
        run.lacks("the log stops within the profiling summary")


def _add_row(run: Draft, node: _Node, name: str, row: re.Match[str]) -> None:
    _, gpu_ms, mean_excess, most_excess, calls, share = row.groups()
    path, time_s = node.path, node.own_s
    if path == name and float(share) == 100 and run.get("total_time") is None:
        run.add("total_time", time_s, "s")
    if name in _LOOPS and run.get("loop_time") is None:
        run.add("loop_time", time_s, "s")
    run.add("region_inclusive_avg", time_s, "s", path)
    if gpu_ms:
        run.add("region_gpu_time", float(gpu_ms) / 1000, "s", path)
    run.add("region_imbalance_avg", float(mean_excess), "", path)
    run.add("region_imbalance_max", float(most_excess), "", path)
    run.add("region_calls", int(calls), "calls", path)
    run.add("region_inclusive_share", float(share), "%", path)
