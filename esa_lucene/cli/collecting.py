"""The commands on a collection: collect, search, cluster and duplicates."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.base.texts import batches, shortened
from esa_lucene.cli.options import (
    AsJson,
    EncoderName,
    FileOptions,
    K,
    Lines,
    OutFile,
    ScoringFile,
    SkipBad,
)
from esa_lucene.cli.printing import deliver, print_indented, print_json
from esa_lucene.cli.texts import OptionalText

if TYPE_CHECKING:
    from esa_lucene.collection.duplicates import Duplicate
    from esa_lucene.collection.exports import Answer
    from esa_lucene.collection.model import Collection
    from esa_lucene.collection.reasons import Hit
    from esa_lucene.files import SourceFiles

Clusters = Annotated[
    int | None,
    typer.Option(
        min=1, help="How many clusters to make. By default the number is chosen from the documents."
    ),
]
_WORDS_SHOWN, _FIELDS_SHOWN, _COPIES_SHOWN, _MOST_WARNINGS = 8, 6, 8, 5
_QUERIES_A_STEP, _WEAK = 200, "These hits are weak: most likely none of them answers the query."


@dataclass(frozen=True)
class CollectionOptions:
    collection: Annotated[Path, typer.Option(help="The folder that `esa collect` made.")]
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help="Use only the documents that meet a condition, such as region=north or "
            '"date>=2020". May be repeated.',
        ),
    ] = None
    index: Annotated[
        Path | None, typer.Option(help="The collection's index, if that has moved.")
    ] = None
    encoder: EncoderName = None

    def open(self) -> "Collection":
        from esa_lucene import Collection

        return Collection.open(self.collection, self.index, encoder=self.encoder)


def _flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def collect(
    out: Annotated[
        Path, typer.Option(help="The collection's folder. It is made if it does not exist.")
    ],
    file_options: FileOptions,
    sources: Annotated[
        list[Path] | None,
        typer.Argument(help="Files, folders, or - for standard input.", show_default=False),
    ] = None,
    index: Annotated[
        Path | None,
        typer.Option(
            help="The index to use. Default: the collection's own, the one that ESA_INDEX names, "
            "or the starter index."
        ),
    ] = None,
    k: K = None,
    scoring: ScoringFile = None,
    encoder: EncoderName = None,
    remove: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Remove the document with this id. May be repeated."),
    ] = None,
    prune: Annotated[bool, _flag("--prune", "Remove the documents that the sources lack.")] = False,
    replace: Annotated[
        bool,
        _flag(
            "--replace",
            "Replace a stored document even if its id is only a file name or a row number.",
        ),
    ] = False,
    reencode: Annotated[
        bool, _flag("--reencode", "Encode the stored documents again, for another index.")
    ] = False,
    lines: Lines = False,
    skip_bad: SkipBad = False,
    as_json: AsJson = False,
) -> None:
    """Store documents for search, duplicates and clusters, or change a collection.

    Example: esa collect notes/ --out indexes/notes
    """
    from esa_lucene import ESA, collect

    if not (sources or remove or reencode or index or encoder):
        raise InputError("Give the documents to collect: files or folders.")
    if (k is not None or scoring) and not index:
        raise InputError("--k and --scoring go with --index.")
    changes = collect(
        sources or [],
        out,
        ESA.open(index, k, recipe=scoring, encoder=encoder)
        if index and (k is not None or scoring)
        else index,
        encoder=encoder,
        remove=remove or (),
        prune=prune,
        replace=replace,
        reencode=reencode,
        **vars(file_options),
        lines=lines,
        skip_bad=skip_bad,
    )
    if as_json:
        print_json(asdict(changes))
        return
    wording = {
        "empty": "left out as empty",
        "repeated": "left out as repeats of an id and its text",
        "copies": "kept though they repeat another id's text",
    }
    counts = {name: count for name, count in asdict(changes).items() if name != "documents"}
    told = [f"{count:,} {wording.get(name, name)}" for name, count in counts.items() if count]
    print(f"{out} holds {changes.documents:,} documents{': ' * bool(told)}{', '.join(told)}.")


def search(
    given: CollectionOptions,
    file_options: FileOptions,
    query: OptionalText = None,
    like: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Find the documents most like the one with this id."),
    ] = None,
    queries: Annotated[
        Path | None,
        typer.Option(
            help="Run every query in this file of lines, or in this table of ids and texts."
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many hits a query gets.")] = 10,
    min_relatedness: Annotated[
        float,
        typer.Option(
            min=0,
            max=1,
            help="Leave out the hits whose relatedness to the query is below this, from 0 to 1.",
        ),
    ] = 0,
    trec: Annotated[bool, _flag("--trec", "Print the hits in TREC's run format.")] = False,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """Find documents by their words and concepts, and say which found each.

    Example: esa search "storm damage" --collection indexes/notes
    """
    from esa_lucene.collection.exports import Answer, hits_export
    from esa_lucene.files.documents import Document

    if [query, like, queries].count(None) != 2:
        raise InputError("Give one of these: a query in quotes, --like ID, or --queries FILE.")
    if trec and (out or as_json):
        raise InputError("--trec prints a run, so it goes with neither --out nor --json.")
    opened = given.open()
    options: Any = {"where": given.where, "min_relatedness": min_relatedness}
    if queries:
        files = file_options.source(queries, out, opened.esa.index.language)
        answers = _answers(opened, files, file_options, top, not trec, options)
    else:
        find, text = (opened.search, query) if like is None else (opened.like, like)
        if not (hits := find(text or "", top, reasons=not trec, **options)):
            log.warning("No hits. %s", opened.why_no_hits(query, **options))
        elif said := _corrections(hits):
            log.warning("%s", said)
        if are_weak := bool(query and not trec and opened.are_weak(query, hits)):
            log.info(_WEAK)
        answers = iter([Answer(Document("1"), hits, are_weak or not hits)])
    if as_json and not out:
        lists: Any = (
            {"id": asked.id, "hits": [hit.to_dict() for hit in hits], "are_weak": are_weak}
            for asked, hits, are_weak in answers
        )
        deliver(lists if queries else next(lists)["hits"], {}, None, True, print)
        return
    example, rows = hits_export(opened, answers)
    show = _print_run_line if trec else lambda row: _print_hit(row, bool(queries))
    deliver(rows, example, out, as_json, show)


def _answers(
    collection: "Collection",
    files: "SourceFiles",
    file_options: FileOptions,
    top: int,
    reasons: bool,
    options: dict[str, Any],
) -> Iterator["Answer"]:
    from esa_lucene.collection.exports import Answer
    from esa_lucene.files import Shape, Tally
    from esa_lucene.sources.reading import read_documents

    shape = Shape(("text",), ("id",), title_in_text=True, with_row=True)
    queries, ahead = itertools.tee(read_documents(files, shape, file_options.reading(), Tally()))
    found = collection.search_all((q.text for q in ahead), top, reasons=reasons, **options)
    searcher, unanswered, corrected = collection.searcher(), 0, 0
    for batch in batches(zip(found, queries, strict=True), _QUERIES_A_STEP, lambda _: 0):
        texts, all_hits = [query.text for _, query in batch], [hits for hits, _ in batch]
        weak = searcher.lack_answers(texts, all_hits) if reasons else [False] * len(batch)
        for (hits, query), are_weak in zip(batch, weak, strict=True):
            id = query.id.rpartition(":")[2] if query.numbered and files.is_one_file else query.id
            if not hits and (unanswered := unanswered + 1) <= _MOST_WARNINGS:
                cause = collection.why_no_hits(query.text, **options)
                log.warning("No hits for query %s. %s", id, cause)
            elif (said := _corrections(hits)) and (corrected := corrected + 1) <= _MOST_WARNINGS:
                log.warning("Query %s: %s", id, said)
            row = query.fields or {"text": query.text}
            yield Answer(query._replace(id=id, fields=row), hits, are_weak)


def _corrections(hits: list["Hit"]) -> str:
    said = [
        f"“{meant}” in place of “{typo}”"
        for hit in hits[:1]
        for typo, meant in hit.corrections.items()
    ]
    return f"Searched for {' and '.join(said)}." if said else ""


def _print_hit(row: dict[str, Any], of_many: bool) -> None:
    if of_many and row["rank"] in (1, None):
        print(f"Query {shortened(row['query'], 90)}")
        print_indented((_WEAK if row["rank"] else "No hits.") * row["are_weak"])
    if not row["rank"]:
        return
    print(f"{row['rank']:>2}. {row['score']:.3f}  {_named(row['id'], row['title'])}")
    words = ", ".join(row["words"][:_WORDS_SHOWN]) + (" …" if row["words"][_WORDS_SHOWN:] else "")
    print_indented(row["passage"])
    concepts = f" Concepts: {'; '.join(row['concepts'])}." * bool(row["concepts"])
    print_indented(f"Relatedness: {row['relatedness']:.2f}. Words: {words or 'none'}.{concepts}")
    _print_fields(row["fields"])
    print()


def _print_fields(fields: Mapping[str, str]) -> None:
    shown = [f"{shortened(name, 30)}: {shortened(v, 40)}" for name, v in fields.items() if v]
    print_indented(" | ".join(shown[:_FIELDS_SHOWN] + ["…"] * bool(shown[_FIELDS_SHOWN:])))


def _print_run_line(row: dict[str, Any]) -> None:
    if not row["rank"]:
        return
    query, id = (re.sub(r"\s", lambda space: quote(space[0]), row[key]) for key in ("query", "id"))
    print(query, "Q0", id, row["rank"], f"{row['score']:.8f}", "esa")


def cluster(
    given: CollectionOptions,
    clusters: Clusters = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Also write each document's cluster to a .csv, .jsonl or .parquet file."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Group the documents, and name each group by the tags and words that set it apart.

    Example: esa cluster --collection indexes/notes
    """
    from esa_lucene.base.tables import check_place
    from esa_lucene.collection.exports import clusters_export

    if out:
        check_place(out)
    opened = given.open()
    found = opened.cluster(clusters, where=given.where)
    if out:
        example, rows = clusters_export(opened, found)
        deliver(rows, example, out, False, print)
    if as_json:
        print_json([each.to_dict() for each in found])
        return
    for number, each in enumerate(found, 1):
        size = f"{each.size:,} document{'s' * (each.size > 1)}"
        print(f"{number:>2}. {shortened(each.name, 200)} ({size})")
        for typical in each.typical:
            print_indented(shortened(f"{_named(typical.id, typical.title)} {typical.opening}", 96))
        print()


