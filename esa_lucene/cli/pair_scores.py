"""The input and output of `esa score` and `tsa score`."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from esa_lucene.cli.shell import shortened
from esa_lucene.errors import InputError
from esa_lucene.files.writing import write_rows
from esa_lucene.progress import log, progress_bar

Pair = tuple[str, str]
OptionalText = Annotated[str | None, typer.Argument(show_default=False)]
PairsFile = Annotated[
    Path | None,
    typer.Option("--pairs", help="A table of pairs (CSV, TSV, xlsx), or - for standard input."),
]
_MOST_REASONS = 5


def pairs_from_arguments(a: str | None, b: str | None, pairs_file: Path | None) -> Iterable[Pair]:
    if pairs_file is None and a is not None and b is not None:
        return [(a, b)]
    if pairs_file is not None and a is None:
        from esa_lucene.files.pairs import read_pairs

        return read_pairs(pairs_file)
    raise InputError("Give either two texts, each in quotes, or --pairs FILE.")


def print_scores(
    batches: Iterable[tuple[Sequence[Pair], Any, Sequence[str]]],
    why_empty: Callable[[str], str],
    *,
    from_file: bool,
    as_json: bool,
) -> None:
    """Print batches of (pairs, array of scores, texts with no concepts) as they come.

    Two texts give their score alone; a file gives `a`, `b` and the score, between tabs.
    """
    reported: set[str] = set()
    opening = "["
    with ExitStack() as stack:
        bar = stack.enter_context(progress_bar("Scoring", unit="pair")) if from_file else None
        for pairs, scores, empty_texts in batches:
            rows = zip(pairs, scores.tolist(), strict=True)
            if as_json:
                objects = [{"a": a, "b": b, "score": score} for (a, b), score in rows]
                sys.stdout.write(opening + json.dumps(objects)[1:-1])
                opening = ",\n"
            elif from_file:
                write_rows(sys.stdout, ((a, b, round(score, 8)) for (a, b), score in rows))
            else:
                print(f"{scores[0]:.8f}")
            for text in empty_texts:
                if text in reported or len(reported) > _MOST_REASONS:
                    continue
                reported.add(text)
                if len(reported) > _MOST_REASONS:
                    log.warning("More texts have no concepts, and score 0 too.")
                else:
                    warn_empty(text, why_empty(text))
            if bar is not None:
                bar.update(len(pairs))
    if as_json:
        print("[]" if opening == "[" else "]")


def warn_empty(text: str, reason: str) -> None:
    log.warning("%r %s, so it scores 0.", shortened(text, 60), reason)
