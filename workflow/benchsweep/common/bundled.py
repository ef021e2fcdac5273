"""Where the files that ship with benchsweep are, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]
APPS = ROOT / "workflow" / "apps"
RULES = ROOT / "workflow" / "rules"


def find(workspace: Path, relative: str) -> Path:
    """The workspace's own copy of a file if it has one, else the bundled one."""
    own = workspace / relative
    return own if own.exists() else ROOT / relative
