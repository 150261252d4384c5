"""The commands that make and describe an index: build and info."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene.base.progress import log
from esa_lucene.base.texts import shortened
from esa_lucene.cli.options import (
    AsJson,
    EncoderName,
    FileOptions,
    IndexFolder,
    Lines,
    SkipBad,
    default_out,
    index_folder,
    parse_ks,
)
from esa_lucene.cli.printing import print_json, print_table

if TYPE_CHECKING:
    from esa_lucene.index.manifest import Index


def build(
    sources: Annotated[
        list[Path],
        typer.Argument(
            help="Files, folders, - for standard input, or a download such as wikipedia:en."
        ),
    ],
    file_options: FileOptions,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for the index. Default: the source's name, under indexes/."),
    ] = None,
    k: Annotated[
        str | None,
        typer.Option(
            help="How many distinct words an article needs to be a concept. 200,500 builds two "
            "indices. Default: 0 for your own documents. For Wikipedia, tuned chooses it, "
            "and paper builds 100, 200 ... 2000."
        ),
    ] = None,
    recipe: Annotated[
        str,
        typer.Option(
            help="tuned is the most accurate. paper and gabrilovich are the published baselines. "
            "It may also be a file that `esa tune` wrote."
        ),
    ] = "paper",
    wikipedia: Annotated[
        bool,
        typer.Option("--wikipedia", help="Treat the source as Wikipedia, whatever its format."),
    ] = False,
    language: Annotated[
        str | None,
        typer.Option(
            help="The language of the sources, such as de or zh. Default: the one that a Wikipedia "
            "states, or en."
        ),
    ] = None,
    stemming: Annotated[
        bool | None,
        typer.Option(
            "--stemming/--no-stemming", help="Whether to stem English words. Default: the recipe's."
        ),
    ] = None,
    encoder: EncoderName = None,
    lines: Lines = False,
    skip_bad: SkipBad = False,
    as_json: AsJson = False,
) -> None:
    """Build an index of concepts from a Wikipedia or from your own documents.

    Example: esa build wikipedia:simple --recipe tuned
    """
    from esa_lucene.building.build import build_index

    index = build_index(
        sources,
        out or default_out(sources[0]),
        ks=parse_ks(k),
        recipe=recipe,
        wikipedia=wikipedia,
        language=language,
        stemming=stemming,
        encoder=encoder,
        **vars(file_options),
        lines=lines,
        skip_bad=skip_bad,
        # Only a folder that the user named may have its index replaced.
        reuse=out is None,
        replace=out is not None,
    )
    print_index(index, as_json)
    shorten_later_starts(index)


def info(
    index: IndexFolder = None,
    check: Annotated[bool, typer.Option("--check", help="Verify every file's checksum.")] = False,
    as_json: AsJson = False,
) -> None:
    """Describe an index: its corpus, its recipe and its number of articles.

    Example: esa info --index indexes/wiki --check
    """
    from esa_lucene.index.manifest import Index

    opened = Index.open(index_folder(index))
    if check:
        opened.check()
        log.info("Every file matches its checksum.")
    print_index(opened, as_json)


def print_index(index: "Index", as_json: bool) -> None:
    details = index.info()
    if as_json:
        print_json(details)
        return
    pages = index.pages
    files = [source["name"] for source in index.sources]
    names = ", ".join(files) if len(files) <= 3 else f"{len(files):,} files, from {files[0]}"
    print(
        f"Index:   {index.folder} (format {details['format_version']}, {details['bytes']:,} bytes)"
    )
    print(f"Corpus:  {shortened(names, 200)}{' (as Wikipedia)' if index.wikipedia else ''}")
    print(f"Recipe:  {shortened(index.recipe.name, 60)}, language {index.language}")
    if "encoder" in details:
        print(f"Encoder: {shortened(index.encoder, 200)}")
    print(f"Lucene:  {index.data}, a folder for each K")
    dropped = pages["read"] - pages["kept"]
    print(f"Pages:   {pages['read']:,} read, {pages['kept']:,} kept, {dropped:,} dropped")
    for reason, count in pages["dropped"].items():
        print(f"         {count:,} dropped: {reason}")
    for kind, count in pages["repeated"].items():
        if count:
            print(f"         {count:,} repeated {kind}; each such article is a concept of its own")
    print_table(["K", "N"], [(str(k).rjust(4), count) for k, count in index.articles.items()])


def shorten_later_starts(index: "Index") -> None:
    from esa_lucene.lucene.class_archive import make_archive
    from esa_lucene.lucene.runtime import class_path

    where = ["--index", str(index.folder), "--k", str(min(index.articles)), "--encoder", "none"]
    score = [sys.executable, "-P", "-m", "esa_lucene", "score", "time", "first used by two people"]
    make_archive(class_path(), [*score, *where])
