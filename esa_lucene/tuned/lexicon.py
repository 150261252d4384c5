"""What an index without WordNet knows of single words, from its own corpus."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.base.memo import Memo
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.recipes.tuned_settings import Tables, UsageTable
from esa_lucene.sparse.products import merged
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.language import FUNCTION
from esa_lucene.tuned.forms import WordForms
from esa_lucene.tuned.stored import open_usage

_LONGEST, _MOST_PARTS = 48, 3
_Parts = tuple[tuple[str, int], ...]
"""Those of a compound, each with its count."""


class _Entry(NamedTuple):
    family: str
    word_class: str
    reading: list[str]
    """A compound's parts, or else the word in its usual spelling."""


class CorpusLexicon(WordForms):
    """That of any language, from Lucene's analyzer and the table `usage`."""

    def __init__(self, files: IndexFiles, table: UsageTable) -> None:
        super().__init__(files.analyzer, table_folder(files.data, "usage"))
        self._table, self._usage = table, open_usage(files)
        self._entries = Memo(self._new_entries)

    @cached_property
    def common_words(self) -> frozenset[str]:
        return self._usage.common_words | self._usage.function_words

    def are_informative(self, terms: Sequence[str]) -> list[bool]:
        informative = super().are_informative(terms)
        if self.has_spaces:
            return informative
        # Lucene has every pair of syllables as a term, also those that are no word.
        return np.logical_and(informative, self._usage.word_counts(terms)).tolist()

    def spellings(self, texts: Sequence[str]) -> dict[str, str]:
        words = self._usage.commonest_words()[::-1]
        return dict(zip(self.stems(words), words, strict=True))

    def word_counts(self, texts: Sequence[str]) -> tuple[list[str], Rows]:
        words, tokens = self.tokens(texts)
        read = [entry.reading for entry in self._entries(words)]
        listed = sorted({part for parts in read for part in parts})
        numbers = {word: number for number, word in enumerate(listed)}
        columns = [numbers[part] for parts in read for part in parts]
        parts = Rows.of(np.cumsum([0, *map(len, read)]), columns, np.ones(len(columns)))
        parts = parts.take(tokens.columns)
        return listed, merged(parts._replace(starts=parts.starts[tokens.starts]), len(listed))

    def families(self, words: Sequence[str]) -> list[str]:
        return [entry.family for entry in self._entries(words)]

    def classes(self, words: Sequence[str]) -> list[str]:
        return [entry.word_class for entry in self._entries(words)]

    def are_stop_words(self, words: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(bool, self.classes(words)), bool)

    def _read(self, runs: list[str]) -> list[list[str]]:
        read = super()._read([run.translate(self.variants) for run in runs])
        entries = iter(self._entries([word for words in read for word in words]))
        return [[part for _ in words for part in next(entries).reading] for words in read]

    def _new_entries(self, words: list[str]) -> Iterator[_Entry]:
        families, stopped = self.full_stems(words), self.are_stopped(words)
        is_rare = self._usage.family_counts(families) < self._table.least_whole_count
        rare = [word for word, chosen in zip(words, is_rare & ~stopped, strict=True) if chosen]
        parts = self._compounds(rare)
        described = zip(words, families, self._usage.accented(words), stopped, strict=True)
        for word, family, usual, is_stopped in described:
            word_class = self.language.class_of(word)
            if word_class or is_stopped or word in self._usage.function_words:
                yield _Entry(family, word_class or FUNCTION, [word])
            else:
                yield _Entry(family, "", [usual] if usual != word else parts.get(word, [word]))

    def _compounds(self, words: Sequence[str]) -> dict[str, list[str]]:
        """The parts of each word that is rarer than they are, by their geometric mean. Only
        languages that write compounds as one word have any."""
        links, usage = self.language.compound_links, self._usage
        shortest = self._table.least_part_letters
        words = [word for word in words if links and 2 * shortest <= len(word) <= _LONGEST]
        if not (words := list(filter(str.isalpha, words))):
            return {}
        pieces = sorted(
            {w[a:b] for w in words for b in range(len(w) + 1) for a in range(b - shortest + 1)}
        )
        counts = dict(zip(pieces, usage.word_counts(pieces).tolist(), strict=True))
        # The last part is inflected, so any form of it will do.
        endings = sorted({word[at:] for word in words for at in range(len(word) - shortest + 1)})
        of_endings = usage.family_counts(self.full_stems(endings)).tolist()
        as_last = dict(zip(endings, of_endings, strict=True))

        @cache
        def splits(word: str, most: int) -> list[_Parts]:
            is_last = as_last[word] and word not in usage.function_words
            found: list[_Parts] = [((word, as_last[word]),)] if is_last else []
            for end in range(shortest, len(word) - shortest + 1) if most > 1 else ():
                heads = {word[:end].removesuffix(link) for link in links}
                for head in sorted(heads - usage.function_words):
                    if count := counts.get(head):
                        found += [((head, count), *rest) for rest in splits(word[end:], most - 1)]
            return found

        def mean_count(parts: _Parts) -> float:
            return float(prod(count for _, count in parts) ** (1 / len(parts)))

        best = {word: max(splits(word, _MOST_PARTS), key=mean_count, default=()) for word in words}
        return {word: [part for part, _ in parts] for word, parts in best.items() if parts[1:]}


def open_lexicon(files: IndexFiles, tables: Tables) -> Lexicon:
    """That of an open index, whose table `usage` is made if its recipe has one."""
    table = tables.usage
    return files.shared(
        Lexicon, lambda: CorpusLexicon(files, table) if table else Lexicon(files.analyzer)
    )
