"""The `TSA` class: relatedness, explanations and answers about time, from a model."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from esa_lucene import ESA, InputError, ScoredBatch, StoreError, __version__, pair_batches
from esa_lucene.base import in_parallel, text_batches
from esa_lucene.files import PathName
from tsa.explanation import Explanation, Match
from tsa.explore.bursts import Burst, BurstFinder
from tsa.explore.periods import PeriodScore, period_scores
from tsa.explore.related import Related, RelatedFinder
from tsa.matching import Matcher, Support
from tsa.series.repositories import ConceptRepository, Repository
from tsa.series.span import Period, can_merge
from tsa.series.stored import StoredModel
from tsa.series.timeline import Passage, Point, Timeline
from tsa.settings import TemporalScoring

MOST_ROWS = 1000
_PASSAGES_A_BURST = 2
_BATCH_TEXTS = 500
# A repository may give each text an entry for every concept.
_TEXTS_A_TRANSFORM = 50
_USUAL_SHIFTS = {"day": 7, "week": 4, "month": 3, "year": 3, "decade": 0}


class TSA:
    """An open model, which relates texts by time. It is thread-safe, and pickles as its path.

    Its methods take the fields of `TemporalScoring` as keywords, such as `measure="dtw"`.
    """

    def __init__(
        self, stored: StoredModel, repository: Repository, scoring: TemporalScoring
    ) -> None:
        self.stored, self.repository, self.scoring = stored, repository, scoring
        period = Period.of(scoring.start, scoring.end)
        self.timeline = Timeline(stored, scoring.bin, period, scoring.control == "shuffled")

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.timeline, self.scoring)

    @classmethod
    def open(
        cls,
        folder: PathName,
        repository: ConceptRepository | PathName | None = None,
        **scoring: Any,
    ) -> Self:
        """Open the model in a folder. The keywords change its scoring.

        `repository` is needed only for concepts that have moved, or were made in Python.
        """
        settings, stored = TemporalScoring().changed(scoring), StoredModel(folder)
        return cls(stored, stored.open_repository(repository), settings)

    @property
    def is_current(self) -> bool:
        """False once the model, or its index, has been rebuilt."""
        return self.stored.build.is_current and (self.esa is None or self.esa.index.is_current)

    @property
    def esa(self) -> ESA | None:
        """The open index that its concepts come from, if they come from one."""
        return self.repository.esa

    def statement(self, **scoring: Any) -> str:
        """Sentences for a paper, which tell its reader which TSA was run."""
        chosen, details = self.variant(**scoring), self.stored.details
        settings = asdict(chosen.scoring) | {"bin": chosen.timeline.unit}
        usual, sources = asdict(TemporalScoring()), details["sources"]
        stated = ("measure", "weighting", "match", "concepts")
        choices = [f"{n}={v}" for n, v in settings.items() if n in stated or v != usual[n]]
        corpus = ", ".join(sources) if len(sources) <= 3 else f"{sources[0]} to {sources[-1]}"
        concepts = "a repository of our own."
        if self.esa:
            concepts = f"ESA{self.esa.statement().removeprefix('We ran ESA')}"
        return (
            f"We ran TSA as implemented in esa-lucene {__version__}, with {', '.join(choices)}, on "
            f"{corpus} from {details['first']} to {details['last']} (corpus fingerprint "
            f"{details['fingerprint'][:12]}). Its concepts came from {concepts}"
        )

    def provenance(self, **scoring: Any) -> dict[str, Any]:
        """What results.json records of it."""
        return {
            "kind": "tsa",
            "statement": self.statement(**scoring),
            "scoring": asdict(self.variant(**scoring).scoring),
            "corpus_fingerprint": self.stored.details["fingerprint"],
            "concepts_fingerprint": self.stored.details["concepts"]["fingerprint"],
        }

    def variant(self, **scoring: Any) -> Self:
        """The same open model under other settings, such as `measure`, `bin` or `start`."""
        if not scoring:
            return self
        return type(self)(self.stored, self.repository, self.scoring.changed(scoring))

    def relatedness(self, a: str, b: str, **scoring: Any) -> float:
        """How far the concepts of two texts rise and fall together in time.

        It is at most 1, except for match="sum", and 0 if either has no concept that appears.
        """
        return float(self.score_pairs([(a, b)], **scoring)[0])

    def score_pairs(self, pairs: Iterable[Sequence[str]], **scoring: Any) -> np.ndarray:
        """The relatedness of each pair of texts, in order."""
        batches = self.variant(**scoring).score_batches(pairs)
        return np.concatenate([np.empty(0), *(batch.scores for batch in batches)])

    def score_batches(self, pairs: Iterable[Sequence[str]]) -> Iterator[ScoredBatch]:
        """As `score_pairs`, a batch at a time, for any number of pairs."""
        for batch in pair_batches(pairs, _BATCH_TEXTS):
            texts = list(dict.fromkeys(text for pair in batch for text in pair))
            supports = dict(zip(texts, self.supports(texts), strict=True))
            sides = [(supports[a], supports[b]) for a, b in batch]
            scores = in_parallel(lambda two: math.fsum(self._matcher.match(*two).shares), sides)
            empty = [text for text in texts if not len(supports[text].concepts)]
            yield ScoredBatch(batch, scores + self._static_shares(batch), empty)

    def explain(self, a: str, b: str, **scoring: Any) -> Explanation:
        """The matched concepts, best first, with their Q, lag and share of the score."""
        if scoring:
            return self.variant(**scoring).explain(a, b)
        (pairs,) = pair_batches([(a, b)], _BATCH_TEXTS)
        of_a, of_b = self.supports([a, b])
        ours, theirs, q, chance, shares = self._matcher.match(of_a, of_b)
        rows_a, rows_b = of_a.rows[ours], of_b.rows[theirs]
        columns = (
            self.repository.titles_of(of_a.concepts[ours]),
            self.repository.titles_of(of_b.concepts[theirs]),
            q.tolist(),
            self._matcher.lags(rows_a, rows_b),
            shares.tolist(),
            zip(rows_a.tolist(), rows_b.tolist(), strict=True),
            chance.tolist(),
        )
        matches = list(map(Match, *columns))
        static = float(self._static_shares(pairs)[0])
        return Explanation(a, b, math.fsum(shares) + static, static, self.timeline.unit, matches)

    def series(self, text: str, concept: bool = False, **scoring: Any) -> list[Point]:
        """For each bin, the number and the share of the documents that have a word or a phrase.

        Days are merged into months, unless a `bin` is chosen. With `concept`, the text is a
        concept's title, whose words may stand apart.
        """
        chosen = self.variant(**scoring)
        if not chosen.scoring.bin and can_merge(self.stored.unit, "month"):
            chosen = chosen.variant(bin="month")
        return chosen.timeline.points(text, concept)

    def related(
        self, text: str, top: int = 10, concept: bool = False, passages: int = 0, **scoring: Any
    ) -> list[Related]:
        """The `top` names that rise with a text and share its documents or its concepts.

        The closest comes first, and each has so many `passages`.
        """
        _check_sizes(top, passages)
        chosen = self.variant(**scoring)
        given = chosen.scoring.shift or "shift" in scoring
        shift = chosen.scoring.shift if given else _USUAL_SHIFTS[chosen.timeline.unit]
        finder = RelatedFinder(chosen.timeline, self.repository, text, concept, shift)
        return finder.find(top, passages)

    def bursts(
        self,
        text: str | None = None,
        top: int = 10,
        passages: int | None = None,
        concept: bool = False,
        **scoring: Any,
    ) -> list[Burst]:
        """The times when a text stood out or, without a text, the names that stood out.

        The strongest comes first. By default a text's bursts have two `passages` each, and the
        names have none.
        """
        if passages is None:
            passages = _PASSAGES_A_BURST * (text is not None and self.stored.has_texts)
        _check_sizes(top, passages)
        finder = BurstFinder(self.variant(**scoring).timeline, self.repository, passages)
        return finder.of_period(top) if text is None else finder.of_text(text, concept, top)

    def passages(
        self, text: str, top: int = 10, concept: bool = False, offset: int = 0, **scoring: Any
    ) -> list[Passage]:
        """The `top` passages from the bins in which a text peaks, in the order of their dates.

        `offset` skips so many of the best.
        """
        _check_sizes(top, offset)
        timeline = self.variant(**scoring).timeline
        documents = timeline.peaks_first(timeline.documents(text, concept))
        return timeline.passages(documents, text, top, offset)

    def match_passages(self, match: Match, top: int = 1) -> tuple[list[Passage], list[Passage]]:
        """Passages for each concept of a match, from the bins in which both stand highest."""
        timeline, (first, second), lag = self.timeline, match.rows, round(match.lag)

        def beside(row: int, other: int, lag: int) -> list[Passage]:
            own, theirs = timeline.shares([row, other]).toarray()
            pulls = own * np.interp(timeline.bins + lag, timeline.bins, theirs)
            (held,) = timeline.holding(np.array([row]))
            ranked = held[np.argsort(-pulls[timeline.columns[held]], kind="stable")]
            return timeline.passages(ranked, self.stored.names[row], top)

        return beside(first, second, lag), beside(second, first, -lag)

    def periods(self, a: str, b: str, by: str | None = None, **scoring: Any) -> list[PeriodScore]:
        """The score of two texts in each month, year or decade (`by`), beside that of chance."""
        return list(period_scores(self.variant(**scoring), a, b, by))

    def chance_scores(self, a: str, b: str, draws: int) -> list[float]:
        """The scores that two texts get by chance, in so many draws.

        In each, one text's own concepts are swapped for others that appear as often.
        """
        (of_a, of_b), static = self.supports([a, b]), float(self._static_shares([(a, b)])[0])
        matchings = (self._matcher.with_strangers(of_a, of_b, seed) for seed in range(draws))
        return [math.fsum(each.shares) + static for each in matchings]

    def supports(self, texts: Sequence[str]) -> list[Support]:
        """Each text's top concepts, among those that appear in enough documents."""
        supports = []
        for some in text_batches(texts, _TEXTS_A_TRANSFORM):
            for vector in self.repository.vectors(some, self.scoring.enrichment):
                faint = self.repository.faint_weight(vector.indices, vector.data)
                supports.append(self._matcher.support(vector.indices, vector.data, faint))
        return supports

    def why_empty(self, text: str) -> str:
        """Why a text scores 0 with everything, as the end of a sentence."""
        if self.esa and not self.esa.is_known([text])[0]:
            return self.esa.why_empty(text)
        return f"has no concept that appears in {self.scoring.minimum_documents} dated documents"

    def close(self) -> None:
        """Release the files of the model and of its index, which its variants share."""
        self.stored.close()
        if self.esa:
            self.esa.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[..., "TSA"], tuple[Any, ...]]:
        repository = self.repository.path or self.repository
        return _reopen, (self.stored.folder, self.stored.key, repository, asdict(self.scoring))

    def _static_shares(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        if self.scoring.match != "combined":
            return np.zeros(len(pairs))
        static = self.repository.relatedness(pairs, self.scoring.enrichment)
        return np.sqrt(static) / (1 + self.scoring.temporal_weight)


def _check_sizes(*sizes: int) -> None:
    if not all(0 <= size <= MOST_ROWS for size in sizes):
        raise InputError(f"Ask for 0 to {MOST_ROWS:,} rows or passages.")


def _reopen(folder: Path, key: str, repository: Any, scoring: dict[str, Any]) -> TSA:
    tsa = TSA.open(folder, repository, **scoring)
    if tsa.stored.key != key:
        raise StoreError(f"The model in {folder} was rebuilt since it was pickled. Open it again.")
    return tsa
