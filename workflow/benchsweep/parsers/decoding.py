"""From a file's bytes to text in blocks, whatever packed, encoded or decorated it."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

BLOCK_BYTES = 1 << 20
COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")

_UNPACKERS: dict[bytes, Callable[[io.BufferedReader], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
# Quoting, a CI service's time, and the rank as srun --label, Open MPI or MPICH give it.
_TIME = r"-\d\d-\d\dT[\d:.]++Z"
_MARK = rf">|\d++(?::(?!\S)|{_TIME})|\[\d++(?:,\d++\]<std(?:out|err)>:|\](?!\S))"
_LINE_PREFIX = re.compile(rf"\n(?:[ \t]*+(?:{_MARK})){{1,8}}+ ?")  # Indentation after it stays.
_INNER_MARK, _INNER_TIME = re.compile(rf" ({_MARK})"), re.compile(rf" \d{{4}}{_TIME}")
_SHORTEST_FLAT_LINE, _LONGEST_MEAN_LINE, _MOST_MARKS = 200, 500, 4


def _unpacked(path: Path) -> Iterator[bytes]:
    """A packed file that is cut short or damaged gives all that came before."""
    with path.open("rb") as file:
        head = file.peek(8)
        unpack = next((each for magic, each in _UNPACKERS.items() if head.startswith(magic)), None)
        if unpack is None:
            yield from iter(lambda: file.read(BLOCK_BYTES), b"")
            return
        stream, block = unpack(file), bytearray()
        try:
            while data := stream.read1(BLOCK_BYTES):
                block += data
                if len(block) >= BLOCK_BYTES:
                    yield bytes(block)
                    block.clear()
        except (EOFError, OSError, zlib.error, lzma.LZMAError):
            pass
        yield bytes(block)


def _decoded(blocks: Iterable[bytes]) -> Iterator[str]:
    """UTF-16 by its mark, else UTF-8, else Latin-1. Without NULs, unmarked UTF-16 reads too."""
    decoder = None
    for data in blocks:
        if decoder is None:
            is_wide = data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) and b"\0" in data
            decoder = (
                codecs.getincrementaldecoder("utf-16")("replace")
                if is_wide
                else codecs.getincrementaldecoder("utf-8")()
            )
        try:
            text = decoder.decode(data)
        except UnicodeDecodeError:
            text = (decoder.getstate()[0] + data).decode("latin-1")
            decoder.reset()
        if not text.isascii():
            text = text.replace("\ufeff", "").replace("\xa0", " ")
        yield text.replace("\0", "")


def text_blocks(path: Path) -> Iterator[str]:
    """Blocks that end with a line; within a very long line, with a word. The last may not."""
    rest = ""
    for piece in _decoded(_unpacked(path)):
        text, held = rest + piece, ""
        if "\r" in text:
            if text.endswith("\r"):  # Its line feed may be in the next piece.
                text, held = text[:-1], "\r"
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        end = text.rfind("\n") + 1
        if len(text) - end > BLOCK_BYTES:
            end = text.rfind(" ", len(text) - BLOCK_BYTES) + 1 or len(text)
        if end:
            yield text[:end]
        rest = text[end:] + held
    if rest:
        yield rest.replace("\r", "\n")


def _without_inner_marks(line: str) -> str:
    """A log that was flattened after it got its prefixes has them all along its line."""
    head = line[: 4 * _LONGEST_MEAN_LINE]
    if _INNER_TIME.search(head):
        line = _INNER_TIME.sub(" ", line)
    for mark, _ in Counter(_INNER_MARK.findall(head)).most_common(_MOST_MARKS):
        if line.count(f" {mark}") * _LONGEST_MEAN_LINE > len(line):
            line = re.sub(rf" {re.escape(mark)}(?:(?<=>:)|(?!\S))", " ", line)
    return line


def undecorated(lines: str) -> str:
    """Without colours, `> ` quoting, or the rank or time that something has put first."""
    if "\x1b" in lines:
        lines = COLOUR.sub("", lines)
    if "\r" in lines:
        lines = lines.replace("\r\n", "\n").replace("\r", "\n")
    lines, prefixes = _LINE_PREFIX.subn("\n", "\n" + lines)
    if prefixes or lines.find("\n", 1, _LONGEST_MEAN_LINE) < 0:
        lines = "\n".join(
            line if len(line) < _SHORTEST_FLAT_LINE else _without_inner_marks(line)
            for line in lines.split("\n")
        )
    return lines[1:]
