"""The four tasks: rated pairs, a topic from its name, the nearest documents, and search."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.store import digest
from esa_lucene.evaluation import statistics
from esa_lucene.evaluation.methods import Method, NotApplicable, numbered_pairs
from esa_lucene.evaluation.ranking_measures import query_values, ranking_measure
from esa_lucene.evaluation.statistics import BINARY_MEASURES, CORRELATIONS, Draws, Measure, shuffled
from esa_lucene.sparse.selection import largest

NEIGHBOURS = 10
_RANKED = 100
_DEEPEST_RANK = 1000


class Benchmark(NamedTuple):
    """What is known of a public set."""

    title: str
    credit: str
    size: int
    layouts: dict[tuple[str, ...], Callable[..., Any]]
    """The reader for each set of files that it may come as."""
    use: str
    """A "report" set gives figures and chooses nothing; a "tune" set chooses settings."""
    measure: Measure = "spearman"
    overlaps: tuple[str, ...] = ()
    """The report sets that may hold some of a tune set's pairs."""
    from_wordnet: bool = False


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """A set, and what is asked of it. Its units are pairs, documents or queries."""

    kind: ClassVar[str]
    unit: ClassVar[str]
    usual_measure: ClassVar[Measure]
    name: str
    _: KW_ONLY
    benchmark: Benchmark | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    """The rows of its file that are not in it, by reason."""

    @property
    def title(self) -> str:
        return self.benchmark.title if self.benchmark else self.name

    @abstractmethod
    def __len__(self) -> int: ...

    def measure(self, wanted: Measure | None = None) -> Measure:
        """The wanted one if it suits this task, else the usual one."""
        return self.usual_measure

    def measures(self) -> tuple[Measure, ...]:
        """Those that one method's figures are given in."""
        return (self.measure(),)

    @abstractmethod
    def fingerprint(self) -> str: ...

    @abstractmethod
    def run(self, method: Method) -> Any:
        """The method's answer for each unit."""

    def values(self, answers: Any, measure: Measure, kept: Any) -> np.ndarray:
        """What the measure averages: a value for each unit that is `kept`."""
        return answers[kept]

    def draws(self, answers: Any, measure: Measure, resamples: int, kept: Any = ...) -> Draws:
        """The measure on all units or on those `kept`, and on resamples of them."""
        values = self.values(answers, measure, kept)
        return statistics.bootstrap(statistics.mean(values), len(values), resamples)

    def folds(self, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each fold, the units that may choose settings, and those that test them."""
        places = shuffled(len(self)) % count
        return [(places != fold, places == fold) for fold in range(count)]


@dataclass(frozen=True, eq=False)
class Dataset(Task):
    """Rated pairs."""

    kind, unit, usual_measure = "pairs", "pairs", "spearman"
    pairs: list[tuple[str, str]]
    ratings: np.ndarray

    @classmethod
    def of(cls, name: str, rows: Iterable[Sequence], benchmark: Benchmark | None = None) -> Self:
        """From rows of two texts and a rating."""
        try:
            rated = [(a, b, float(rating)) for a, b, rating in rows]
        except (TypeError, ValueError) as error:
            raise InputError(f"Each row of {name} must be two texts and a number.") from error
        if len(rated) < 2:
            raise InputError(f"A correlation needs 2 rated pairs or more; {name} has {len(rated)}.")
        ratings = np.array([rating for _, _, rating in rated])
        return cls(name, [(a, b) for a, b, _ in rated], ratings, benchmark=benchmark)

    @property
    def texts(self) -> list[str]:
        """The distinct texts, in order of appearance."""
        return numbered_pairs(self.pairs)[0]

    @cached_property
    def documents(self) -> np.ndarray | None:
        """Where every pair of some texts is rated, as in Lee50, the numbers of each pair's two."""
        texts, a, b = numbered_pairs(self.pairs)
        whole = len(set(map(frozenset, self.pairs))) == len(a) == len(texts) * (len(texts) - 1) // 2
        return np.transpose([a, b]) if whole else None

    def __len__(self) -> int:
        return len(self.pairs)

    def measure(self, wanted: Measure | None = None) -> Measure:
        usual = self.benchmark.measure if self.benchmark else self.usual_measure
        return wanted if wanted in self.measures() else usual

    def measures(self) -> tuple[Measure, ...]:
        return CORRELATIONS + BINARY_MEASURES * (len(np.unique(self.ratings)) == 2)

    def fingerprint(self) -> str:
        return digest([self.pairs, self.ratings.tolist()])

    def run(self, method: Method) -> np.ndarray:
        return np.asarray(method.score_rated_pairs(self.pairs, self.ratings), float)

    def draws(self, answers: Any, measure: Measure, resamples: int, kept: Any = ...) -> Draws:
        scores, ratings, documents = answers[kept], self.ratings[kept], None
        if measure in CORRELATIONS:
            statistic = statistics.correlation(scores, ratings, measure)
            if resamples and self.documents is not None:
                documents = self.documents[kept]
        elif measure == "auc":
            statistic = statistics.auc(scores, ratings == self.ratings.max())
        else:
            statistic = statistics.thresholded(scores, ratings == self.ratings.max(), measure)
        return statistics.bootstrap(statistic, len(scores), resamples, documents)

    def folds(self, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """No text stands on both sides of a fold.

        Pairs that share texts stay together. Where that would join most of them, the texts are
        dealt out instead, and a pair that spans the two sides serves neither.
        """
        from scipy.sparse import coo_matrix
        from scipy.sparse.csgraph import connected_components

        texts, a, b = numbered_pairs([(a.casefold(), b.casefold()) for a, b in self.pairs])
        graph = coo_matrix((np.ones(len(a)), (a, b)), (len(texts), len(texts)))
        _, groups = connected_components(graph, directed=False)
        if np.bincount(groups[a]).max() > len(a) / count:
            groups = np.arange(len(texts))
        places = shuffled(groups.max() + 1)[groups] % count
        sides = np.array([places[a], places[b]])
        return [((sides != fold).all(0), (sides == fold).all(0)) for fold in range(count)]


@dataclass(frozen=True, eq=False)
class _Labelled(Task):
    unit = "documents"
    texts: list[str]
    labels: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def fingerprint(self) -> str:
        return digest([self.kind, self.texts, self.labels])


@dataclass(frozen=True, eq=False)
class Topics(_Labelled):
    """Each document takes the label whose name scores highest. A tie is a miss."""

    kind, usual_measure = "topics", "accuracy"
    names: Mapping[str, str] = field(default_factory=dict)
    """What a label is called, where that is not the label itself."""

    def fingerprint(self) -> str:
        return digest([super().fingerprint(), dict(self.names)])

    def run(self, method: Method) -> np.ndarray:
        labels, right = np.unique(self.labels, return_inverse=True)
        names = [self.names.get(label, label) for label in labels.tolist()]
        scores = method.score_labels(self.texts, names)
        of_right = scores[np.arange(len(right)), right]
        return ((scores >= of_right[:, None]).sum(axis=1) == 1).astype(float)


@dataclass(frozen=True, eq=False)
class Neighbours(_Labelled):
    """The share of each document's ten nearest that have its label."""

    kind, usual_measure = "neighbours", f"P@{NEIGHBOURS}"

    def run(self, method: Method) -> np.ndarray:
        ranked = _best(method.score_all(self.texts, self.texts), _RANKED + 1)
        # A stable sort moves each document to the end of its own row.
        others_first = np.argsort(ranked == np.arange(len(ranked))[:, None], 1, kind="stable")
        return np.take_along_axis(ranked, others_first, 1)[:, :-1]

    def values(self, answers: Any, measure: Measure, kept: Any) -> np.ndarray:
        """Only documents that are kept count as neighbours, so that no fold sees another's."""
        labels, inside = np.unique(self.labels, return_inverse=True)[1], np.zeros(len(self), bool)
        inside[kept] = True
        counted = inside[answers] & (inside[answers].cumsum(axis=1) <= NEIGHBOURS)
        alike = (counted & (labels[answers] == labels[:, None])).sum(axis=1)
        return (alike / np.maximum(counted.sum(axis=1), 1))[kept]


@dataclass(frozen=True, eq=False)
class Search(Task):
    """Texts by their ids, and for each query the grades of its judged documents."""

    kind, unit, usual_measure = "search", "queries", "nDCG@10"
    documents: Mapping[str, str]
    queries: Mapping[str, str]
    judgments: Mapping[str, Mapping[str, int]]
    without_own_id: bool = field(default=False, kw_only=True)
    """BEIR's rule: a document that has the query's id is no hit."""

    def __post_init__(self) -> None:
        judged = {id: text for id, text in self.queries.items() if self.judgments.get(id)}
        if not any(id in self.documents for query in judged for id in self.judgments[query]):
            raise InputError(f"No judgment of {self.name} has the ids of a query and a document.")
        object.__setattr__(self, "queries", judged)

    def __len__(self) -> int:
        return len(self.queries)

    def measure(self, wanted: Measure | None = None) -> Measure:
        is_usual = wanted in (None, *CORRELATIONS, *BINARY_MEASURES)
        measure = ranking_measure(self.usual_measure if is_usual else wanted)
        if min(measure.params.get("cutoff", 0), len(self.documents)) > _DEEPEST_RANK:
            raise InputError(
                f"Rankings end after {_DEEPEST_RANK:,} documents, so {measure} cannot be measured. "
                "Choose a smaller cutoff."
            )
        return str(measure)

    def fingerprint(self) -> str:
        rule_applies = self.without_own_id and self.queries.keys() & self.documents
        rule = ["without own id"] if rule_applies else []
        return digest([self.documents, self.queries, self.judgments, *rule])

    def run(self, method: Method) -> list[list[str]]:
        """For each query, the ids of its hits, best first."""
        if (run := method.rankings()) is None:
            scores = method.score_all(list(self.queries.values()), list(self.documents.values()))
            rankings: Any = np.array(list(self.documents), object)[_best(scores, _DEEPEST_RANK + 1)]
        else:
            rankings = [_trec_order(run.get(query, {})) for query in self.queries]
            known = set(self.documents).union(*self.judgments.values())
            if all(map(known.isdisjoint, rankings)):
                raise NotApplicable(
                    f"The run has none of the queries and documents of {self.title}."
                )
        return [
            [id for id in ranking if id != query or not self.without_own_id][:_DEEPEST_RANK]
            for query, ranking in zip(self.queries, rankings, strict=True)
        ]

    def values(self, answers: Any, measure: Measure, kept: Any) -> np.ndarray:
        places, queries = np.arange(len(self))[kept], list(self.queries)
        judgments = [self.judgments[queries[at]] for at in places]
        return query_values(ranking_measure(measure), judgments, [answers[at] for at in places])


def _trec_order(scores: Mapping[str, float]) -> list[str]:
    """The ids, best first. Of equals, trec_eval puts the later id first."""
    return sorted(scores, key=lambda id: (scores[id], id), reverse=True)


def _best(blocks: Iterator[np.ndarray], most: int) -> np.ndarray:
    """Each row's best columns, in order. Ties go by chance, as a file may be sorted by label."""
    ranked = []
    for block in blocks:
        columns = shuffled(block.shape[1])
        ranked += [columns[largest(row, most, -np.inf)] for row in block[:, columns]]
    return np.vstack(ranked)


def check_measure(measure: Measure | None, tasks: Sequence[Task]) -> None:
    """Refuse a measure that does not exist, or that suits none of the tasks."""
    if measure is None or any(measure in task.measures() for task in tasks):
        return
    kind = "pairs" if measure in CORRELATIONS else "pairs with two ratings, such as 0 and 1"
    if measure not in (*CORRELATIONS, *BINARY_MEASURES):
        ranking_measure(measure)
        kind = "search"
    if kind != "search" or all(task.kind != kind for task in tasks):
        raise InputError(f"{measure} is a measure for {kind}, which none of these sets has.")
