"""The folder of an experiment. Its page and its CSV files together describe one run."""

from collections.abc import Iterable
from pathlib import Path

from benchsweep.parsers.decoding import text_blocks
from benchsweep.parsers.maqao.report import Maqao
from benchsweep.parsers.parsed import Parsed, Value

_TABLES = ("global_metrics.csv", "lprof_functions.csv", "lprof_loops.csv")


def experiment_runs(folder: Path) -> list[list[Path]]:
    """The files of each run, if this is an experiment or its HTML folder. The page comes first."""
    pages = sorted(folder.glob("RESULTS/*_html/index.html"))[:1]
    if folder.name.endswith("_one_html") and (folder / "index.html").is_file():
        pages = [folder / "index.html"]
    folders = sorted(folder.glob("shared/run_*"), key=lambda each: (len(each.name), each.name))
    runs = [[path for name in _TABLES if (path := each / name).is_file()] for each in folders]
    first, *later = runs or [[]]
    return [files for files in (pages + first, *later) if files]


def merged(files: Iterable[Path]) -> Parsed:
    """The CSV files have more digits than the page, and the page has the better labels."""
    whole = Parsed()
    values: dict[tuple[str, str], Value] = {}
    for path in files:
        parser = Maqao()
        for block in text_blocks(path):
            parser.feed(block)
        part = parser.finish()
        values |= {(value.metric, value.scope): value for value in part.values}
        whole.labels = part.labels | whole.labels
        whole.gaps += part.gaps
    whole.values = list(values.values())
    if not values:
        whole.gaps.append("MAQAO's report has no figures")
    return whole


def read_experiment(folder: Path) -> Parsed:
    """The first run of the experiment that is this folder, or is in it."""
    for each in (folder, *sorted(folder.glob("*/"))):
        if runs := experiment_runs(each):
            return merged(runs[0])
    return Parsed(gaps=["MAQAO wrote no report"])
