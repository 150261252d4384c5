"""What the `esa` and `tsa` commands share: how they start, print and fail."""

import gc
import io
import json
import logging
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from esa_lucene.errors import ESAError, InputError
from esa_lucene.progress import log

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
SkipBad = Annotated[bool, typer.Option("--skip-bad", help="Count unreadable records and go on.")]
Gold = Annotated[
    Path | None,
    typer.Option(help="A folder of benchmarks, one folder each; else they are fetched."),
]


def new_app(help: str) -> typer.Typer:
    return typer.Typer(
        help=help, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )


def run(app: typer.Typer) -> None:
    """Run a command; a user's mistake ends in a message and status 1, with no traceback."""
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    # Batches are many small tuples with no cycles, which the collector would visit over and over.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (ESAError, OSError) as error:
        sys.exit(f"Error: {error}")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print aligned columns: numbers to the right, floats to three places, None as a dash."""
    rows = list(rows)
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    columns = range(len(header))
    widths = [max(len(line[column]) for line in lines) for column in columns]
    numeric = [any(isinstance(row[column], int | float) for row in rows) for column in columns]
    for line in lines:
        cells = (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(line, widths, numeric, strict=True)
        )
        print("  ".join(cells).rstrip())


def printable(text: str) -> str:
    """Control characters in a user's text must not drive the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def shortened(text: str, width: int) -> str:
    return printable(text if len(text) <= width else text[: width - 1] + "…")


def default_out(source: Path, ending: str = "") -> Path:
    return Path("indexes", source.resolve().name.lstrip(".").partition(".")[0] + ending)


def parse_ks(text: str | None) -> list[int] | None:
    """Read a `--k` option such as "200,500"."""
    if text is None:
        return None
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"--k takes whole numbers such as 200,500, not {text!r}.") from None


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return printable(str(value))
