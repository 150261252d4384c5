"""How the `esa` and `tsa` commands print."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.base.tables import aligned, write_rows


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(aligned(header, rows))


def deliver(
    records: Iterable[Mapping[str, Any]],
    example: Mapping[str, Any],
    out: Path | None,
    as_json: bool,
    show: Callable[[Any], None],
) -> None:
    """Send records, as they come, to the file `out` or else to standard output, where `show`
    prints each unless JSON is asked for. The file gets the fields of `example`."""
    from esa_lucene.base.exports import json_pieces, write_records

    if out and as_json:
        raise InputError("Give --out or --json, not both. --out FILE.json writes JSON.")
    if out:
        write_records(out, example, records)
        log.info("Wrote %s.", out)
    elif as_json:
        sys.stdout.writelines(json_pieces(records))
    else:
        for record in records:
            show(record)


def print_row(*cells: Any) -> None:
    write_rows(sys.stdout, [cells])


def print_indented(text: str) -> None:
    import textwrap

    if text:
        print(textwrap.fill(text, 100, initial_indent="    ", subsequent_indent="    "))