def duplicates(
    given: CollectionOptions,
    threshold: Annotated[
        float | None,
        typer.Option(help="The score from which two documents are duplicates. Default: 0.88."),
    ] = None,
    unique: Annotated[
        Path | None,
        typer.Option(help="Write the documents to keep to this file: the fullest of each group."),
    ] = None,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """List the documents that say the same thing, in the same or other words, and what differs.

    Example: esa duplicates --collection indexes/notes
    """
    from esa_lucene.base.tables import check_place
    from esa_lucene.collection.exports import duplicates_export, unique_export

    for path in filter(None, (out, unique)):
        check_place(path)
    opened = given.open()
    if unique:
        kept = opened.unique(threshold, where=given.where)
        example, rows = unique_export(opened, kept)
        deliver(rows, example, unique, False, print)
        dropped = sum(map(len, kept.values()))
        log.info(f"It has {len(kept):,} documents, which stand for {dropped:,} more.")
        if not out and not as_json:
            return
    found = opened.duplicates(threshold, where=given.where)
    if not found:
        log.info("No two documents say the same thing. A lower --threshold finds looser pairs.")
    if out:
        example, rows = duplicates_export(opened, found)
        deliver(rows, example, out, as_json, print)
    elif as_json:
        deliver((pair.to_dict() for pair in found), {}, None, True, print)
    else:
        _print_duplicates(opened, found)


def _print_duplicates(collection: "Collection", found: list["Duplicate"]) -> None:
    from esa_lucene.collection.duplicates import duplicate_groups
    from esa_lucene.collection.fields import as_columns

    for pair, ids in (groups := duplicate_groups(found)):
        alike = f"Score {pair.score:.2f}" + ", but they conflict" * pair.has_conflict
        print(f"{len(ids):,} copies of one text" if pair.is_copy else alike)
        for id in ids[: 1 if pair.is_copy else 2]:
            document = collection.document(id)
            size = f"{len(document.whole):,} characters"
            print_indented(f"[{shortened(id, 70)}, {size}] {shortened(document.whole, 180)}")
            _print_fields(as_columns(document.fields, document.fields))
        if pair.is_copy:
            others = ", ".join(shortened(id, 70) for id in ids[1:_COPIES_SHOWN])
            more = f" and {len(ids) - _COPIES_SHOWN:,} more" * (len(ids) > _COPIES_SHOWN)
            print_indented(f"Also as {others}{more}.")
        for line in pair.difference_lines():
            print_indented(line)
        print()
    if groups:
        copied = sum(pair.is_copy for pair, _ in groups)
        print(f"Texts with copies: {copied:,}. Pairs that are alike: {len(groups) - copied:,}.")


def overview(
    given: CollectionOptions,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD",
            help="Compare the groups that this field makes. A date may name its unit, as in "
            "date:century.",
        ),
    ] = None,
    clusters: Clusters = None,
    out: Annotated[Path | None, typer.Option(help="Write it to this HTML file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Describe the documents on one page: their themes, their names, and what sets groups apart.

    Example: esa overview --collection indexes/notes --out overview.html
    """
    from esa_lucene.base.writing import Outputs

    if out:
        (outputs := Outputs(out.parent, "esa-overview")).check([out.name])
    found = given.open().overview(by, clusters, where=given.where)
    if out:
        outputs.write({out.name: found.to_html().encode()})
        log.info("Wrote %s.", out)
    if as_json:
        print_json(found.to_dict())
    elif not out:
        print("\n".join(found.lines()))


def _named(id: str, title: str) -> str:
    title = "" if title == PurePosixPath(id).stem else title
    return f"{shortened(title, 70)} [{shortened(id, 70)}]".lstrip()
