"""What rises with a word and belongs with it, by shared documents or by concepts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import pdtrc

from esa_lucene import InputError
from esa_lucene.sparse import largest
from tsa.explore.naming import RowNamer, informative
from tsa.explore.rising import Rising
from tsa.explore.scanning import FALSE_ALARMS, FEWEST_DOCUMENTS
from tsa.series.repositories import Repository
from tsa.series.timeline import Passage, Timeline

_FEWEST_BINS, _FEWEST_SHARED_BINS = 5, 3
_CANDIDATES, _CANDIDATES_A_ROW = 200, 20
_LEAST_ODDS, _LEAST_OVERLAP = 2, 0.03
_STRANGERS, _CLOSER_THAN = 300, 99


@dataclass(frozen=True)
class Related:
    title: str
    score: float
    """The correlation of the roots of the two shares, without their trends."""
    lag: int
    """In bins; positive when it follows the word."""
    bin: str
    peak: str
    """The first day of its bin that adds most to the score."""
    count: int
    """Its documents apart from the word."""
    together: int
    """Its documents that have the word too."""
    also: list[str]
    """Lower names that stand in much the same documents."""
    passages: list[Passage]
    phrase: str
    """What was counted: the title without a bracketed qualifier."""


class RelatedFinder:
    """For one word, phrase or concept. `shift` is the largest lag, in bins."""

    def __init__(
        self, timeline: Timeline, repository: Repository, text: str, concept: bool, shift: int
    ) -> None:
        self._timeline, self._repository, self._text = timeline, repository, text
        self._stored, self._namer = timeline.stored, RowNamer(timeline.stored, repository)
        own = timeline.counts(text, concept)
        if len(timeline.bins) < _FEWEST_BINS:
            raise InputError(
                f"{len(timeline.bins)} {timeline.unit}s are too few to relate anything. "
                "Take smaller bins or a longer period."
            )
        if own.sum() < FEWEST_DOCUMENTS:
            raise InputError(
                f"{text!r:.60} is in {own.sum()} documents, too few to say what moves with it."
            )
        self._documents = timeline.documents(text, concept)
        self._own, self._rows = own, np.flatnonzero(timeline.appearances >= FEWEST_DOCUMENTS)
        self._rising = Rising(timeline, own, shift, len(self._rows))

    def find(self, top: int, passages: int) -> list[Related]:
        """The closest first, each with so many passages."""
        stored, timeline = self._stored, self._timeline
        if passages and not stored.has_texts:
            raise stored.without_texts()
        ranked = self._ranked(_CANDIDATES + _CANDIDATES_A_ROW * top)
        found, said, heads = list[Related](), [self._text], list[np.ndarray]()
        for row, held in zip(ranked.tolist(), timeline.holding(ranked), strict=True):
            if len(found) == top:
                break
            shared = np.intersect1d(held, self._documents)
            sample = shared if len(shared) >= FEWEST_DOCUMENTS else held
            if not (name := self._namer.new_name(row, sample, said)):
                continue
            documents = timeline.documents(name.phrase)
            said.append(name.phrase)
            twins = (at for at, head in enumerate(heads) if _are_much_the_same(head, documents))
            if (at := next(twins, None)) is not None:
                found[at].also.append(name.phrase)
            elif related := self._related(name.phrase, documents, passages):
                found.append(related)
                heads.append(documents)
        return sorted(found, key=lambda related: -related.score)

    def _ranked(self, most: int) -> np.ndarray:
        """The rows that rise with the word and belong with it, the closest first."""
        stored, rows, counts = self._stored, self._rows, self._timeline.series[self._rows]
        together = csr_matrix(counts.shape, dtype=counts.dtype)
        if stored.has_texts:
            columns = self._timeline.columns
            together = stored.texts.counts(self._documents, columns, len(self._own))[rows]
        is_shared = self._share_documents(counts, together)
        scores, lags = self._rising.measure(counts, together, is_shared)
        places = largest(scores, most)
        scores[places] = [self._rising.score(counts[at], lags[at]) for at in places]
        places = places[np.argsort(-scores[places], kind="stable")]
        belongs = is_shared[places]
        names = [stored.names[row] for row in rows[places[~belongs]]]
        belongs[~belongs] = self._share_concepts(names)
        return informative(stored, rows[places[belongs]])

    def _related(self, phrase: str, documents: np.ndarray, passages: int) -> Related | None:
        """Measured again, as the name may be a longer phrase than the word that ranked."""
        timeline, shown = self._timeline, []
        counts = timeline.counts(phrase)
        shared, together = np.intersect1d(documents, self._documents), np.zeros_like(counts)
        if len(shared):
            together = np.bincount(timeline.columns[shared], minlength=len(counts))
        both = csr_matrix(counts), csr_matrix(together)
        (score,), (lag,) = self._rising.measure(*both, self._share_documents(*both))
        if not score or (score := self._rising.score(both[0], lag)) <= 0:
            return None
        pulls = counts * self._rising.signals[lag]
        if passages:
            is_apart = ~np.isin(documents, shared) & (lag == 0)
            order = np.lexsort((-pulls[timeline.columns[documents]], is_apart))
            shown = timeline.passages(documents[order], phrase, passages)
        when = int(lag), timeline.unit, str(timeline.days[np.argmax(pulls)])
        sizes = int(counts.sum()) - len(shared), len(shared)
        title = self._namer.title(phrase, documents)
        return Related(title, float(score), *when, *sizes, [], shown, phrase)

    def _share_documents(self, counts: csr_matrix, together: csr_matrix) -> np.ndarray:
        """Whether each name is in the word's documents beyond chance, even without its best bin,
        and far more often than in the other documents of the same bins."""
        shared, sizes = together.sum(axis=1).A1, counts.sum(axis=1).A1
        totals, own = self._timeline.totals, self._own
        rest = shared - together.max(axis=1).toarray().ravel()
        chance = pdtrc(np.maximum(rest - 1, 0), sizes * (own.sum() / totals.sum()))
        # Mantel and Haenszel's odds ratio, with a stratum for each bin.
        apart = counts - together
        agreeing = together @ (1 - own / totals) - together.multiply(apart) @ (1 / totals)
        opposed = apart @ (own / totals) - together.multiply(apart) @ (1 / totals)
        return (
            (together.getnnz(axis=1) >= _FEWEST_SHARED_BINS)
            & (shared >= _LEAST_OVERLAP * np.sqrt(sizes * float(own.sum())))
            & (chance < FALSE_ALARMS / len(self._rows))
            & (agreeing >= _LEAST_ODDS * opposed)
        )

    def _share_concepts(self, names: list[str]) -> np.ndarray:
        return self._relatedness(names) > self._bar_of_concepts if names else np.empty(0, bool)

    @cached_property
    def _bar_of_concepts(self) -> float:
        """The relatedness that few of the model's names have with the word."""
        if len(self._rows) < _STRANGERS:
            return 0
        drawn = np.random.default_rng(0).choice(self._rows, _STRANGERS, replace=False)
        scores = self._relatedness([self._stored.names[row] for row in drawn])
        return float(np.percentile(scores, _CLOSER_THAN))

    def _relatedness(self, names: list[str]) -> np.ndarray:
        return self._repository.relatedness([(self._text, name) for name in names], "none")


def _are_much_the_same(a: np.ndarray, b: np.ndarray) -> bool:
    return len(np.intersect1d(a, b)) > max(len(a), len(b)) / 2
