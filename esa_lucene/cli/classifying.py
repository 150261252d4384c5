"""The command that labels texts with no training: classify."""

import itertools
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.base.tables import write_rows
from esa_lucene.cli.options import AsJson, FileOptions, IndexFolder, ScoringOptions
from esa_lucene.cli.printing import print_json
from esa_lucene.cli.texts import TextArguments


def classify(
    index: IndexFolder,
    label: Annotated[
        list[str], typer.Option(help='"NAME=description", or a name alone. Give two or more.')
    ],
    file_options: FileOptions,
    options: ScoringOptions,
    texts: Annotated[list[str] | None, typer.Argument(show_default=False)] = None,
    file: Annotated[
        Path | None,
        typer.Option(help="A text on each line, a table, JSON, a folder, or - for standard input."),
    ] = None,
    files: Annotated[
        bool, typer.Option("--files", help="The arguments are paths of texts.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give each text the label whose description is most related, with the reasons."""
    from esa_lucene.classification import classify
    from esa_lucene.files.reading import read_records
    from esa_lucene.files.records import TEXTS

    if bool(texts) == (file is not None):
        raise InputError("Give either texts, each in quotes, or --file FILE.")
    labels = {}
    for given in label:
        name, _, description = (part.strip() for part in given.partition("="))
        if name in labels:
            raise InputError(f"The label {name!r} is given twice. Join its descriptions.")
        labels[name] = description or name
    typed = TextArguments(files, file_options.encoding).texts(*texts or ())
    records = (
        read_records(file, TEXTS, file_options.reading()) if file else ({"text": t} for t in typed)
    )
    waiting, ahead = itertools.tee(records)
    esa = options.open(index)
    results = classify(esa, (record["text"] for record in ahead), labels, **options.enriched)
    if as_json:
        ids = ({"id": record["id"]} if "id" in record else {} for record in waiting)
        print_json([id | asdict(result) for result, id in zip(results, ids, strict=True)])
        return
    rows = (
        (
            found.text,
            found.label or "",
            round(max(found.scores.values()), 6),
            "; ".join(found.reasons),
        )
        for found, _ in zip(results, waiting, strict=True)
    )
    write_rows(sys.stdout, rows)
