"""When a word stood out, and what stood out in a period: words, gathered into stories."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import pdtrc

from esa_lucene.naming import Name, unlike
from esa_lucene.sparse import largest
from tsa.explore.naming import RowNamer, informative
from tsa.explore.scanning import FEWEST_DOCUMENTS, Run, Scan
from tsa.series.repositories import Repository
from tsa.series.span import last_days
from tsa.series.timeline import Passage, Timeline

_CANDIDATES, _VOLUME_POWER = 500, 0.4
_MOST_NAMES, _NAMES_TRIED, _LEAST_SHARE, _LEAST_LIFT = 5, 20, 0.08, 4
_CHANCE_OF_A_NAME = 1e-5
# Years in which a word is only somewhat commoner would else swallow the events in them.
_LIFT_OF_AN_EVENT, _LIFT_OF_A_STORY = 3, 2
# A word's documents outside a burst count as if there were so many more, of the usual kind.
_USUAL_DOCUMENTS, _OWN_WEIGHT = 30, 0.8
# A word tells a story if the share of its documents that the story has, plus the cosine of their
# words beyond the usual, passes this.
_ONE_STORY = 0.5
# A proper name titles a story in place of a common word that weighs up to so many times as much.
_WORTH_OF_A_NAME, _TITLES_TRIED, _WORTH_OF_A_NOUN, _STORIES = 4, 6, 0.5, 80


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


class _Word(NamedTuple):
    row: int
    weight: float
    documents: np.ndarray
    """Those of its burst."""


@dataclass
class _Story:
    name: Name
    profile: np.ndarray
    words: list[_Word] = field(default_factory=list)
    """The heaviest first."""
    told: set[int] = field(default_factory=set)
    """The documents of them all."""


class BurstFinder:
    """`passages` is how many each burst shows."""

    def __init__(self, within: Timeline, repository: Repository, passages: int) -> None:
        self._stored = stored = within.stored
        if not stored.has_texts and (passages or not stored.is_ngrams):
            raise stored.without_texts()
        self._within, self._passages, self._scan = within, passages, Scan(within)
        self._around, self._namer = self._scan.timeline, RowNamer(stored, repository)

    def of_text(self, text: str, concept: bool, top: int) -> list[Burst]:
        """The bursts of one word, phrase or concept, the strongest first."""
        runs = partial(self._scan.runs, self._around.counts(text, concept), top)
        documents = self._around.documents(text, concept)
        phrase = self._namer.spelling(text, documents)
        return [
            self._burst(phrase, run, documents)
            for run in runs(_LIFT_OF_AN_EVENT) or runs(_LIFT_OF_A_STORY)
        ]

    def of_period(self, top: int) -> list[Burst]:
        """One burst for each story, the strongest first."""
        stored, around = self._stored, self._around
        ratios, ends = self._scan.best_runs(around.series, _LIFT_OF_A_STORY)
        ranked = informative(stored, largest(ratios))[: max(_CANDIDATES, 5 * top)]
        if not stored.has_texts:
            return [
                self._burst(name, run, np.empty(0, int))
                for name in (stored.names[row] for row in ranked[:top])
                for run in self._scan.runs(around.counts(name, concept=True), 1)
            ]
        inside, words = np.flatnonzero(np.isin(around.columns, self._scan.inside)), []
        for row, held in zip(ranked, stored.texts.postings(ranked, inside), strict=True):
            # A main event is written about much, and not only more than usual.
            weight = 2 * ratios[row] * len(held) ** _VOLUME_POWER
            words.append(_Word(row, weight, self._during(held, *ends[row])))
        found: list[Burst] = []
        for weight, phrase in self._stories(words, top):
            if len(found) < top and unlike([phrase], (burst.phrase for burst in found)):
                # Measured again, as the name may be a longer phrase than the word that ranked.
                for run in self._scan.runs(around.counts(phrase), 1, _LIFT_OF_A_STORY):
                    burst = self._burst(phrase, run, around.documents(phrase))
                    found.append(replace(burst, score=weight))
        return found

    def _during(self, documents: np.ndarray, first: int, last: int) -> np.ndarray:
        columns = self._around.columns[documents]
        return documents[(first <= columns) & (columns <= last)]

    def _burst(self, phrase: str, run: Run, documents: np.ndarray) -> Burst:
        """`documents` are all that have the phrase, in the run and around it."""
        around, title, also, shown = self._around, phrase, [], []
        if len(documents):
            during = self._during(documents, run.first, run.last)
            names = self._names_of(phrase, during, np.setdiff1d(documents, during))
            # Of the documents at its peak, those with the most of its names tell its story best.
            peak = around.at_the_peak(during, self._passages)
            held = np.sum([np.isin(peak, own) for own in names.values()], axis=0)
            shown = self._within.passages(
                peak[np.argsort(-held, kind="stable")], phrase, self._passages
            )
            title, also = self._namer.title(phrase, during), list(names)
        dates = str(around.days[run.first]), str(last_days(around.bins, around.unit)[run.last])
        sizes, g_squared = (run.documents, run.expected), 2 * run.ratio
        return Burst(title, g_squared, *dates, *sizes, also, shown, phrase, g_squared)

    def _names_of(self, own: str, during: np.ndarray, others: np.ndarray) -> dict[str, np.ndarray]:
        """Those that a burst's documents have often, and the word's other documents seldom.
        Each title comes with the documents of the burst that have it."""
        stored, usual = self._stored, self._usual
        inside, outside = map(stored.texts.frequencies, (during, others))
        least = np.maximum(_LEAST_LIFT * usual, _LEAST_SHARE) * len(during)
        rows = np.flatnonzero(inside >= np.maximum(least, FEWEST_DOCUMENTS))
        rows = rows[pdtrc(inside[rows] - 1, usual[rows] * len(during)) < _CHANCE_OF_A_NAME]
        elsewhere = (outside + _USUAL_DOCUMENTS * usual)[rows] / (len(others) + _USUAL_DOCUMENTS)
        elsewhere = elsewhere**_OWN_WEIGHT * usual[rows] ** (1 - _OWN_WEIGHT)
        weights = inside[rows] * np.log(inside[rows] / len(during) / elsewhere / 1.2)
        ranked = informative(stored, rows[largest(weights)])[:_NAMES_TRIED]
        found: dict[str, np.ndarray] = {}
        for row, held in zip(ranked.tolist(), stored.texts.postings(ranked, during), strict=True):
            if len(found) == _MOST_NAMES:
                break
            if name := self._namer.new_name(row, held, [own, *found]):
                found[name.phrase] = held
        return found

    def _stories(self, words: list[_Word], most: int) -> list[tuple[float, str]]:
        """Each story's weight and title, the heaviest first. It looks for at least `most`."""
        stored, stories = self._stored, list[_Story]()
        for word in sorted(words, key=lambda word: -word.weight):
            numbers, (rows, weights) = word.documents.tolist(), self._profile(word.documents)
            likeness = [
                len(s.told.intersection(numbers)) / len(numbers) + s.profile[rows] @ weights
                for s in stories
            ]
            if max(likeness, default=0) > _ONE_STORY:
                story = stories[np.argmax(likeness)]
            elif len(stories) < max(2 * most, _STORIES) and (
                name := self._namer.new_name(word.row, word.documents)
            ):
                stories.append(story := _Story(name, np.zeros(len(stored.documents), np.float32)))
            else:
                continue
            story.words.append(word)
            story.told.update(numbers)
            story.profile[rows] += weights * word.weight / sum(each.weight for each in story.words)
            story.profile /= np.linalg.norm(story.profile) or 1
        return sorted(map(self._weighed, stories), reverse=True)

    def _weighed(self, story: _Story) -> tuple[float, str]:
        """A lone common noun is seldom an event, and gives way to a proper name of its story."""
        name = story.name
        for word in story.words[1:_TITLES_TRIED]:
            if not name.is_proper and _WORTH_OF_A_NAME * word.weight >= story.words[0].weight:
                other = self._namer.new_name(word.row, word.documents)
                name = other if other and other.is_proper else name
        worth = 1 if name.is_proper or " " in name.phrase else _WORTH_OF_A_NOUN
        # It weighs more than its heaviest word, and less than all of them, which repeat each other.
        return worth * math.hypot(*(word.weight for word in story.words)), name.phrase

    def _profile(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The words that some documents have more often than is usual, as a unit vector."""
        counts = self._stored.texts.frequencies(documents)
        rows = np.flatnonzero(counts > 1)
        shares = counts[rows] / len(documents)
        weights = np.sqrt(shares * np.log(np.maximum(shares / self._usual[rows], 1)))
        return rows, weights / (np.linalg.norm(weights) or 1)

    @cached_property
    def _usual(self) -> np.ndarray:
        """Each name's share of all documents."""
        return self._stored.documents / len(self._stored.texts.dates)
