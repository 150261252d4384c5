"""How a language without WordNet is split into words, and which of those belong together."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.base.arrays import mapped
from esa_lucene.base.memo import Memo
from esa_lucene.base.texts import GAP, code_points, numbered, text_batches, unaccented
from esa_lucene.index.analysis import Analyzer, japanese_words
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.language import NEGATION, Language, word_lists
from esa_lucene.text.tokens import SYMBOL, Tokens

IN_SYLLABLES = ("ko", "zh")
"""Lucene has no dictionary for these, and indexes their syllables alone and in pairs."""
_SYLLABLES = ((0x3400, 0xA000), (0xAC00, 0xD7A4), (0xF900, 0xFB00), (0x20000, 0x32000))
_EDGES = np.ravel(_SYLLABLES)
_BITS, _ROUNDS, _LISTED = 21, 3, 100.0
_FARTHEST_SKIP = 200
_ASCII = re.compile(r"[\0-\x7f０-９]+")


class WordForms(Lexicon):
    """What Lucene's analyzers and the word lists tell of words. `folder` is the table `usage`."""

    def __init__(self, analyzer: Analyzer, folder: Path) -> None:
        super().__init__(analyzer)
        self.language = word_lists(analyzer.language, few_classes=True)
        self.variants = str.maketrans(analyzer.variants)
        in_syllables = analyzer.language in IN_SYLLABLES
        self._pairs = SyllablePairs(folder, self.language, self.variants) if in_syllables else None
        self.has_spaces = not in_syllables and analyzer.language != "ja"
        if in_syllables:  # Each word is its own term.
            self.stems = Memo(list)

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        if self.has_spaces:
            return texts
        return list(map(self._pairs.spaced, texts)) if self._pairs else _spaced_japanese(texts)

    def tokens(self, texts: Sequence[str]) -> tuple[list[str], Rows]:
        """The distinct words in lower case, and a row for each text with its words in order."""
        if not self._pairs:
            return self.analyzer.word_tokens(texts)
        tokens = Tokens(self.spaced([text.lower().translate(self.variants) for text in texts]))
        words, numbers = numbered(tokens.written())
        in_order = Rows.of(tokens.edges, numbers, np.ones(len(tokens)))
        return words, in_order.where(tokens.cases != SYMBOL)

    def full_stems(self, words: Sequence[str]) -> list[str]:
        """A stem that all forms of a word share. Some of Lucene's analyzers leave verbs alone."""
        stems = list(words) if self._pairs else self.analyzer.full_stems(words)
        return list(map(unaccented, stems))

    def are_stopped(self, words: Sequence[str]) -> np.ndarray:
        """Whether Lucene's analyzer drops each word, or it is a listed function word."""
        listed, content = self.language.function_words, self.language.content_words
        dropped = self.analyzer.drops(words).tolist()
        pairs = zip(words, dropped, strict=True)
        return np.array(
            [w in listed or (is_dropped and w not in content) for w, is_dropped in pairs]
        )


def _spaced_japanese(texts: Sequence[str]) -> list[str]:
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

    def spaced(self, text: str) -> str:
        """The text with a `GAP` around each word of one or two syllables."""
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
        codes = np.insert(code_points(text), ends, ord(GAP))
        return codes.tobytes().decode("utf-32-le", "surrogatepass")


def _pairs(codes: np.ndarray) -> np.ndarray:
    return codes[:-1].astype(np.int64) << _BITS | codes[1:]


def _are_syllables(codes: np.ndarray) -> np.ndarray:
    return np.searchsorted(_EDGES, codes, "right") % 2 == 1
