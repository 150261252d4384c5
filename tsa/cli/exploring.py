"""The commands that ask about time: series, plot, related, bursts and passages."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from esa_lucene import InputError
from esa_lucene.base import log, shortened
from esa_lucene.cli import AsJson, OutFile, choice, deliver, print_indented, print_json, print_table
from tsa.cli.options import AsConcept, Bin, ModelOptions, Passages

if TYPE_CHECKING:
    from tsa.model import TSA
    from tsa.series.timeline import Passage

Texts = Annotated[list[str], typer.Argument(metavar="TEXT...", help="Words, or phrases in quotes.")]
Phrase = Annotated[str, typer.Argument(help="A word, or a phrase in quotes.")]
Top = Annotated[int, typer.Option(min=1, help="How many rows to show.")]
Control = Annotated[
    str | None,
    choice("shuffled", "Shuffle the documents' dates, to see what chance alone would give."),
]


def series(
    texts: Texts,
    model: ModelOptions,
    bin: Annotated[
        str | None,
        choice(
            "day|week|month|year|decade",
            "The unit of time. Default: month, or the model's own if that is longer.",
        ),
    ] = None,
    concept: AsConcept = False,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """Count the documents that have a word or a phrase, in each month or other unit of time.

    Example: tsa series covid "united nations" --model indexes/news
    """
    tsa = model.open(bin=bin)
    lines = [tsa.series(text, concept) for text in texts]
    for text, points in zip(texts, lines, strict=True):
        if not any(point.count for point in points):
            log.warning("No document of the period has %r.", shortened(text, 60))
    if out or as_json:
        records = (vars(point) for points in lines for point in points)
        deliver(records, vars(lines[0][0]), out, as_json, print)
        return
    header = [cell for text in texts for cell in (shortened(text, 30), "share")]
    rows = (
        [
            points[0].date,
            points[0].total,
            *(c for p in points for c in (p.count, f"{p.share:7.2%}")),
        ]
        for points in zip(*lines, strict=True)
    )
    print_table(["date", tsa.stored.counted_noun, *header], rows)


def plot(
    texts: Texts,
    model: ModelOptions,
    out: Annotated[Path, typer.Option(help="The PNG, PDF or SVG file to write.")] = Path(
        "tsa-plot.png"
    ),
    bin: Bin = None,
    concept: AsConcept = False,
) -> None:
    """Draw how often some words appear over time.

    Example: tsa plot war peace --out war.png --model indexes/news
    """
    from esa_lucene.report import save_picture
    from tsa.plots import words_picture

    save_picture(words_picture(model.open(bin=bin), texts, concept), (9, 4), out)
    log.info("The plot is %s", out)


def related(
    text: Phrase,
    model: ModelOptions,
    top: Top = 10,
    bin: Bin = None,
    shift: Annotated[
        int | None,
        typer.Option(
            help="The largest lead or lag to try, in bins. Default: 7 days, 4 weeks, or 3 months "
            "or years."
        ),
    ] = None,
    concept: AsConcept = False,
    passages: Passages = 0,
    control: Control = None,
    as_json: AsJson = False,
) -> None:
    """List the names that rise with a word, and share its documents or its concepts.

    Example: tsa related ebola --model indexes/news
    """
    tsa = _open_for_names(model, bin, control)
    found = tsa.related(text, top, concept, passages, **({} if shift is None else {"shift": shift}))
    header = "name", "score", f"lag ({tsa.timeline.unit}s)", "peak", "apart", "together", "with"
    cells = [(r.score, r.lag, r.peak, r.count, r.together) for r in found]
    _print_rows(found, header, cells, as_json, f"Nothing moves with {shortened(text, 60)!r}")


def bursts(
    model: ModelOptions,
    text: Annotated[
        str | None,
        typer.Argument(help="A word, or a phrase in quotes. Without it, all names are tried."),
    ] = None,
    top: Top = 10,
    bin: Bin = None,
    concept: AsConcept = False,
    passages: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="How many passages to show for each row. Default: 2 with a TEXT, and otherwise "
            "none.",
        ),
    ] = None,
    control: Control = None,
    as_json: AsJson = False,
) -> None:
    """List the times when a word stood out, or the names that stood out in a period.

    Example: tsa bursts --from 2020 --to 2020 --model indexes/news
    """
    tsa = _open_for_names(model, bin, control)
    if text is not None and not tsa.timeline.counts(text, concept).any():
        raise InputError(f"No document of the period has {shortened(text, 60)!r}.")
    found = tsa.bursts(text, top, passages, concept)
    header = "name", "G²", "from", "to", "count", "expected", "with"
    cells = [(round(b.g_squared), b.start, b.end, b.count, round(b.expected)) for b in found]
    _print_rows(
        found,
        header,
        cells,
        as_json,
        "Nothing stands out" if text is None else "It never stands out",
    )


def passages(
    text: Phrase,
    model: ModelOptions,
    top: Top = 10,
    bin: Bin = None,
    concept: AsConcept = False,
    as_json: AsJson = False,
) -> None:
    """Show the passages behind a word's peaks, with their dates.

    Example: tsa passages "oil spill" --model indexes/news
    """
    found = model.open(bin=bin).passages(text, top, concept)
    if not found:
        log.warning("No document of the period has %r.", shortened(text, 60))
    if as_json:
        print_json(list(map(asdict, found)))
    else:
        print_passages("", found)


def print_passages(heading: str, found: Iterable["Passage"]) -> None:
    if heading:
        print(f"\n{shortened(heading, 100)}")
    for passage in found:
        print_indented(f"{passage.date}: {passage.text}")


def _open_for_names(model: ModelOptions, bin: str | None, control: str | None) -> "TSA":
    """Rows are named by tagging passages, whose language is nothing that the user asked about."""
    logging.getLogger("esa_lucene.language").setLevel(logging.WARNING)
    return model.open(bin=bin, control=control)


def _print_rows(
    found: Sequence[Any], header: Sequence[str], cells: Sequence[Any], as_json: bool, nothing: str
) -> None:
    if not found:
        log.warning("%s more than chance would have it.", nothing)
    if as_json:
        print_json(list(map(asdict, found)))
    elif found:
        rows = (
            [shortened(row.title, 36), *shown, _listed(row.also)]
            for row, shown in zip(found, cells, strict=True)
        )
        print_table(header, rows)
        for row in found:
            dates = f", {row.start} to {row.end}" if hasattr(row, "start") else ""
            print_passages(row.title + dates if row.passages else "", row.passages)


def _listed(names: Sequence[str]) -> str:
    """As many whole names as fit a column."""
    fitting = (names[:count] for count in range(len(names), 0, -1))
    return next((text for some in fitting if len(text := "; ".join(some)) <= 56), "")
