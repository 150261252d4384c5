"""Splits compounds into words that the corpus has more often (Koehn and Knight 2003)."""

from collections.abc import Sequence
from functools import cache
from math import prod

from esa_lucene.tuned.forms import WordForms
from esa_lucene.tuned.usage import Usage

_LONGEST, _MOST_PARTS = 48, 3


def split_compounds(
    words: Sequence[str], forms: WordForms, usage: Usage, shortest: int
) -> dict[str, list[str]]:
    """The parts of each word that is rarer than they are, by their geometric mean.

    A part has `shortest` letters or more. Only languages that write compounds as one word have any.
    """
    links = forms.language.compound_links
    words = [word for word in words if links and 2 * shortest <= len(word) <= _LONGEST]
    if not (words := list(filter(str.isalpha, words))):
        return {}
    pieces = sorted(
        {w[a:b] for w in words for b in range(len(w) + 1) for a in range(b - shortest + 1)}
    )
    counts = dict(zip(pieces, usage.word_counts(pieces).tolist(), strict=True))
    # The last part is inflected, so any form of it will do.
    endings = sorted({word[at:] for word in words for at in range(len(word) - shortest + 1)})
    as_last = dict(zip(endings, usage.family_counts(forms.families(endings)).tolist(), strict=True))

    @cache
    def splits(word: str, most: int) -> list[tuple[tuple[str, int], ...]]:
        is_last = as_last[word] and word not in usage.function_words
        found: list[tuple[tuple[str, int], ...]] = [((word, as_last[word]),)] if is_last else []
        for end in range(shortest, len(word) - shortest + 1) if most > 1 else ():
            heads = {word[:end].removesuffix(link) for link in links}
            for head in sorted(heads - usage.function_words):
                if count := counts.get(head):
                    found += [((head, count), *rest) for rest in splits(word[end:], most - 1)]
        return found

    def mean_count(parts: tuple[tuple[str, int], ...]) -> float:
        return float(prod(count for _, count in parts) ** (1 / len(parts)))

    best = {word: max(splits(word, _MOST_PARTS), key=mean_count, default=()) for word in words}
    return {word: [part for part, _ in parts] for word, parts in best.items() if parts[1:]}
