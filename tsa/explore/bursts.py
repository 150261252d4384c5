"""What stood out in a period, and when one word did."""

from dataclasses import dataclass

import numpy as np
from scipy.special import pdtrc

from esa_lucene.sparse import largest
from tsa.explore.naming import Name, Namer, informative
from tsa.explore.scanning import FEWEST_DOCUMENTS, Run, Scan
from tsa.series.names import unqualified
from tsa.series.repositories import Repository
from tsa.series.timeline import Passage, Timeline

_CANDIDATES, _CANDIDATES_A_ROW, _CONTAINED = 300, 30, 0.5
_MOST_NAMES, _NAMES_TRIED, _LEAST_SHARE, _LEAST_LIFT = 5, 20, 0.08, 4
_CHANCE_OF_A_NAME = 1e-5
# Years in which a word is only somewhat commoner would else swallow the events in them.
_LIFT_OF_AN_EVENT = 3
# A word's documents outside a burst count as if there were so many more, of the usual kind.
_USUAL_DOCUMENTS, _OWN_WEIGHT = 30, 0.8


@dataclass(frozen=True)
class Burst:
    title: str
    score: float
    """Twice the log-likelihood ratio: Dunning's G²."""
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


class BurstFinder:
    """`passages` is how many each burst shows."""

    def __init__(self, within: Timeline, repository: Repository, passages: int) -> None:
        self._stored = stored = within.stored
        if not stored.has_texts and (passages or not stored.details["ngrams"]):
            raise stored.without_texts()
        self._within, self._passages, self._scan = within, passages, Scan(within)
        self._around, self._namer = self._scan.timeline, Namer(stored, repository)

    def of_text(self, text: str, concept: bool, top: int) -> list[Burst]:
        """The bursts of one word, phrase or concept, the strongest first."""
        runs = self._scan.runs(self._around.counts(text, concept), top, _LIFT_OF_AN_EVENT)
        if not self._stored.has_texts:
            return [self._burst(Name(text), run, np.empty(0, int)) for run in runs]
        documents = self._around.documents(text, concept)
        return [
            self._burst(self._namer.of_text(text, self._during(documents, run)), run, documents)
            for run in runs
        ]

    def of_period(self, top: int) -> list[Burst]:
        """The strongest burst of each name. Of names that tell one story, the first stands."""
        stored, around = self._stored, self._around
        ratios, ends = self._scan.best_runs(around.series.counts)
        ranked = largest(ratios)
        ranked = informative(stored, ranked[: _CANDIDATES + _CANDIDATES_A_ROW * top])
        if not stored.has_texts:
            return [
                self._burst(Name(name), run, np.empty(0, int))
                for name in (stored.names[row] for row in ranked[:top])
                for run in self._scan.runs(around.counts(name, concept=True), 1)
            ]
        inside = np.flatnonzero(np.isin(around.columns, self._scan.inside))
        postings = stored.texts.postings(ranked, inside)
        found, is_told = list[tuple[Burst, Run]](), np.zeros(len(around.columns), bool)
        for row in ranked.tolist():
            if len(found) == top:
                break
            rough = Run(ends[row, 0], ends[row, 1], 0, 0, 0)
            during = self._during(postings[row].indices, rough)
            if is_told[during].mean() > _CONTAINED:
                continue
            told = [burst.title for burst, run in found if run.meets(rough)]
            told += [
                t for burst, run in found if run.overlap(rough) > _CONTAINED for t in burst.also
            ]
            name = self._namer.new_name(row, during, [Name(unqualified(title)) for title in told])
            if not name or any(name.title == burst.title for burst, _ in found):
                continue
            # Measured again, as the name may be a longer phrase than the word that ranked.
            for run in self._scan.runs(around.counts(name.phrase), 1):
                documents = around.documents(name.phrase)
                found.append((self._burst(name, run, documents), run))
                is_told[self._during(documents, run)] = is_told[during] = True
        return sorted((burst for burst, _ in found), key=lambda burst: -burst.score)

    def _during(self, documents: np.ndarray, run: Run) -> np.ndarray:
        columns = self._around.columns[documents]
        return documents[(run.first <= columns) & (columns <= run.last)]

    def _burst(self, name: Name, run: Run, documents: np.ndarray) -> Burst:
        """`documents` are all that have the name, in the run and around it."""
        frame, also, shown = self._around.frame, [], []
        if len(documents):
            during = self._around.peaks_first(self._during(documents, run))
            names = self._names_of(name, during, np.setdiff1d(documents, during))
            # Those that have the most of its names tell its story best.
            held = np.zeros(len(during))
            for own in names.values():
                held += np.isin(during, own)
            best = during[np.argsort(-held, kind="stable")]
            also, shown = list(names), self._within.passages(best, name.phrase, self._passages)
        dates = frame.day(run.first), frame.day(run.last, last=True)
        sizes = run.documents, run.expected
        return Burst(name.title, 2 * run.ratio, *dates, *sizes, also, shown, name.phrase)

    def _names_of(self, own: Name, during: np.ndarray, others: np.ndarray) -> dict[str, np.ndarray]:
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
        postings, names, found = stored.texts.postings(ranked, during), [own], {}
        for row in ranked.tolist():
            if len(names) > _MOST_NAMES:
                break
            if name := self._namer.new_name(row, postings[row].indices, names):
                names.append(name)
                found[name.title] = postings[row].indices
        return found
