"""The commands that read dated text, or describe what was read: build, info and sample-pairs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene import InputError
from esa_lucene.base import write_rows
from esa_lucene.cli import (
    AsJson,
    FileOptions,
    IndexFolder,
    K,
    SkipBad,
    default_out,
    index_folder,
    print_json,
)
from tsa.cli.options import DateOrder, Model

if TYPE_CHECKING:
    from tsa.series.stored import StoredModel

Sources = Annotated[list[Path], typer.Argument(help="Files or folders of dated text.")]
Language = Annotated[
    str | None,
    typer.Option(help="The language of the text, such as de. Default: the index's, or en."),
]


def build(
    sources: Sources,
    file_options: FileOptions,
    index: IndexFolder = None,
    tags: Annotated[
        Path | None,
        typer.Option(
            help="Take the concepts from this file of tagged items, in place of an index."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the model. Default: one under indexes/.")
    ] = None,
    k: K = None,
    bin: Annotated[
        str | None,
        typer.Option(
            metavar="day|week|month|year|decade",
            help="The unit of time in which documents are counted. Default: the finest that the "
            "dates give.",
        ),
    ] = None,
    date_order: DateOrder = None,
    language: Language = None,
    skip_bad: SkipBad = False,
    as_json: AsJson = False,
) -> None:
    """Build a model of how often each word and concept appears in dated text.

    Example: tsa build news.jsonl --out indexes/news
    """
    from tsa.series.build import build_model
    from tsa.series.repositories import ESAConcepts, TagConcepts

    if index and tags:
        raise InputError("The concepts come from either --index DIR or --tags FILE, not both.")
    repository = TagConcepts.read(tags) if tags else ESAConcepts(index_folder(index), k)
    model = build_model(
        sources,
        repository,
        out or default_out(sources[0], "-tsa"),
        bin=bin,
        date_order=date_order,
        language=language,
        **vars(file_options),
        skip_bad=skip_bad,
        replace=out is not None,
    )
    print_model(model, as_json)


def info(model: Model, as_json: AsJson = False) -> None:
    """Describe a model, and verify its files and its concepts.

    Example: tsa info --model indexes/news
    """
    from tsa.series.stored import StoredModel

    stored = StoredModel(model)
    stored.open_repository(None)
    print_model(stored, as_json)


def sample_pairs(
    sources: Sources,
    file_options: FileOptions,
    count: Annotated[int, typer.Option(min=1, help="How many pairs to draw.")] = 300,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the random draw.")] = 0,
    date_order: DateOrder = None,
    language: Language = None,
    skip_bad: SkipBad = False,
    as_json: AsJson = False,
) -> None:
    """Draw co-occurring word pairs across strengths of association, for people to rate.

    The authors mention such a method in one line. This design is ours.
    """
    from esa_lucene.files import SourceFiles
    from tsa.explore.sampling import sample_pairs
    from tsa.series.dated import DatedDocuments

    files = SourceFiles(sources, file_options.encoding, again=True)
    corpus = DatedDocuments(files, file_options.reading(), date_order, skip_bad)
    pairs = sample_pairs(corpus, count, seed, language or "en")
    if as_json:
        print_json([pair._asdict() for pair in pairs])
    else:
        # No association is shown, as it would lead the raters.
        write_rows(
            sys.stdout, [("word1", "word2", "rating"), *((a, b, "") for a, b, *_ in pairs)], ","
        )


def print_model(model: "StoredModel", as_json: bool) -> None:
    details = model.details
    if as_json:
        print_json({"format_version": model.format_version, **details})
        return
    concepts = details["concepts"]
    records = ", ".join(f"{count:,} {kind}" for kind, count in details["records"].items())
    print(f"Model:     {model.folder} (format {model.format_version})")
    print(f"Records:   {records}")
    print(
        f"Bins:      {details['bins']:,} {details['bin']}s from {details['first']} to "
        f"{details['last']}, and {details['missing_bins']:,} missing"
    )
    print(f"Concepts:  {concepts['count']:,}, of which {concepts['usable']:,} appear often enough")
