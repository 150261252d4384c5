"""Marks where words end in Chinese, Japanese and Korean, so that all later steps can split them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from esa_lucene.base.arrays import mapped
from esa_lucene.base.texts import GAP, code_points, text_batches
from esa_lucene.index.analysis import japanese_words
from esa_lucene.text.language import NEGATION, Language

IN_SYLLABLES = ("ko", "zh")
"""Lucene has no dictionary for these, and indexes their syllables alone and in pairs."""
_SYLLABLES = ((0x3400, 0xA000), (0xAC00, 0xD7A4), (0xF900, 0xFB00), (0x20000, 0x32000))
_EDGES = np.ravel(_SYLLABLES)
_BITS, _ROUNDS, _LISTED = 21, 3, 100.0
_FARTHEST_SKIP = 200
_ASCII = re.compile(r"[\0-\x7f０-９]+")


def spaced_japanese(texts: Sequence[str]) -> list[str]:
    """The texts with a `GAP` around each word of Lucene's Japanese dictionary."""
    spaced = []
    for text, words in zip(texts, japanese_words(texts), strict=True):
        pieces, done, at = list[str](), 0, 0
        for word in words:
            if (start := text.find(word, at, at + len(word) + _FARTHEST_SKIP)) >= 0:
                at = start + len(word)
                if not _ASCII.fullmatch(word):  # The dictionary would split "3.5" and "X300".
                    pieces += text[done:start], word
                    done = at
        spaced.append(GAP.join([*pieces, text[done:]]))
    return spaced


class SyllablePairs:
    """Two syllables are a word if the corpus has them together far more often than by chance."""

    def __init__(self, folder: Path, language: Language, variants: dict[int, str]) -> None:
        self._variants = variants
        self._keys, self._gains = (mapped(folder / f"pair-{n}.npy") for n in ("keys", "gains"))
        listed = [*language.function_words, *language.content_words, *language.replacements]
        self._listed = np.array(
            [_pairs(code_points(w))[0] for w in listed if len(w) == 2], np.int64
        )
        self._negations = [ord(w) for w in listed if not w[1:] and language.class_of(w) == NEGATION]

    @staticmethod
    def save(folder: Path, texts: Iterable[str], least_odds: float) -> None:
        """Store the pairs that the texts have over `least_odds` times as often as by chance."""
        counts: np.ndarray = np.empty(0)
        keys, alone = np.empty(0, np.int64), np.zeros(1 << _BITS)
        for batch in text_batches(texts):
            codes = code_points(" ".join(batch))
            inside = _are_syllables(codes)
            alone += np.bincount(codes[inside], minlength=len(alone))
            new, times = np.unique(_pairs(codes)[inside[1:] & inside[:-1]], return_counts=True)
            keys, places = np.unique(np.append(keys, new), return_inverse=True)
            counts = np.bincount(places, np.append(counts, times))
        by_chance = alone[keys >> _BITS] * alone[keys & (1 << _BITS) - 1] / max(alone.sum(), 1)
        odds = (counts - 1) / by_chance / least_odds
        kept = odds > 1
        # Of two pairs that overlap, the commoner is the likelier word. The last key is none.
        gains = np.log(odds[kept] * counts[kept])
        np.save(folder / "pair-keys.npy", np.append(keys[kept], 1 << 2 * _BITS))
        np.save(folder / "pair-gains.npy", np.append(gains, 0).astype(np.float32))

    def spaced(self, texts: Sequence[str]) -> list[str]:
        """The texts with a `GAP` around each word of one or two syllables."""
        return list(map(self._spaced, texts))

    def _spaced(self, text: str) -> str:
        codes = code_points(text.translate(self._variants))
        inside, pairs = _are_syllables(codes), _pairs(codes)
        at = np.searchsorted(self._keys, pairs)
        is_known = (self._keys[at] == pairs) & ~np.isin(codes[:-1], self._negations)
        is_known &= ~np.isin(codes[1:], self._negations)
        gains = np.zeros(len(pairs) + 2)
        gains[1:-1] = self._gains[at] * is_known + _LISTED * np.isin(pairs, self._listed)
        joined = np.zeros(len(gains), bool)
        for _ in range(_ROUNDS):
            joined[1:-1] |= (gains[1:-1] > gains[:-2]) & (gains[1:-1] >= gains[2:])
            gains[1:-1] *= ~(joined[:-2] | joined[1:-1] | joined[2:])
        ends = np.flatnonzero((inside[1:] | inside[:-1]) & ~joined[1:-1]) + 1
        return (
            np.insert(code_points(text), ends, ord(GAP))
            .tobytes()
            .decode("utf-32-le", "surrogatepass")
        )


def _pairs(codes: np.ndarray) -> np.ndarray:
    return codes[:-1].astype(np.int64) << _BITS | codes[1:]


def _are_syllables(codes: np.ndarray) -> np.ndarray:
    return np.searchsorted(_EDGES, codes, "right") % 2 == 1
