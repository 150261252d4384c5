"""What an index knows of single words: from English word lists, or from its own corpus."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from esa_lucene.base.texts import is_word
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.recipes.tuned_settings import Tables, UsageTable
from esa_lucene.resources.stop_words import stop_list
from esa_lucene.sparse.products import merged
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.alignment.english import ENGLISH
from esa_lucene.tuned.alignment.language import FUNCTION
from esa_lucene.tuned.compounds import split_compounds
from esa_lucene.tuned.forms import WordForms
from esa_lucene.tuned.usage import Usage

_WORDS_REMEMBERED = 100_000


class Lexicon:
    """That of English with WordNet. Its methods take words in lower case."""

    language, has_spaces = ENGLISH, True

    def __init__(self, files: IndexFiles) -> None:
        self._analyzer = files.analyzer

    @property
    def common_words(self) -> frozenset[str]:
        """Those that tell of no subject."""
        return stop_list("common")

    def are_telling(self, terms: Sequence[str]) -> list[bool]:
        """Whether each term may tell of a subject: no number, single letter or common word."""
        common = set(self.stems(sorted(self.common_words)))
        shortest = 2 if self.has_spaces else 1
        return [is_word(term) and len(term) >= shortest and term not in common for term in terms]

    def spellings(self, texts: Sequence[str]) -> dict[str, str]:
        """The commonest word that gives each term, in these texts or in the corpus's sample."""
        return self._analyzer.spellings(texts)

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        """The texts with a `GAP` between words that no space parts."""
        return texts

    def word_counts(self, texts: Sequence[str]) -> tuple[list[str], Rows]:
        """The distinct words of some texts, sorted, and how often each text has each."""
        return self._analyzer.word_counts(texts)

    def readings(self, words: Sequence[str]) -> dict[str, list[str]]:
        """For those words that are read as others: a compound's parts, or the usual spelling."""
        return {}

    def stems(self, words: Sequence[str]) -> list[str]:
        """The term that the index has for each word."""
        return self._analyzer.stems(words)

    def families(self, words: Sequence[str]) -> list[str] | None:
        """A stem that all forms of a word share, unless `stems` gives just that."""
        return None

    def classes(self, words: Sequence[str]) -> list[str]:
        """Each function word's class, and "" for a content word."""
        return list(map(self.language.class_of, words))

    def opposite_bits(self, words: Sequence[str]) -> list[Sequence[int]]:
        """Each word's `Language.opposite_bits`."""
        return [self.language.opposite_bits.get(word, (0, 0)) for word in words]

    def are_stop_words(self, words: Sequence[str]) -> np.ndarray:
        """Whether each word is left out of a text's vector."""
        return np.fromiter(map(stop_list("lucene").__contains__, words), bool, len(words))


class _Entry(NamedTuple):
    family: str
    word_class: str
    reading: list[str] | None


class CorpusLexicon(Lexicon):
    """That of any language, from Lucene's analyzer and the table `usage`."""

    def __init__(self, files: IndexFiles, table: UsageTable) -> None:
        folder = table_folder(files.data, "usage")
        self._forms, self.usage = WordForms(files.analyzer, folder), Usage(folder)
        self.language, self.has_spaces = self._forms.language, self._forms.has_spaces
        self._table = table
        self._met: dict[str, _Entry] = {}

    @cached_property
    def common_words(self) -> frozenset[str]:
        return self.usage.common_words | self.usage.function_words

    def are_telling(self, terms: Sequence[str]) -> list[bool]:
        telling = super().are_telling(terms)
        if self.has_spaces:
            return telling
        # Lucene has every pair of syllables as a term, also those that are no word.
        return np.logical_and(telling, self.usage.word_counts(terms)).tolist()

    def spellings(self, texts: Sequence[str]) -> dict[str, str]:
        words = self.usage.commonest_words()[::-1]
        return dict(zip(self.stems(words), words, strict=True))

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        return self._forms.spaced(texts)

    def word_counts(self, texts: Sequence[str]) -> tuple[list[str], Rows]:
        words, tokens = self._forms.tokens(texts)
        readings = self.readings(words)
        read = [readings.get(word) or [word] for word in words]
        listed = sorted({part for parts in read for part in parts})
        numbers = {word: number for number, word in enumerate(listed)}
        columns = [numbers[part] for parts in read for part in parts]
        parts = Rows.of(np.cumsum([0, *map(len, read)]), columns, np.ones(len(columns)))
        parts = parts.take(tokens.columns)
        return listed, merged(parts._replace(starts=parts.starts[tokens.starts]), len(listed))

    def readings(self, words: Sequence[str]) -> dict[str, list[str]]:
        entries = zip(words, self._entries(words), strict=True)
        return {word: entry.reading for word, entry in entries if entry.reading}

    def stems(self, words: Sequence[str]) -> list[str]:
        return self._forms.stems(words)

    def families(self, words: Sequence[str]) -> list[str]:
        return [entry.family for entry in self._entries(words)]

    def classes(self, words: Sequence[str]) -> list[str]:
        return [entry.word_class for entry in self._entries(words)]

    def opposite_bits(self, words: Sequence[str]) -> list[Sequence[int]]:
        bits = self._opposite_bits
        return [bits.get(key, (0, 0)) for key in self._opposite_keys(words)]

    def are_stop_words(self, words: Sequence[str]) -> np.ndarray:
        return np.array(list(map(bool, self.classes(words))), bool)

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """As `Usage.vectors`."""
        return self.usage.vectors(words, self.families(words))

    @cached_property
    def _opposite_bits(self) -> dict[str, Sequence[int]]:
        listed, bits = self.language.opposite_bits, dict[str, Sequence[int]]()
        for key, own in zip(self._opposite_keys([*listed]), listed.values(), strict=True):
            bits[key] = np.bitwise_or(bits.get(key, 0), own).tolist()
        return bits

    def _opposite_keys(self, words: Sequence[str]) -> list[str]:
        """A content word is an opposite in all its forms."""
        entries = zip(words, self._entries(words), strict=True)
        return [f" {word}" if entry.word_class else entry.family for word, entry in entries]

    def _entries(self, words: Sequence[str]) -> list[_Entry]:
        met = self._met = self._met if len(self._met) < _WORDS_REMEMBERED else {}
        if new := [word for word in words if word not in met]:
            families, stopped = self._forms.families(new), self._forms.are_stop_words(new)
            is_rare = self.usage.family_counts(families) < self._table.least_whole_count
            rare = [word for word, chosen in zip(new, is_rare & ~stopped, strict=True) if chosen]
            parts = split_compounds(rare, self._forms, self.usage, self._table.least_part_letters)
            for word, family, usual, is_stopped in zip(
                new, families, self.usage.accented(new), stopped, strict=True
            ):
                word_class = self.language.class_of(word)
                if is_stopped or word in self.usage.function_words:
                    met[word] = _Entry(family, word_class or FUNCTION, None)
                else:
                    met[word] = _Entry(family, "", [usual] if usual != word else parts.get(word))
        return [met[word] for word in words]


def open_lexicon(files: IndexFiles, tables: Tables) -> Lexicon:
    """That of an open index, whose table `usage` is made if its recipe has one."""
    table = tables.usage
    return files.shared(Lexicon, lambda: CorpusLexicon(files, table) if table else Lexicon(files))
