"""Tells a text in another language than the index's, whose scores would mean little."""

import logging
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from esa_lucene.base.texts import shortened
from esa_lucene.index.analysis import language_name

notices = logging.getLogger("esa_lucene.language")
"""At the level INFO, which the commands set, it names the first few such texts."""
_CHARACTERS_READ, _FEWEST_WORDS, _SURE = 1000, 3, 0.5
# The index's language must be this much less likely than another; in a word or two, far less.
_ODDS, _ODDS_WHEN_SHORT = 0.01, 0.0001
_MOST_NOTICES, _CHECKED_A_BATCH = 3, 100
# These spare most English texts the identifier, and most commands the time to load it.
_ENGLISH = re.compile(
    r"\b(?:the|and|with|that|this|from|is|are|were|been|have|of|to|for|my|you|your|it|they|she|his"
    r"|what|how|not|at|by)\b",
    re.IGNORECASE,
)
_LONG_WORD, _WORDS_LOOKED_UP, _USUAL_SHARE = re.compile(r"[^\W\d_]{4,}"), 12, 0.7
_NOT_LATIN = re.compile(r"[^\W\d\0-\u036f\u1e00-\u1eff]")
# The identifier tells these apart where an analyzer does not.
_VARIETIES = {
    "ar": ("ary", "arz"),
    "ckb": ("ku", "sdh"),
    "id": ("ms",),
    "nb": ("no", "nn"),
    "no": ("nb", "nn"),
    "sr": ("hr", "bs"),
    "zh": ("wuu", "yue"),
}


class LanguageCheck:
    """For the texts that are given to an index of one language. `are_usual` says whether its
    articles often have each of some words."""

    def __init__(
        self, language: str, are_usual: Callable[[list[str]], Sequence[bool]] | None = None
    ) -> None:
        self._language, self._are_usual, self._noticed = language, are_usual, set[str]()

    def fault(self, text: str) -> str | None:
        """What is wrong, as in "seems to be in French, but the index is in English"; else None."""
        text = text[:_CHARACTERS_READ]
        is_short = len(text.split(None, _FEWEST_WORDS)) < _FEWEST_WORDS
        if (is_short and not _NOT_LATIN.search(text)) or self._is_plainly_english(text):
            return None
        if self._has_usual_words(text):
            return None
        ranked = _identifier().rank(text)
        own = [
            p for code, p in ranked if code in (self._language, *_VARIETIES.get(self._language, ()))
        ]
        (best, likelihood), odds = ranked[0], _ODDS_WHEN_SHORT if is_short else _ODDS
        if not own or max(own) >= odds * likelihood:
            return None
        name = likelihood > _SURE and language_name(best)
        index = language_name(self._language)
        return f"seems to be in {name or 'another language'}, but the index is in {index}"

    def warning(self, text: str) -> str | None:
        """The fault as a sentence that quotes the start of the text."""
        fault = self.fault(text)
        return fault and f"“{shortened(text, 60)}” {fault}, so its results mean little."

    def notice(self, texts: Sequence[str]) -> None:
        """Log the first few texts that have a fault, among some of each batch."""
        if len(self._noticed) >= _MOST_NOTICES or not notices.isEnabledFor(logging.INFO):
            return
        for text in texts[:: len(texts) // _CHECKED_A_BATCH + 1]:
            if (warning := self.warning(text)) and warning not in self._noticed:
                self._noticed.add(warning)
                notices.info("%s", warning)
                if len(self._noticed) >= _MOST_NOTICES:
                    break

    def _has_usual_words(self, text: str) -> bool:
        """This too spares most commands the second that the identifier takes to load."""
        if not self._are_usual or _NOT_LATIN.search(text):
            return False
        words = _LONG_WORD.findall(text)[:_WORDS_LOOKED_UP]
        return bool(words) and sum(self._are_usual(words)) >= _USUAL_SHARE * len(words)

    def _is_plainly_english(self, text: str) -> bool:
        # Other languages have a few of these words too, so they must be a fair part of the text.
        return self._language == "en" and 8 * len(_ENGLISH.findall(text)) > text.count(" ")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
