"""The command that tags texts."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from esa_lucene.base.progress import log
from esa_lucene.base.texts import shortened
from esa_lucene.cli.options import AsJson, IndexFolder, OutFile, ScoringOptions
from esa_lucene.cli.printing import deliver, print_row, print_table
from esa_lucene.cli.texts import DocumentArguments, OptionalText

if TYPE_CHECKING:
    from esa_lucene.classification import Tag

_RECORD = {"id": "", "text": "", "tags": [""], "scores": [0.0], "urls": [""]}


def tag(
    given: DocumentArguments,
    options: ScoringOptions,
    text: OptionalText = None,
    index: IndexFolder = None,
    top: Annotated[int, typer.Option(min=1, help="The most tags that a text gets.")] = 5,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """Tag a text, or each text of a file, with the articles that it names or is about.

    Example: esa tag "The central bank raised interest rates."
    """
    from esa_lucene.classification import tagging

    esa = options.open(index)
    source = given.read([] if text is None else [text], out, esa.index.language)
    documents, ahead = itertools.tee(source)
    found = tagging.tag(esa, (document.text for document in ahead), top, **options.enriched)

    def records() -> Iterator[dict[str, Any]]:
        for tags, document in zip(found, documents, strict=True):
            if not tags and not given.file:
                cause = tagging.why_untagged(esa, document.text)
                log.warning("No tags: %r %s.", shortened(document.text, 60), cause)
            if as_json:
                yield {"id": document.id, "tags": [each.to_dict() for each in tags]}
            else:
                yield {"id": document.id, "text": document.text, "found": tags} | _columns(tags)

    def show(record: dict[str, Any]) -> None:
        if given.file:
            print_row(record["id"], "; ".join(record["tags"]))
        else:
            print_tags(record["text"], record["found"])

    deliver(records(), _RECORD, out, as_json, show)


def _columns(tags: list["Tag"]) -> dict[str, list[Any]]:
    return {
        "tags": [each.title for each in tags],
        "scores": [round(each.score, 3) for each in tags],
        "urls": [each.url for each in tags if each.url],
    }


def print_tags(text: str, tags: list["Tag"]) -> None:
    """A table of one text's tags, with links where they have any."""
    rows = []
    for each in tags:
        written = dict.fromkeys(text[start:end] for start, end in each.mentions)
        named = shortened(", ".join(written), 40) or "(not named)"
        rows.append([shortened(each.title, 80), f"{each.score:.2f}", named, each.url or ""])
    if rows:
        columns = 4 if any(each.url for each in tags) else 3
        print_table(
            ["tag", "score", "in the text", "link"][:columns], (row[:columns] for row in rows)
        )
