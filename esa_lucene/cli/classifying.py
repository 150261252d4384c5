"""The command that labels texts with no training: classify."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from esa_lucene.cli import options
from esa_lucene.cli.shell import AsJson, print_json
from esa_lucene.errors import InputError
from esa_lucene.files.writing import write_rows


def classify(
    index: options.IndexFolder,
    label: Annotated[
        list[str], typer.Option(help='"NAME=description", or a name alone. Give two or more.')
    ],
    texts: Annotated[list[str] | None, typer.Argument(show_default=False)] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            help="A text on each line, or a table or JSON file with a text field; - for "
            "standard input."
        ),
    ] = None,
    k: options.K = None,
    enrichment: options.Enrichment = None,
    context: options.Context = None,
    as_json: AsJson = False,
) -> None:
    """Give each text the label whose description is most related, with the reasons."""
    from esa_lucene.classification import classify

    if bool(texts) == (file is not None):
        raise InputError("Give either texts, each in quotes, or --file FILE.")
    labels = {}
    for given in label:
        name, _, description = (part.strip() for part in given.partition("="))
        if name in labels:
            raise InputError(f"The label {name!r} is given twice. Join its descriptions.")
        labels[name] = description or name
    esa = options.open_esa(index, k)
    results = classify(esa, _read_texts(file) if file else texts or [], labels, enrichment, context)
    if as_json:
        print_json([asdict(result) for result in results])
        return
    rows = (
        (own.text, own.label or "", round(max(own.scores.values()), 6), "; ".join(own.reasons))
        for own in results
    )
    write_rows(sys.stdout, rows)


def _read_texts(path: Path) -> Iterator[str]:
    from esa_lucene.files.records import TEXT_NAMES, field, read_records, record_format
    from esa_lucene.files.streams import BadRecords, open_entry

    with open_entry(path) as entry:
        if not record_format(entry):
            yield from (line.strip() for _, line in entry.lines() if line.strip())
            return
        for place, record in read_records(entry, [TEXT_NAMES], BadRecords(can_skip=False)):
            if (text := field(record, TEXT_NAMES)) is None:
                raise InputError(f"{place}: the record has no text field.")
            yield text
