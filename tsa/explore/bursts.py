"""What stood out in a period, and when one word did."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import pdtrc

from esa_lucene.naming import unlike
from esa_lucene.sparse import largest
from tsa.explore.naming import RowNamer, informative
from tsa.explore.scanning import FEWEST_DOCUMENTS, Run, Scan
from tsa.explore.stories import BurstingWord, find_stories
from tsa.series.repositories import Repository
from tsa.series.timeline import Passage, Timeline

_CANDIDATES, _VOLUME_POWER = 500, 0.4
_MOST_NAMES, _NAMES_TRIED, _LEAST_SHARE, _LEAST_LIFT = 5, 20, 0.08, 4
_CHANCE_OF_A_NAME = 1e-5
# Years in which a word is only somewhat commoner would else swallow the events in them.
_LIFT_OF_AN_EVENT, _LIFT_OF_A_STORY = 3, 2
# A word's documents outside a burst count as if there were so many more, of the usual kind.
_USUAL_DOCUMENTS, _OWN_WEIGHT = 30, 0.8


@dataclass(frozen=True)
class Burst:
    title: str
    score: float
    """It orders the rows. For a text it is `g_squared`. A story's grows with that and with the
    count, for each of its words."""
    start: str
    end: str
    count: int
    expected: float
    """At the rate of the time around it."""
    also: list[str]
    """The names that mark its documents out."""
    passages: list[Passage]
    phrase: str
    """What was counted: the title without a bracketed qualifier."""
    g_squared: float
    """Twice the log-likelihood ratio: Dunning's G²."""


class BurstFinder:
    """`passages` is how many each burst shows."""

    def __init__(self, within: Timeline, repository: Repository, passages: int) -> None:
        self._stored = stored = within.stored
        if not stored.has_texts and (passages or not stored.details["ngrams"]):
            raise stored.without_texts()
        self._within, self._passages, self._scan = within, passages, Scan(within)
        self._around, self._namer = self._scan.timeline, RowNamer(stored, repository)

    def of_text(self, text: str, concept: bool, top: int) -> list[Burst]:
        """The bursts of one word, phrase or concept, the strongest first."""
        runs = partial(self._scan.runs, self._around.counts(text, concept), top)
        has_texts = self._stored.has_texts
        documents = self._around.documents(text, concept) if has_texts else np.empty(0, int)
        phrase = self._namer.spelling(text, documents)
        return [
            self._burst(phrase, run, documents)
            for run in runs(_LIFT_OF_AN_EVENT) or runs(_LIFT_OF_A_STORY)
        ]

    def of_period(self, top: int) -> list[Burst]:
        """One burst for each story, the strongest first."""
        stored, around = self._stored, self._around
        ratios, ends = self._scan.best_runs(around.series.counts, _LIFT_OF_A_STORY)
        ranked = informative(stored, largest(ratios))[: max(_CANDIDATES, 5 * top)]
        if not stored.has_texts:
            return [
                self._burst(name, run, np.empty(0, int))
                for name in (stored.names[row] for row in ranked[:top])
                for run in self._scan.runs(around.counts(name, concept=True), 1)
            ]
        inside = np.flatnonzero(np.isin(around.columns, self._scan.inside))
        postings = stored.texts.postings(ranked, inside)
        runs = [Run(ends[row][0], ends[row][1], 0, 0, 0) for row in ranked]
        during = list(map(self._during, (postings[row].indices for row in ranked), runs))
        # A main event is written about much, and not only more than usual.
        weights = 2 * ratios[ranked] * postings[ranked].getnnz(axis=1) ** _VOLUME_POWER
        words = [BurstingWord(ranked[at], weights[at], during[at]) for at in largest(weights)]
        found: list[Burst] = []
        for weight, phrase in find_stories(words, stored, self._namer, top):
            if len(found) < top and unlike([phrase], (burst.phrase for burst in found)):
                # Measured again, as the name may be a longer phrase than the word that ranked.
                for run in self._scan.runs(around.counts(phrase), 1, _LIFT_OF_A_STORY):
                    found.append(
                        replace(self._burst(phrase, run, around.documents(phrase)), score=weight)
                    )
        return found

    def _during(self, documents: np.ndarray, run: Run) -> np.ndarray:
        columns = self._around.columns[documents]
        return documents[(run.first <= columns) & (columns <= run.last)]

    def _burst(self, phrase: str, run: Run, documents: np.ndarray) -> Burst:
        """`documents` are all that have the phrase, in the run and around it."""
        frame, title, also, shown = self._around.frame, phrase, [], []
        if len(documents):
            during = self._during(documents, run)
            names = self._names_of(phrase, during, np.setdiff1d(documents, during))
            # Of the documents at its peak, those with the most of its names tell its story best.
            peak = self._around.at_the_peak(during, self._passages)
            held = np.sum([np.isin(peak, own) for own in names.values()], axis=0)
            shown = self._within.passages(
                peak[np.argsort(-held, kind="stable")], phrase, self._passages
            )
            title, also = self._namer.title(phrase, during), list(names)
        dates = frame.day(run.first), frame.day(run.last, last=True)
        return Burst(
            title,
            2 * run.ratio,
            *dates,
            run.documents,
            run.expected,
            also,
            shown,
            phrase,
            2 * run.ratio,
        )

    def _names_of(self, own: str, during: np.ndarray, others: np.ndarray) -> dict[str, np.ndarray]:
        """Those that a burst's documents have often, and the word's other documents seldom.
        Each title comes with the documents of the burst that have it."""
        stored = self._stored
        inside, outside = map(stored.texts.frequencies, (during, others))
        usual = stored.documents / len(stored.texts.dates)
        least = np.maximum(_LEAST_LIFT * usual, _LEAST_SHARE) * len(during)
        rows = np.flatnonzero(inside >= np.maximum(least, FEWEST_DOCUMENTS))
        rows = rows[pdtrc(inside[rows] - 1, usual[rows] * len(during)) < _CHANCE_OF_A_NAME]
        elsewhere = (outside + _USUAL_DOCUMENTS * usual)[rows] / (len(others) + _USUAL_DOCUMENTS)
        elsewhere = elsewhere**_OWN_WEIGHT * usual[rows] ** (1 - _OWN_WEIGHT)
        weights = inside[rows] * np.log(inside[rows] / len(during) / elsewhere / 1.2)
        ranked = rows[largest(weights)]
        ranked = informative(stored, ranked)[:_NAMES_TRIED]
        postings, found = stored.texts.postings(ranked, during), dict[str, np.ndarray]()
        for row in ranked.tolist():
            if len(found) == _MOST_NAMES:
                break
            if name := self._namer.new_name(row, postings[row].indices, [own, *found]):
                found[name.phrase] = postings[row].indices
        return found
