"""How the commands print records, scores and explanations."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.base.tables import aligned, write_rows
from esa_lucene.base.texts import shortened
from esa_lucene.cli.texts import Pair

if TYPE_CHECKING:
    from esa_lucene.scoring.explanation import Explanation, SharedConcept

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


def print_explanation(why: "Explanation") -> None:
    print(f"{shortened(why.a, 40)} ~ {shortened(why.b, 40)}: {why.score:.4f}")
    if why.verdict:
        print(f"{why.verdict}. {why.scale_line()}")
    for line in (*why.warnings, *why.difference_lines()):
        print(shortened(line, 200))
    sides = (why.a, why.sense_a, why.context_a), (why.b, why.sense_b, why.context_b)
    for text, sense, context in sides:
        if context and len(text.split()) < 4:
            label = f"sense {sense}" if sense else "context"
            print(f"{shortened(text, 40)}, {label}: {shortened(context, 90)}")
    if not why.concepts:
        print("The texts share no concept.")
        return
    rows = [
        [
            _title(concept),
            f"{concept.share:.4f}",
            f"{concept.share / why.score:6.1%}",
            shortened(_words(concept), 60),
            shortened(concept.about, 70),
        ]
        for concept in why.concepts
    ]
    if why.other_concepts:
        rest = f"{why.other_share:.4f}", f"{why.other_share / why.score:6.1%}"
        rows.append([f"({why.other_concepts:,} more)", *rest, "", ""])
    added = any(concept.added_a or concept.added_b for concept in why.concepts)
    header = ["reason", "share", "of all", "words (+ added)" if added else "words", "about"]
    print_table(header, rows)


def _title(concept: "SharedConcept") -> str:
    more = f" +{len(concept.members) - 1:,}" if concept.is_group else ""
    return shortened(concept.title, 40) + more


def _words(concept: "SharedConcept") -> str:
    sides = (concept.words_a, concept.added_a), (concept.words_b, concept.added_b)
    a, b = (", ".join("+" * (word in added) + word for word in words) for words, added in sides)
    return a if a.lower() == b.lower() else f"{a} ~ {b}"
