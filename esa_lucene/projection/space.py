"""What every recipe scores in: a space whose dimensions are named concepts."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.differences import TextDifference, find_differences
from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.alignment.matcher import Matcher
from esa_lucene.base.machine import row_blocks
from esa_lucene.base.texts import copy_key
from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.recipes.settings import Scoring
from esa_lucene.sparse.cosines import all_cosines, pair_cosines
from esa_lucene.sparse.products import Matrix, product, strongest
from esa_lucene.sparse.rows import Rows, offsets
from esa_lucene.sparse.selection import largest

WORDS_SHOWN = 3
# Synsets, and still more words, mostly repeat a text, so they describe it only as a last resort.
_TIERS = {"synset": 1, "usage": 1, "word": 2}
_CONCEPTS_ASKED, _LEAST_OF_THE_LEADER = 10, 0.2
# One thread's job, and the least that is worth a thread.
_JOB_TEXTS, _JOB_CHARACTERS, _JOB_ENTRIES = 2000, 800_000, 2_000_000
_FEWEST_TEXTS, _FEWEST_CHARACTERS = 100, 10_000


class Queries(NamedTuple):
    """What stands for each of some texts: one query, or under a balanced enrichment two."""

    texts: Sequence[str]
    with_contexts: Sequence[str] = ()
    """For each text the second query, or "". Empty if no text has one."""

    def between(self, first: int, end: int) -> "Queries":
        return Queries(self.texts[first:end], self.with_contexts[first:end])

    def take(self, numbers: Sequence[int] | np.ndarray) -> "Queries":
        return Queries(*([part[at] for at in numbers] if part else () for part in self))


class Dimensions(NamedTuple):
    kind: str
    ordinals: np.ndarray
    """The catalog's number for each concept."""


class ScorePart(NamedTuple):
    """A part of a score. Its first concept names it, unless it has a title."""

    share: float
    columns: np.ndarray
    parts: np.ndarray
    """The share of each concept, largest first."""
    title: str = ""
    kind: str = ""
    words: tuple[list[str], list[str]] | None = None
    note: str = ""
    """What a part with a title stands for."""


class Split(NamedTuple):
    parts: list[ScorePart]
    """The largest first."""
    differences: list[TextDifference]
    unseen: Sequence[str] = ()
    """The kinds of difference that the texts may have, but that their language has no list for."""


