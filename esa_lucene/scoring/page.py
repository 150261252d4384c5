"""An explanation as a table for a terminal, and as HTML with no script and no inline style."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from esa_lucene.base.pages import page, rendered
from esa_lucene.base.tables import aligned
from esa_lucene.base.texts import shortened, straight

if TYPE_CHECKING:
    from esa_lucene.scoring.explanation import Explanation, SharedConcept

_CHARACTERS_SHOWN = 20_000


def explanation_lines(why: "Explanation") -> Iterator[str]:
    """What `esa explain` prints."""
    yield f"{_heading(why)}: {why.score:.4f}"
    if why.verdict:
        yield f"{why.verdict}. {why.scale_line()}"
    yield from (shortened(line, 200) for line in (*why.warnings, *why.difference_lines()))
    sides = (why.a, why.sense_a, why.context_a), (why.b, why.sense_b, why.context_b)
    for text, sense, context in sides:
        if context and len(text.split()) < 4:
            label = f"sense {sense}" if sense else "context"
            yield f"{shortened(text, 40)}, {label}: {shortened(context, 90)}"
    if not why.concepts:
        yield "The texts share no concept."
        return
    rows = [
        [
            shortened(concept.title, 40) + f" +{len(concept.members) - 1:,}" * concept.is_group,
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
    yield aligned(["reason", "share", "of all", "words" + " (+ added)" * added, "about"], rows)


def explanation_view(why: "Explanation") -> str:
    """The part of a page."""
    texts = (why.a, [c.words_a for c in why.concepts]), (why.b, [c.words_b for c in why.concepts])
    return rendered("reasons.html", why=why, pieces=[list(_pieces(*side)) for side in texts])


def explanation_page(why: "Explanation") -> str:
    return page(_heading(why), explanation_view(why))


def _heading(why: "Explanation") -> str:
    return f"{shortened(why.a, 40)} ~ {shortened(why.b, 40)}"


def _words(concept: "SharedConcept") -> str:
    sides = (concept.words_a, concept.added_a), (concept.words_b, concept.added_b)
    a, b = (", ".join("+" * (word in added) + word for word in words) for words, added in sides)
    return a if a.lower() == b.lower() else f"{a} ~ {b}"


def _pieces(text: str, words: list[list[str]]) -> Iterator[tuple[str, list[int]]]:
    """The text in pieces, each with the reasons that it led to."""
    shown = text[:_CHARACTERS_SHOWN] + "…" * (len(text) > _CHARACTERS_SHOWN)
    reasons = defaultdict(list)
    for number, of_reason in enumerate(words):
        for word in filter(None, of_reason):
            reasons[word.lower()].append(number)
    # In scripts without spaces, a word may start anywhere.
    patterns = (
        re.escape(word) if word[0] >= "\u2e80" else rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
        for word in sorted(reasons, key=len, reverse=True)
    )
    at = 0
    for found in re.finditer("|".join(patterns) or "(?!)", straight(shown), re.IGNORECASE):
        yield shown[at : found.start()], []
        yield shown[found.start() : (at := found.end())], reasons[found[0].lower()]
    yield shown[at:], []
