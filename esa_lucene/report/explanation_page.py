"""The view of an explanation: a part of the server's page, or one self-contained file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from esa_lucene.base.texts import straight
from esa_lucene.base.writing import Outputs
from esa_lucene.model import ESA
from esa_lucene.report.write import rendered
from esa_lucene.scoring.explanation import Explanation

MOST_REASONS = 50
_CHARACTERS_SHOWN = 20_000


def write_page(esa: ESA, why: Explanation, path: Path) -> None:
    """Write the page. An earlier one is replaced; any other file is left alone."""
    view = explanation_view(esa, why)
    page = rendered("explanation.html", why=why, view=view, style=stylesheet(len(why.concepts)))
    Outputs(path.parent, "esa-explain").write({path.name: page})


def explanation_view(esa: ESA, why: Explanation) -> str:
    """HTML with no script and no inline style."""
    texts = (why.a, [c.words_a for c in why.concepts]), (why.b, [c.words_b for c in why.concepts])
    view = rendered(
        "reasons.html",
        why=why,
        pieces=[list(_pieces(*side)) for side in texts],
        empty=[
            (side, esa.why_empty(text))
            for side, text in (("first", why.a), ("second", why.b))
            if not esa.is_known([text])[0]
        ],
    )
    return view.decode()


def stylesheet(reasons: int = MOST_REASONS) -> str:
    """With a rule for each reason, which lights its words while it is pointed at or has focus."""
    pointed = ".why:has(.reason-{0}:hover) .by-{0}"
    focused = ".why:not(:has(.reason:hover)):has(.reason-{0}:focus-within) .by-{0}"
    lit = ",\n".join(
        rule.format(at) for at in range(max(reasons, 1)) for rule in (pointed, focused)
    )
    rules = Path(__file__).with_name("style.css").read_text("utf-8")
    return f"{rules}{lit} {{ background: var(--lit); color: var(--on-lit); }}\n"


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
