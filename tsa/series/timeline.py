"""A model seen through a period and a size of bin: its series, and the documents behind them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import InputError, PhraseIndex, stop_list
from tsa.series.names import names_of
from tsa.series.ngrams import ngrams_of
from tsa.series.span import Period, bins_of_days, can_merge, first_days, last_days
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
    """It has a column for each bin of the period that has documents."""

    def __init__(
        self, stored: StoredModel, unit: str | None, period: Period, shuffled: bool
    ) -> None:
        self.stored, self.period, self.shuffled = stored, period, shuffled
        self.unit = unit = unit or stored.unit
        if not can_merge(stored.unit, unit):
            raise InputError(
                f"This model's {stored.unit}s do not add up to {unit}s. "
                f"Build one with --bin {unit}."
            )
        firsts, lasts = first_days(stored.bins, stored.unit), last_days(stored.bins, stored.unit)
        kept = np.flatnonzero((firsts <= period.last) & (lasts >= period.first))
        if not len(kept):
            raise InputError(
                f"The period has no documents. The model runs from {firsts[0]} to {lasts[-1]}."
            )
        self.bins, places = np.unique(bins_of_days(firsts[kept], unit), return_inverse=True)
        self.days = first_days(self.bins, unit)
        # The column here of each of the model's own, and a last -1 for the documents in none.
        self._places = np.full(len(firsts) + 1, -1)
        self._places[kept] = places
        entries = np.ones(len(kept), np.int32), (kept, places)
        self._merger = csr_matrix(entries, (len(firsts), len(self.bins)))
        self.totals = stored.totals @ self._merger
        self._own = stored.shuffled if shuffled else stored.dated

    @cached_property
    def series(self) -> csr_matrix:
        """Names by columns: in how many documents each appears."""
        if len(self.bins) == len(self.stored.bins):
            return self._own
        return (self._own @ self._merger).sorted_indices()

    @cached_property
    def appearances(self) -> np.ndarray:
        return self.series.sum(axis=1).A1

    def shares(self, rows: np.ndarray | list[int]) -> csr_matrix:
        chosen = self.series[rows]
        chosen.data = chosen.data / self.totals[chosen.indices]
        return chosen

    @cached_property
    def columns(self) -> np.ndarray:
        """Each document's, or -1."""
        return self._places[self.stored.texts.columns[int(self.shuffled)]]

    def counts(self, text: str, concept: bool = False) -> np.ndarray:
        """Of the documents that have a word or phrase, or in which a concept's name appears."""
        if concept or not self.stored.has_texts:
            return (self._own[self._row(text, concept)] @ self._merger).toarray()[0]
        return np.bincount(self.columns[self.documents(text)], minlength=len(self.bins))

    def points(self, text: str, concept: bool) -> list[Point]:
        columns = map(str, self.days), self.counts(text, concept).tolist(), self.totals.tolist()
        return [
            Point(text, day, count, count / total, total)
            for day, count, total in zip(*columns, strict=True)
        ]

    def documents(self, text: str, concept: bool = False) -> np.ndarray:
        """The numbers of those that `counts` counts. Ngrams have none."""
        if self.stored.is_ngrams:
            return np.empty(0, int)
        if concept:
            return self.holding(np.array([self._row(text, concept)]))[0]
        if not PhraseIndex.words(text):
            raise InputError(f"{text!r:.60} has no word to look for.")
        found = map(self.stored.texts.phrases.holding, self.stored.spellings(text))
        numbers = np.unique(np.concatenate(list(found)))
        return numbers[self.columns[numbers] >= 0]

    def holding(self, rows: np.ndarray) -> list[np.ndarray]:
        """For each of some names, the documents in which it appears."""
        if self.stored.is_ngrams:
            return [np.empty(0, int)] * len(rows)
        return self.stored.texts.postings(rows, np.flatnonzero(self.columns >= 0))

    def _row(self, text: str, concept: bool) -> int:
        """Without its documents, a model knows only the words that its concepts' titles have."""
        stored = self.stored
        if stored.is_ngrams:
            whole, bare = ngrams_of([text], stored.language)
            names = whole + bare if concept else whole
        else:
            is_a_name = concept or len(PhraseIndex.words(text)) == 1
            names = names_of([text], stored.language) if is_a_name else []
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
                documents.dates[some].tolist(), documents.phrases.passages(some, words), strict=True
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
        before = np.append(0, np.cumsum(self.totals))
        columns = self.columns[numbers]
        among = before[columns[size - 1 :] + 1] - before[columns[: len(columns) - size + 1]]
        return numbers[(first := np.argmin(among)) : first + size]

    def peaks_first(self, numbers: np.ndarray) -> np.ndarray:
        """Documents, by how far their bin has more of them than its size would give. Each bin
        gives a few before any gives more."""
        columns, totals = self.columns[numbers], self.totals
        expected = totals * len(numbers) / totals.sum()
        excess = np.bincount(columns, minlength=len(totals)) - expected
        order = np.lexsort((columns, -(excess / np.sqrt(expected + 1))[columns]))
        firsts = np.flatnonzero(np.diff(columns[order], prepend=-1))
        within = np.arange(len(order)) - np.repeat(firsts, np.diff([*firsts, len(order)]))
        return numbers[order[np.argsort(within // _A_BIN_AT_FIRST, kind="stable")]]
