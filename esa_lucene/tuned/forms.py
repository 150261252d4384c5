"""How a language without WordNet is split into words, and which of those belong together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from esa_lucene.base.texts import numbered, unaccented
from esa_lucene.index.analysis import Analyzer
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.language import word_lists
from esa_lucene.text.tokens import SYMBOL, Tokens
from esa_lucene.tuned.spacing import IN_SYLLABLES, SyllablePairs, spaced_japanese


class WordForms:
    """What Lucene's analyzers and the word lists tell of words. `folder` is the table `usage`."""

    def __init__(self, analyzer: Analyzer, folder: Path) -> None:
        self._analyzer, self.language = analyzer, word_lists(analyzer.language).with_few_classes()
        self.variants = str.maketrans(analyzer.variants)
        in_syllables = analyzer.language in IN_SYLLABLES
        self._pairs = SyllablePairs(folder, self.language, self.variants) if in_syllables else None
        self.has_spaces = not in_syllables and analyzer.language != "ja"

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        """The texts with a `GAP` between words that no space parts."""
        if self.has_spaces:
            return texts
        return self._pairs.spaced(texts) if self._pairs else spaced_japanese(texts)

    def tokens(self, texts: Sequence[str]) -> tuple[list[str], Rows]:
        """The distinct words in lower case, and a row for each text with its words in order."""
        if not self._pairs:
            return self._analyzer.word_tokens(texts)
        tokens = Tokens(self._pairs.spaced([t.lower().translate(self.variants) for t in texts]))
        words, numbers = numbered(tokens.written())
        return words, Rows.of(tokens.edges, numbers, np.ones(len(tokens))).where(
            tokens.cases != SYMBOL
        )

    def stems(self, words: Sequence[str]) -> list[str]:
        """The term that the index has for each word, or the word itself."""
        return list(words) if self._pairs else self._analyzer.stems(words)

    def families(self, words: Sequence[str]) -> list[str]:
        """A stem that all forms of a word share. Some of Lucene's analyzers leave verbs alone."""
        stems = list(words) if self._pairs else self._analyzer.full_stems(words)
        return list(map(unaccented, stems))

    def are_stop_words(self, words: Sequence[str]) -> np.ndarray:
        """Whether Lucene's analyzer drops each word, or it is a listed function word."""
        listed, content = self.language.function_words, self.language.content_words
        dropped = self._analyzer.drops(words).tolist()
        pairs = zip(words, dropped, strict=True)
        return np.array(
            [w in listed or (is_dropped and w not in content) for w, is_dropped in pairs]
        )
