"""How the commands print records, scores and explanations."""

import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.base.tables import aligned, write_rows
from esa_lucene.base.texts import shortened
from esa_lucene.cli.texts import Pair, PairArguments

if TYPE_CHECKING:
    from esa_lucene.scoring.batches import ScoredBatch
    from esa_lucene.scoring.explanation import Explanation

_MOST_REASONS = 5


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(aligned(header, rows))


def deliver(
    records: Iterable[Mapping[str, Any]],
    example: Mapping[str, Any],
    out: Path | None,
    as_json: bool,
    show: Callable[[Any], None],
) -> None:
    """Send records, as they come, to the file `out` or else to standard output, where `show`
    prints each unless JSON is asked for. The file gets the fields of `example`."""
    from esa_lucene.base.tables import json_pieces, write_records

    if out and as_json:
        raise InputError("Give --out or --json, not both. --out FILE.json writes JSON.")
    if out:
        write_records(out, example, records)
        log.info("Wrote %s.", out)
    elif as_json:
        sys.stdout.writelines(json_pieces(records))
    else:
        for record in records:
            show(record)


def print_row(*cells: Any) -> None:
    write_rows(sys.stdout, [cells])


def print_indented(text: str) -> None:
    import textwrap

    if text:
        print(textwrap.fill(text, 100, initial_indent="    ", subsequent_indent="    "))


def deliver_scores(
    given: PairArguments,
    language: str,
    score: Callable[[Iterable[Pair]], Iterable["ScoredBatch"]],
    why_empty: Callable[[str], str],
    out: Path | None,
    as_json: bool,
) -> None:
    """Two texts give their score alone, and a file gives `a`, `b` and the score between tabs. The
    file `out` gets every column of the input, and the score."""
    records = given.read(language, out)
    records, ahead = itertools.tee(records) if out else ((), records)
    batches = _noting_empty_texts(score(map(itemgetter("a", "b"), ahead)), why_empty)
    scored = itertools.chain.from_iterable(
        zip(batch.pairs, batch.scores.tolist(), strict=True) for batch in batches
    )
    if out:
        rows = (row | {"score": value} for row, (_, value) in zip(records, scored, strict=True))
        deliver(rows, {"row": {}, "score": 0.0}, out, as_json, print)
    elif as_json:
        deliver(
            ({"a": a, "b": b, "score": value} for (a, b), value in scored), {}, None, True, print
        )
    elif given.pairs:
        write_rows(sys.stdout, ((a, b, round(value, 8)) for (a, b), value in scored))
    else:
        print(*(f"{value:.8f}" for _, value in scored))


def _noting_empty_texts(
    batches: Iterable["ScoredBatch"], why_empty: Callable[[str], str]
) -> Iterator["ScoredBatch"]:
    reported: set[str] = set()
    for batch in batches:
        yield batch
        for text in batch.empty_texts:
            if text in reported or len(reported) > _MOST_REASONS:
                continue
            reported.add(text)
            if len(reported) > _MOST_REASONS:
                log.warning("More texts have no concepts, and score 0 too.")
            else:
                warn_empty(text, why_empty(text))


def warn_empty(text: str, reason: str) -> None:
    log.warning("%r %s, so it scores 0.", shortened(text, 60), reason)


def print_explanation(why: "Explanation") -> None:
    from esa_lucene.scoring.page import explanation_lines

    print("\n".join(explanation_lines(why)))
