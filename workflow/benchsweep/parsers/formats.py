"""The log formats of other people's codes, by name."""

from benchsweep.parsers import lammps, tinyprofiler
from benchsweep.parsers.parsed import Parsed

FORMATS = {each.name: each for each in (tinyprofiler.FORMAT, lammps.FORMAT)}


class LastRun:
    """Reads the log of one of our own runs. If that holds several, the last one counts."""

    def __init__(self, format_name: str) -> None:
        self._parser = FORMATS[format_name].parser()

    def feed(self, text: str) -> None:
        self._parser.feed(text)
        self._parser.drain()

    def finish(self) -> Parsed:
        self._parser.feed("\0")  # Its last line is whole.
        return self._parser.finish()