class Space(ABC):
    """Turns texts into vectors, and pairs of texts into scores and their parts."""

    least_reason = 0.0
    """A smaller part of a score is counted among the others, and not listed."""
    matchers: Sequence[Matcher] = ()

    def __init__(
        self, parts: Sequence[Dimensions], scoring: Scoring, most_entries: int, lexicon: Lexicon
    ) -> None:
        self.lexicon, self._same_from = lexicon, scoring.same_from
        self.ordinals = np.concatenate([part.ordinals for part in parts])
        self.width = len(self.ordinals)
        self._kinds = np.array([part.kind for part in parts])
        self._ends = np.cumsum([len(part.ordinals) for part in parts])
        self._context_weight = scoring.context_weight
        self.most_entries = most_entries or self.width
        """In the vector of one query."""
        self.first_word = sum(len(part.ordinals) for part in parts if part.kind != "word")
        """Words, where a space has them, come after all other dimensions."""

    @abstractmethod
    def project(self, texts: Sequence[str], coord: bool = True) -> Rows:
        """The vectors of a few texts, in this thread. `coord=False` turns coord off."""

    @abstractmethod
    def word_shares(self, text: str, columns: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The words of a text and of its context, and a matrix of some concepts by those: each
        word's part in the concept's weight, up to a factor for each concept."""

    def differences(self, pairs: Sequence[tuple[str, str]]) -> list[list[TextDifference]]:
        """As `find_differences`."""
        return find_differences(pairs, self.lexicon, self.matchers)

    def changes(self, texts: Sequence[str]) -> list[TextDifference]:
        """Two texts' conflicts and, if most of the shorter is in the other, all that differs."""
        (found,) = self.differences([(texts[0], texts[1])])
        alone = [each.a if len(texts[0]) <= len(texts[1]) else each.b for each in found]
        are_versions = 2 * sum(map(len, filter(None, alone))) < min(map(len, texts))
        return [difference for difference in found if are_versions or difference.is_conflict]

    def unseen(self, texts: Sequence[str]) -> Sequence[str]:
        """As `Split.unseen`."""
        return () if copy_key(texts[0]) == copy_key(texts[1]) else self.lexicon.language.unseen

    def kinds(self, columns: np.ndarray) -> np.ndarray:
        return self._kinds[np.searchsorted(self._ends, columns, "right")]

    def count(self, kind: str) -> int:
        """The number of concepts of one kind."""
        return int(np.diff(self._ends, prepend=0)[self._kinds == kind].sum())

    def vectors(self, queries: Queries) -> Rows:
        """A row for each text, made on all cores."""
        return Rows.stacked(self.vector_parts(queries), on_all_cores=True)

    def vector_parts(self, queries: Queries) -> list[Rows]:
        """As `vectors`, before the threads' results are joined."""
        jobs = self.jobs(queries.texts)
        return in_parallel(lambda span: self._blended(queries.between(*span)), jobs)

    def jobs(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        """Runs of texts, each of which is one thread's job."""
        length = max(sum(map(len, texts)) / max(len(texts), 1), 1)
        most = min(_JOB_TEXTS, _JOB_CHARACTERS / length, _JOB_ENTRIES / self.most_entries)
        fewest = min(_FEWEST_TEXTS, _FEWEST_CHARACTERS / length)
        return spans(len(texts), int(most) or 1, int(fewest) or 1)

    def scores(
        self, queries: Queries, left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Whether each text has any concept, and the score of each numbered pair."""
        vectors = self.vectors(queries)
        return vectors.sizes > 0, pair_cosines(vectors, left, right)

    def all_scores(self, queries: Queries) -> np.ndarray:
        """The score of every pair, as a symmetric float32 matrix."""
        return all_cosines(self.vectors(queries), self.width)

    def describing(self, vectors: Rows, top: int) -> Rows:
        """The `top` concepts that describe each vector's text best, the heaviest first. The kinds
        of one tier, such as articles and topics, take turns."""
        kinds, texts = len(self._kinds), np.arange(vectors.height)
        groups = vectors.spread(kinds * texts) + self._ends.searchsorted(vectors.columns, "right")
        sizes = np.bincount(groups, minlength=kinds * len(texts))
        best = strongest(vectors._replace(starts=offsets(sizes)), top)
        groups = best.spread(np.arange(best.height))
        by_weight = np.lexsort((-best.weights, groups))
        tiers = np.array([_TIERS.get(kind, 0) for kind in self._kinds])[groups % kinds]
        order = by_weight[np.lexsort((_ranks(best), tiers, groups // kinds))]
        listed = Rows(best.starts[::kinds].copy(), best.columns[order], best.weights[order])
        chosen = listed.where(_ranks(listed) < top)
        order = np.lexsort((-chosen.weights, chosen.spread(texts)))
        return Rows(chosen.starts, chosen.columns[order], chosen.weights[order])

    def split(self, two: Queries | Rows) -> Split:
        """The score of two texts, or of two stored vectors, in parts."""
        columns, shares = shared_parts(self.vectors(two) if isinstance(two, Queries) else two)
        parts = list(map(ScorePart, shares, columns[:, None], shares[:, None]))
        if isinstance(two, Rows) or shares.sum() < self._same_from:
            return Split(parts, [])
        return Split(parts, self.changes(two.texts), self.unseen(two.texts))

    def leading_words(self, one: Queries, groups: Iterable[np.ndarray]) -> list[list[str]]:
        """For each group of concepts, the words of a text that add most to their weight."""
        groups = [group[:_CONCEPTS_ASKED] for group in groups]
        columns = np.concatenate([np.empty(0, int), *groups])
        owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        credits = [Counter[str]() for _ in groups]
        weighted = zip([*one.texts, *filter(None, one.with_contexts)], (1, self._context_weight))  # noqa: B905
        for text, weight in weighted if len(columns) else ():
            vector = Matrix(self.project([text]).unit(), self.width)
            totals = weight * vector.weights_at(np.zeros(1), columns)[0]
            for first, end in row_blocks(len(columns), len(text) // 100):
                words, shares = self.word_shares(text, columns[first:end])
                shares *= (totals[first:end] / np.maximum(shares.sum(axis=1), 1e-30))[:, None]
                for owner, of_words in zip(owners[first:end], shares, strict=True):
                    for at in largest(of_words, 4 * WORDS_SHOWN):
                        credits[owner][words[at]] += of_words[at]
        leaders = (credit.most_common(WORDS_SHOWN) for credit in credits)
        return [
            [w for w, credit in best if credit > _LEAST_OF_THE_LEADER * best[0][1]]
            for best in leaders
        ]

    def _blended(self, queries: Queries) -> Rows:
        """With a second query: `unit(text) + context_weight * unit(text and context)`."""
        plain = self.project(queries.texts)
        if not any(queries.with_contexts):
            return plain
        enriched = self.project(queries.with_contexts, coord=False)
        has_context = np.array(list(map(bool, queries.with_contexts)))
        squares = np.where(has_context, 1, plain.sums(np.square(plain.weights)))
        return added(plain.unit(squares), enriched.unit(self._context_weight**2), self.width)


def _ranks(rows: Rows) -> np.ndarray:
    """Each entry's place in its row."""
    return np.arange(len(rows.columns)) - rows.spread(rows.starts[:-1])


def added(a: Rows, b: Rows, width: int) -> Rows:
    """The sum of two matrices."""
    numbers = np.arange(a.height)
    picks = [Rows.picking(np.where(part.sizes, numbers, -1)) for part in (a, b)]
    return product(Rows.side_by_side(picks, (0, a.height)), Matrix(a, width, b))


def shared_parts(two: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The concepts of both vectors, and each one's part of the cosine, largest first."""
    (concepts_a, weights_a), (concepts_b, weights_b) = two.row(0), two.row(1)
    weights_a, weights_b = weights_a.astype(float), weights_b.astype(float)
    columns, in_a, in_b = np.intersect1d(concepts_a, concepts_b, True, return_indices=True)
    lengths = np.linalg.norm(weights_a) * np.linalg.norm(weights_b)
    parts = weights_a[in_a] * weights_b[in_b] / lengths
    order = np.argsort(-parts, kind="stable")
    return columns[order], parts[order]
