"""The four tasks: rated pairs, a topic from its name, the nearest documents, and search."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.store import digest
from esa_lucene.evaluation.methods import Method, NotApplicable, numbered
from esa_lucene.evaluation.statistics import (
    CORRELATIONS,
    RESAMPLES,
    SEED,
    Draws,
    Measure,
    bootstrap,
    bootstrap_mean,
)
from esa_lucene.files.reading import read_rated_pairs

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

    @abstractmethod
    def measure(self, wanted: Measure | None = None) -> Measure:
        """The wanted one if it suits this task, else the usual one."""

    @abstractmethod
    def fingerprint(self) -> str: ...

    @abstractmethod
    def run(self, method: Method) -> np.ndarray:
        """The method's answers, a row for each unit."""

    @abstractmethod
    def draws(
        self, answers: np.ndarray, measure: Measure, kept: Any = ..., resamples: int = RESAMPLES
    ) -> Draws:
        """The measure on all units or on those `kept`, and on resamples of them."""

    def folds(self, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each fold, the units that may choose settings, and those that test them."""
        places = _shuffled(len(self)) % count
        return [(places != fold, places == fold) for fold in range(count)]


@dataclass(frozen=True, eq=False)
class Dataset(Task):
    """Rated pairs."""

    kind, unit = "pairs", "pairs"
    pairs: list[tuple[str, str]]
    ratings: np.ndarray

    @classmethod
    def of(cls, name: str, rows: Iterable[Sequence], benchmark: Benchmark | None = None) -> Self:
        """From rows of two texts and a rating, or from a data frame."""
        rows = read_rated_pairs(rows) if hasattr(rows, "columns") else rows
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
        return numbered(self.pairs)[0]

    @cached_property
    def documents(self) -> np.ndarray | None:
        """Where every pair of some texts is rated, as in Lee50, the numbers of each pair's two."""
        texts, a, b = numbered(self.pairs)
        whole = len(set(map(frozenset, self.pairs))) == len(a) == len(texts) * (len(texts) - 1) // 2
        return np.transpose([a, b]) if whole else None

    def __len__(self) -> int:
        return len(self.pairs)

    def measure(self, wanted: Measure | None = None) -> Measure:
        usual = self.benchmark.measure if self.benchmark else "spearman"
        return wanted if wanted in CORRELATIONS else usual

    def fingerprint(self) -> str:
        return digest([self.pairs, self.ratings.tolist()])

    def run(self, method: Method) -> np.ndarray:
        return np.asarray(method.score_pairs(self.pairs), float)

    def draws(
        self, answers: np.ndarray, measure: Measure, kept: Any = ..., resamples: int = RESAMPLES
    ) -> Draws:
        documents = self.documents[kept] if resamples and self.documents is not None else None
        scores, ratings = answers[kept], self.ratings[kept]
        return bootstrap(scores, ratings, measure, documents=documents, resamples=resamples)

    def folds(self, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """No text stands on both sides of a fold.

        Pairs that share texts stay together. Where that would join most of them, the texts are
        dealt out instead, and a pair that spans the two sides serves neither.
        """
        from scipy.sparse import coo_matrix
        from scipy.sparse.csgraph import connected_components

        texts, a, b = numbered([(a.casefold(), b.casefold()) for a, b in self.pairs])
        graph = coo_matrix((np.ones(len(a)), (a, b)), (len(texts), len(texts)))
        _, groups = connected_components(graph, directed=False)
        if np.bincount(groups[a]).max() > len(a) / count:
            groups = np.arange(len(texts))
        places = _shuffled(groups.max() + 1)[groups] % count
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

    kind = "topics"
    names: Mapping[str, str] = field(default_factory=dict)
    """What a label is called, where that is not the label itself."""

    def measure(self, wanted: Measure | None = None) -> Measure:
        return "accuracy"

    def fingerprint(self) -> str:
        return digest([super().fingerprint(), dict(self.names)])

    def run(self, method: Method) -> np.ndarray:
        labels, right = np.unique(self.labels, return_inverse=True)
        names = [self.names.get(label, label) for label in labels.tolist()]
        scores = method.score_labels(self.texts, names)
        of_right = scores[np.arange(len(right)), right]
        return ((scores >= of_right[:, None]).sum(axis=1) == 1).astype(float)

    def draws(
        self, answers: np.ndarray, measure: Measure, kept: Any = ..., resamples: int = RESAMPLES
    ) -> Draws:
        return bootstrap_mean(answers[kept], resamples)


@dataclass(frozen=True, eq=False)
class Neighbours(_Labelled):
    """The share of each document's ten nearest that have its label."""

    kind = "neighbours"

    def measure(self, wanted: Measure | None = None) -> Measure:
        return f"P@{NEIGHBOURS}"

    def run(self, method: Method) -> np.ndarray:
        ranked = _best(method.score_all(self.texts, self.texts), _RANKED + 1)
        # A stable sort moves each document to the end of its own row.
        others_first = np.argsort(ranked == np.arange(len(ranked))[:, None], 1, kind="stable")
        return np.take_along_axis(ranked, others_first, 1)[:, :-1]

    def draws(
        self, answers: np.ndarray, measure: Measure, kept: Any = ..., resamples: int = RESAMPLES
    ) -> Draws:
        """Only documents that are kept count as neighbours, so that no fold sees another's."""
        labels, inside = np.unique(self.labels, return_inverse=True)[1], np.zeros(len(self), bool)
        inside[kept] = True
        counted = inside[answers] & (inside[answers].cumsum(axis=1) <= NEIGHBOURS)
        alike = (counted & (labels[answers] == labels[:, None])).sum(axis=1)
        return bootstrap_mean((alike / np.maximum(counted.sum(axis=1), 1))[kept], resamples)


@dataclass(frozen=True, eq=False)
class Search(Task):
    """Texts by their ids, and for each query the grades of its judged documents."""

    kind, unit = "search", "queries"
    documents: Mapping[str, str]
    queries: Mapping[str, str]
    judgments: Mapping[str, Mapping[str, int]]

    def __post_init__(self) -> None:
        judged = {id: text for id, text in self.queries.items() if self.judgments.get(id)}
        if not any(id in self.documents for query in judged for id in self.judgments[query]):
            raise InputError(f"No judgment of {self.name} has the ids of a query and a document.")
        object.__setattr__(self, "queries", judged)

    def __len__(self) -> int:
        return len(self.queries)

    def measure(self, wanted: Measure | None = None) -> Measure:
        return "nDCG@10" if wanted in (None, *CORRELATIONS) else str(ranking_measure(wanted))

    def fingerprint(self) -> str:
        return digest([self.documents, self.queries, self.judgments])

    def run(self, method: Method) -> np.ndarray:
        if (run := method.rankings()) is None:
            texts = list(self.queries.values()), list(self.documents.values())
            return _best(method.score_all(*texts), _DEEPEST_RANK)
        numbers = {id: number for number, id in enumerate(self.documents)}
        ranked = np.full((len(self), _DEEPEST_RANK), -1)
        for row, query in zip(ranked, self.queries, strict=True):
            scores = run.get(query, {})
            best = sorted(scores, key=scores.__getitem__, reverse=True)[:_DEEPEST_RANK]
            row[: len(best)] = [numbers.get(id, -1) for id in best]
        if (ranked < 0).all():
            raise NotApplicable(f"The run has none of the queries and documents of {self.title}.")
        return ranked

    def draws(
        self, answers: np.ndarray, measure: Measure, kept: Any = ..., resamples: int = RESAMPLES
    ) -> Draws:
        import ir_measures

        ids, chosen = list(self.documents), ranking_measure(measure)
        run = {
            query: {
                ids[at] if at >= 0 else f"\t{rank}": -float(rank) for rank, at in enumerate(row)
            }
            for query, row in zip(
                self.queries, answers[:, : chosen.params.get("cutoff")].tolist(), strict=True
            )
        }
        judged = {query: dict(self.judgments[query]) for query in self.queries}
        values = {
            each.query_id: each.value for each in ir_measures.iter_calc([chosen], judged, run)
        }
        return bootstrap_mean(np.array([values[query] for query in self.queries])[kept], resamples)


def ranking_measure(name: Any) -> Any:
    """From `Name(option=value)@cutoff`. The parser of ir_measures fails on Python 3.14."""
    from ir_measures.measures import registry

    head, at, cutoff = str(name).partition("@")
    try:
        call = ast.parse(head if "(" in head else f"{head}()", mode="eval").body
        if not isinstance(call, ast.Call) or call.args:
            raise ValueError
        measure = registry[ast.unparse(call.func)](
            **{str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
        )
        measure = measure @ ast.literal_eval(cutoff) if at else measure
        measure.validate_params()
        return measure
    except (SyntaxError, KeyError, ValueError, TypeError, AssertionError):
        raise InputError(
            f"There is no measure {name!r}. Choose spearman or pearson, or for search one of "
            "ir_measures, such as nDCG@10, AP or R@100."
        ) from None


def _best(blocks: Iterator[np.ndarray], most: int) -> np.ndarray:
    """Each row's best columns, in order. Ties go by chance, as a file may be sorted by label."""
    ranked = []
    for block in blocks:
        columns = _shuffled(block.shape[1])
        scores, kept = -block[:, columns], min(most, len(columns))
        last = np.partition(scores, kept - 1, axis=1)[:, kept - 1]
        for row, least in zip(scores, last, strict=True):
            near = np.flatnonzero(row <= least)
            ranked.append(columns[near[np.argsort(row[near], kind="stable")[:most]]])
    return np.vstack(ranked)


def _shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(SEED).permutation(count)
