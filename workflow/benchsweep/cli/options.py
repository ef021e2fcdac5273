"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from benchsweep.campaign.workspace import Request

Config = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="The campaign; by default config/config.yaml."),
]
Name = Annotated[str | None, typer.Option(metavar="NAME", help="Use this campaign name.")]
Site = Annotated[str | None, typer.Option(metavar="NAME", help="Use this site, by name or path.")]
Repeats = Annotated[str | None, typer.Option(metavar="N", help="Use this number of repeats.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here.")]
ForSnakemake = Annotated[
    list[str] | None, typer.Argument(metavar="[-- SNAKEMAKE ARGS]", help="Passed to Snakemake.")
]


def request_of(config: Path | None, **overrides: str | None) -> "Request":
    from benchsweep.campaign.workspace import Request

    given = {key: value for key, value in overrides.items() if value is not None}
    return Request(Path.cwd(), config, given)
