"""The `TSA` class: relatedness, explanations and answers about time, from a model."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from esa_lucene import ESA, InputError, ScoredBatch, StoreError, __version__, pair_batches
from esa_lucene.base import thread_count
from esa_lucene.files import PathName
from tsa.explanation import Explanation, Match
from tsa.explore.bursts import Burst, BurstFinder
from tsa.explore.periods import PeriodScore, period_scores
from tsa.explore.related import Related, RelatedFinder
from tsa.measures.aligning import Aligned, SeriesAligner
from tsa.measures.matching import Support, match_shares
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
    def _aligner(self) -> SeriesAligner:
        return SeriesAligner(self.timeline, self.scoring)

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
            aligned = self.align(batch)
            empty = [
                text
                for pair, sides in zip(batch, aligned, strict=True)
                for text, support in zip(pair, (sides.a, sides.b), strict=True)
                if not len(support.concepts)
            ]
            yield ScoredBatch(batch, self.scores(batch, aligned), empty)

    def align(self, pairs: Sequence[tuple[str, str]]) -> list[Aligned]:
        """The greedy matching of each pair's concepts."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        supports = dict(zip(texts, self.supports(texts), strict=True))
        pool = ThreadPoolExecutor(thread_count())
        try:
            return list(
                pool.map(
                    lambda pair: self._aligner.align(supports[pair[0]], supports[pair[1]]), pairs
                )
            )
        finally:
            pool.shutdown(cancel_futures=True)

    def scores(self, pairs: Sequence[tuple[str, str]], aligned: Sequence[Aligned]) -> np.ndarray:
        """The score of each pair, from the matching that `align` gave for it."""
        temporal = np.array([math.fsum(self._shares(pair)) for pair in aligned])
        return temporal + self._static_shares(pairs)

    def explain(self, a: str, b: str, **scoring: Any) -> Explanation:
        """The matched concepts, best first, with their Q, lag and share of the score."""
        if scoring:
            return self.variant(**scoring).explain(a, b)
        (pairs,) = pair_batches([(a, b)], _BATCH_TEXTS)
        (aligned,) = self.align(pairs)
        first = aligned.a.concepts[aligned.matching.a]
        second = aligned.b.concepts[aligned.matching.b]
        rows = zip(self.stored.rows[first].tolist(), self.stored.rows[second].tolist(), strict=True)
        matches = [
            Match(title_a, title_b, q, self._aligner.lag(*series), share, series, chance)
            for title_a, title_b, q, chance, share, series in zip(
                self.repository.titles_of(first),
                self.repository.titles_of(second),
                aligned.matching.q.tolist(),
                aligned.matching.chance.tolist(),
                self._shares(aligned).tolist(),
                rows,
                strict=True,
            )
        ]
        static = float(self._static_shares(pairs)[0])
        score = math.fsum(match.share for match in matches) + static
        return Explanation(a, b, score, static, self.timeline.unit, matches)

    def series(self, text: str, concept: bool = False, **scoring: Any) -> list[Point]:
        """For each bin, the number and the share of the documents that have a word or a phrase.

        Days are merged into months, unless a `bin` is chosen. With `concept`, the text is a
        concept's title, whose words may stand apart.
        """
        return self._in_bins("month", scoring).points(text, concept)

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
        return RelatedFinder(chosen.timeline, self.repository, text, concept, shift).find(
            top, passages
        )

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
        timeline, bins, lag = self.timeline, self.timeline.series.bins, round(match.lag)
        first, second = timeline.series.shares(np.array(match.rows)).toarray()
        pulls = (
            first * np.interp(bins + lag, bins, second),
            second * np.interp(bins - lag, bins, first),
        )
        a, b = (
            timeline.passages(
                (held := timeline.holding(row))[
                    np.argsort(-pull[timeline.columns[held]], kind="stable")
                ],
                self.stored.names[row],
                top,
            )
            for row, pull in zip(match.rows, pulls, strict=True)
        )
        return a, b

    def periods(self, a: str, b: str, by: str | None = None, **scoring: Any) -> list[PeriodScore]:
        """The score of two texts in each month, year or decade (`by`), beside that of chance."""
        return list(period_scores(self.variant(**scoring), a, b, by))

    def chance_scores(self, a: str, b: str, draws: int) -> list[float]:
        """The scores that two texts get by chance, in so many draws.

        In each, one text's own concepts are swapped for others that appear as often.
        """
        sides, static = self.supports([a, b]), float(self._static_shares([(a, b)])[0])
        aligned = (self._aligner.with_strangers(sides[0], sides[1], seed) for seed in range(draws))
        return [math.fsum(self._shares(each)) + static for each in aligned]

    def supports(self, texts: Sequence[str]) -> list[Support]:
        """Each text's top concepts, among those that appear in enough documents."""
        supports = []
        for first in range(0, len(texts), _TEXTS_A_TRANSFORM):
            some = texts[first : first + _TEXTS_A_TRANSFORM]
            vectors = self.repository.vectors(some, self.scoring.enrichment)
            for start, end in zip(vectors.indptr, vectors.indptr[1:], strict=False):
                concepts, weights = vectors.indices[start:end], vectors.data[start:end]
                kept = np.flatnonzero(self._aligner.usable[concepts] & (weights > 0))
                best = kept[np.lexsort((concepts[kept], -weights[kept]))[: self.scoring.concepts]]
                faint = self.repository.faint_weight(concepts, weights)
                supports.append(Support(concepts[best], weights[best].astype(float), faint))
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

    def _in_bins(self, usual: str, scoring: dict[str, Any]) -> Timeline:
        chosen = self.variant(**scoring)
        merged = not chosen.scoring.bin and can_merge(self.stored.unit, usual)
        return (chosen.variant(bin=usual) if merged else chosen).timeline

    def _shares(self, aligned: Aligned) -> np.ndarray:
        match, weight = self.scoring.match, self.scoring.temporal_weight
        sides, full = (aligned.matching, aligned.a, aligned.b), self._aligner.most_matches
        if match == "excess":
            a, b, matching = aligned
            strengths = np.minimum(a.strengths(matching.a), b.strengths(matching.b))
            return match_shares(*sides, match, full) * strengths
        if match != "combined":
            return match_shares(*sides, match, full)
        return match_shares(*sides, "mean", full) * weight / (1 + weight)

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
