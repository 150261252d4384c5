"""The output of `esa score` and `tsa score`."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from esa_lucene.base.progress import log
from esa_lucene.base.tables import write_rows
from esa_lucene.base.texts import shortened
from esa_lucene.cli.texts import Pair

_MOST_REASONS = 5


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
    if as_json:
        print("[]" if opening == "[" else "]")


def warn_empty(text: str, reason: str) -> None:
    log.warning("%r %s, so it scores 0.", shortened(text, 60), reason)
