"""A model seen through a period and a size of bin: its series, and the documents behind them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from esa_lucene import InputError, PhraseIndex, stop_list, tokenize
from tsa.series.counts import Series
from tsa.series.names import names_of, unqualified
from tsa.series.span import Period, first_days
from tsa.series.stored import StoredModel

_A_BIN_AT_FIRST, _SHORTEST = 2, 80
_READ_AT_ONCE, _MOST_READ = 25, 300


@dataclass(frozen=True)
class Point:
    text: str
    date: str
    """The bin's first day."""
    count: int
    share: float
    total: int
    """The bin's documents or, for Ngrams, its words."""


@dataclass(frozen=True)
class Passage:
    date: str
    text: str
    marks: list[tuple[int, int]]


class Timeline:
    def __init__(
        self, stored: StoredModel, unit: str | None, period: Period, shuffled: bool
    ) -> None:
        self.stored, self.period, self.shuffled = stored, period, shuffled
        self.unit = unit or stored.unit
        self.places = stored.series(shuffled).places_in(self.unit, period)
        """The column here of each of the model's own, or -1."""

    @cached_property
    def series(self) -> Series:
        return self.stored.series(self.shuffled).viewed(self.unit, self.period)

    @cached_property
    def frame(self) -> Series:
        """The bins and their totals, without the work of merging every name's counts."""
        return self.of_rows([])

    def of_rows(self, rows: list[int]) -> Series:
        return self.stored.series(self.shuffled).only(rows).viewed(self.unit, self.period)

    @cached_property
    def columns(self) -> np.ndarray:
        """Each document's, or -1."""
        return np.append(self.places, -1)[self.stored.texts.columns[int(self.shuffled)]]

    def counts(self, text: str, concept: bool = False) -> np.ndarray:
        """Of the documents that have a word or phrase, or in which a concept's name appears."""
        if concept or not self.stored.has_texts:
            return self.of_rows([self.row(text, concept)]).counts.toarray()[0]
        columns = self.columns[self.documents(text)]
        return np.bincount(columns, minlength=len(self.frame.bins))

    def points(self, text: str, concept: bool) -> list[Point]:
        days, totals = first_days(self.frame.bins, self.unit), self.frame.totals.tolist()
        return [
            Point(text, str(day), count, count / total, total)
            for day, count, total in zip(
                days, self.counts(text, concept).tolist(), totals, strict=True
            )
        ]

    def documents(self, text: str, concept: bool = False) -> np.ndarray:
        if concept:
            return self.holding(self.row(text, concept))
        if not PhraseIndex.words(text):
            raise InputError(f"{text!r:.60} has no word to look for.")
        numbers = np.unique(
            np.concatenate([*map(self.stored.texts.texts.holding, self.stored.spellings(text))])
        )
        return numbers[self.columns[numbers] >= 0]

    def holding(self, row: int) -> np.ndarray:
        return self.stored.texts.postings(
            np.array([row]), np.flatnonzero(self.columns >= 0)
        ).indices

    def row(self, text: str, concept: bool) -> int:
        """Without its documents, a model knows only the words that its concepts' titles have."""
        stored = self.stored
        if stored.details["ngrams"]:
            whole = " ".join(unqualified(text).lower().split())
            names = [whole, *[" ".join(tokenize([whole], stored.language)[0])] * concept]
        else:
            names = names_of([text], stored.language) * (
                concept or len(PhraseIndex.words(text)) == 1
            )
        for name in names:
            if name in stored.numbers:
                return stored.numbers[name]
        if not concept:
            raise stored.without_texts()
        raise InputError(f"No concept of this model is called {text!r:.60}. Leave out --concept.")

    def passages(
        self, numbers: np.ndarray, about: str, most: int, offset: int = 0
    ) -> list[Passage]:
        """Of the first documents that differ, after `offset` of them, in the order of their dates.
        Mere headings wait. A bin may reach beyond the period, but a passage does not."""
        if not most:
            return []
        documents = self.stored.texts
        words = PhraseIndex.words(" ".join(self.stored.spellings(about)))
        words = [word for word in words if word not in stop_list("lucene")] or words
        if not self.shuffled:
            numbers = numbers[self.period.holds(documents.dates[numbers])]
        found, whole = dict[str, Passage](), 0
        for first in range(0, len(numbers), _READ_AT_ONCE):
            if whole >= offset + most or (first >= _MOST_READ and len(found) >= offset + most):
                break
            some = numbers[first : first + _READ_AT_ONCE]
            for date, (text, marks) in zip(
                documents.dates[some].tolist(), documents.texts.passages(some, words), strict=True
            ):
                written = f"{date // 10_000:04}-{date // 100 % 100:02}-{date % 100:02}"
                whole += text not in found and len(text) >= _SHORTEST
                found.setdefault(text, Passage(written.replace("-00", ""), text, marks))
        ranked = list(found.values())
        ranked[:_MOST_READ] = sorted(ranked[:_MOST_READ], key=lambda p: len(p.text) < _SHORTEST)
        return sorted(ranked[offset : offset + most], key=lambda passage: passage.date)

    def at_the_peak(self, numbers: np.ndarray, wanted: int) -> np.ndarray:
        """Those of some documents that lie closest together in time: a fifth of them, and enough to
        choose so many passages from."""
        numbers = numbers[np.argsort(self.columns[numbers], kind="stable")]
        size = min(max(len(numbers) // 5, 3 * wanted, 1), len(numbers))
        before = np.append(0, np.cumsum(self.frame.totals))
        columns = self.columns[numbers]
        among = before[columns[size - 1 :] + 1] - before[columns[: len(columns) - size + 1]]
        return numbers[(first := np.argmin(among)) : first + size]

    def peaks_first(self, numbers: np.ndarray) -> np.ndarray:
        """Documents, by how far their bin has more of them than its size would give. Each bin
        gives a few before any gives more."""
        columns, totals = self.columns[numbers], self.frame.totals
        expected = totals * len(numbers) / totals.sum()
        excess = np.bincount(columns, minlength=len(totals)) - expected
        order = np.lexsort((columns, -(excess / np.sqrt(expected + 1))[columns]))
        firsts = np.flatnonzero(np.diff(columns[order], prepend=-1))
        within = np.arange(len(order)) - np.repeat(firsts, np.diff([*firsts, len(order)]))
        return numbers[order[np.argsort(within // _A_BIN_AT_FIRST, kind="stable")]]
