"""A page that compares runs has a column for each. It is split into a page for each."""

import re

_ROW = re.compile(r"(?s)<tr\b(.*?)</tr>")
_CELL = re.compile(r"(?s)<t[dh]\b[^>]*>(.*?)</t[dh]>")
_RUN = re.compile(r">\s*r\d+\s*<")
_SAME = re.compile(r"same\s+as\s+r(\d{1,4})\b")


def single_pages(body: str) -> list[str]:
    """`body` starts within the first table's head, and a cell may refer to an earlier one."""
    head, _, body = body.partition("</tr>")
    if not (runs := len(_RUN.findall(head))):
        return []
    first = 0 if "0" in _SAME.findall(body) else 1  # Version 2.15 calls its column r0 "r1" there.
    pages: list[list[str]] = [["<html>"] for _ in range(runs)]
    for row in _ROW.findall(body):
        cells = _CELL.findall(row)
        names, own = cells[:-runs], cells[-runs:]
        for index in range(runs if names else 0):
            if same := _SAME.search(own[index]):
                earlier = int(same[1]) - first
                own[index] = own[earlier] if earlier < index else ""
            pages[index] += [
                "<tr>",
                *(f"<td>{each}</td>" for each in (*names, own[index])),
                "</tr>",
            ]
    return ["".join(page) for page in pages]
