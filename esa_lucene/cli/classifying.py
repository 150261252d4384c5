"""The commands that describe and sort texts: concepts, classify and tag."""

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.base.tables import aligned
from esa_lucene.base.texts import shortened
from esa_lucene.cli.options import AsJson, IndexFolder, OutFile, ScoringOptions
from esa_lucene.cli.printing import deliver, print_json, print_row, print_table, warn_empty
from esa_lucene.cli.texts import DocumentArguments, OptionalText

if TYPE_CHECKING:
    from esa_lucene.classification import Tag
    from esa_lucene.classification.examples import Example

_RECORD = {"id": "", "text": "", "tags": [""], "scores": [0.0], "urls": [""], "row": {}}


def concepts(
    given: DocumentArguments,
    options: ScoringOptions,
    text: OptionalText = None,
    index: IndexFolder = None,
    top: Annotated[int, typer.Option(min=1, help="How many concepts to show.")] = 10,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """List the heaviest concepts in the vector of a text, or of each text of a file.

    Example: esa concepts tiger --top 5
    """
    if text is not None and not given.file and not out:
        _print_concepts(given.texts(text)[0], index, options, top, as_json)
        return
    from esa_lucene.classification.tagging import heaviest_concepts

    esa, texts = options.open(index, encoder="none"), [] if text is None else [text]
    documents, ahead = itertools.tee(given.read(texts, out, esa.index.language))
    tags = heaviest_concepts(esa, (document.text for document in ahead), top, **options.enriched)
    records = (
        {
            "id": document.id,
            "text": document.text,
            "concepts": [concept.to_dict() if as_json else concept.title for concept in found],
        }
        | ({} if as_json else {"weights": [c.weight for c in found], "row": document.fields})
        for found, document in zip(tags, documents, strict=True)
    )
    example = {"id": "", "text": "", "concepts": [""], "weights": [0.0], "row": {}}
    deliver(records, example, out, as_json, lambda r: print_row(r["id"], "; ".join(r["concepts"])))


def _print_concepts(
    text: str, index: Path | None, options: ScoringOptions, top: int, as_json: bool
) -> None:
    esa = options.open(index, encoder="none")
    found = esa.concepts(text, top, **options.enriched)
    if not found:
        warn_empty(text, esa.why_empty(text))
    if as_json:
        print_json([concept.to_dict() for concept in found])
    elif found:
        print_table(["concept", "weight"], found)


def classify(
    given: DocumentArguments,
    options: ScoringOptions,
    texts: Annotated[
        list[str] | None, typer.Argument(help="Texts, each in quotes.", show_default=False)
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(
            help='A label\'s name, or "NAME=description". Give two or more, unless you give '
            "--examples."
        ),
    ] = None,
    examples: Annotated[
        Path | None,
        typer.Option(help="Learn from this table of texts and their labels."),
    ] = None,
    index: IndexFolder = None,
    adapt: Annotated[
        bool,
        typer.Option(
            "--adapt",
            help="Fit the labels to the texts before sorting them. That helps most on a large "
            "file.",
        ),
    ] = False,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Give a text no label if its confidence is lower.")
    ] = 0,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """Give each text the label that fits it best, with the reasons and a confidence.

    Example: esa classify --file tickets.csv --label billing --label delivery
    """
    from esa_lucene.classification.classifying import Classifier, labelled_row
    from esa_lucene.classification.examples import confusions

    if not label and not examples:
        raise InputError(
            'Give labels, as in --label sport --label "money=bank loan", or --examples.'
        )
    labels, esa = _labels(label or []), options.open(index)
    source = given.read(texts or [], out, esa.index.language)
    known = _examples(examples, given, out, esa.index.language) if examples else []
    classifier = Classifier(esa, labels, known, **options.enriched)
    counts, unlabelled = Counter[tuple[str, str | None]](), Counter[str]()
    learned_from = {text for text, _ in known}

    def records() -> Iterator[dict[str, Any]]:
        for document, found in classifier.classify(source, 3, adapt, min_confidence):
            if not found.label:
                unlabelled[_why_unlabelled(found.confidence)] += 1
            if document.text not in learned_from:
                counts[document.label, found.label] += 1
            id = {} if document.numbered else {"id": document.id}
            yield id | vars(found) if as_json else labelled_row(document, found)

    def show(row: dict[str, Any]) -> None:
        why = (
            "; ".join(row["reasons"]) if row["label"] else f"({_why_unlabelled(row['confidence'])})"
        )
        score, confidence = round(row["score"], 6), round(row["confidence"], 2)
        print_row(row["text"], row["label"] or "", score, why, confidence)

    deliver(records(), classifier.columns(), out, as_json, show)
    if unlabelled and given.file:
        causes = ", ".join(f"{count:,} ({cause})" for cause, count in unlabelled.items())
        log.info(f"Texts without a label: {causes}.")
    _report(*confusions(counts, classifier.names))


def _why_unlabelled(confidence: float) -> str:
    return "too unsure" if confidence else "fits no label"


def _examples(
    path: Path, given: DocumentArguments, out: Path | None, language: str
) -> list["Example"]:
    """--columns serves the examples too, unless they are laid out in another way."""
    from dataclasses import replace

    from esa_lucene.classification.examples import read_examples

    if str(path) == "-" == str(given.file):
        raise InputError("Only one of --file and --examples can be standard input.")
    given.source(path, out, language)
    reading = given.reading(language)
    try:
        return read_examples(path, reading)
    except InputError as error:
        if not reading.columns or not given.file:
            raise
        try:
            return read_examples(path, replace(reading, columns=None))
        except InputError:
            raise error from None


def _labels(given: list[str]) -> dict[str, str]:
    labels = {}
    for text in given:
        name, _, description = (part.strip() for part in text.partition("="))
        if name in labels:
            raise InputError(f"The label {name!r} is given twice. Join its descriptions.")
        labels[name] = description or name
    return labels


def _report(got: dict[str, Counter[str | None]], foreign: Counter[str]) -> None:
    if foreign:
        commonest = [label for label, _ in foreign.most_common(5)]
        log.warning(
            f"{foreign.total():,} texts have a label in the file that is none of yours "
            f"({', '.join(commonest):.200}), so no accuracy counts them. Name yours alike, as in "
            f'--label "{commonest[0]:.40}=its description".'
        )
    if not got:
        return
    right, total = sum(got[name][name] for name in got), sum(map(Counter.total, got.values()))
    log.info(f"Accuracy: {right / total:.3f} ({right:,} of {total:,})")
    if unlabelled := sum(labels[None] for labels in got.values()):
        log.info(f"Of the {total - unlabelled:,} that got a label, {right:,} got the right one.")
    rows = []
    for name, labels in got.items():
        mistaken = [f"{o or '(none)'} {n:,}" for o, n in labels.most_common() if o != name]
        rows.append((name, labels.total(), labels[name] / labels.total(), ", ".join(mistaken[:3])))
    rows.sort(key=lambda row: row[2])
    log.info("%s", aligned(["in the file", "texts", "recall", "mostly taken for"], rows))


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

    esa = options.open(index, encoder="none")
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
                own = {"id": document.id, "text": document.text, "row": document.fields}
                yield own | {"found": tags} | _columns(tags)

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
        "urls": [each.url or "" for each in tags] * any(each.url for each in tags),
    }


def print_tags(text: str, tags: list["Tag"]) -> None:
    """A table of one text's tags, with links where they have any."""
    rows = []
    for each in tags:
        written = dict.fromkeys(text[start:end] for start, end in each.mentions)
        named = shortened(", ".join(written), 40) or "(not named)"
        link = each.url or "(no article)" * (not each.has_article)
        rows.append([shortened(each.title, 80), f"{each.score:.2f}", named, link])
    if rows:
        columns = 4 if any(row[3] for row in rows) else 3
        print_table(
            ["tag", "score", "in the text", "link"][:columns], (row[:columns] for row in rows)
        )
