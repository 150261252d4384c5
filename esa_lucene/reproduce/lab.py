"""Evaluates each combination of data set, K and method once, and remembers it."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any, NamedTuple

from esa_lucene.evaluation import Dataset, Evaluation, evaluate
from esa_lucene.index.layout import DEFAULT_K
from esa_lucene.index.manifest import Index
from esa_lucene.model import ESA
from esa_lucene.reproduce.paper import METHODS, paper

WORDS = "wordsim353"
REPORT_SETS = (WORDS, "mturk287", "lee50", "sts2012")


class Run(NamedTuple):
    dataset: str
    k: int
    method: str
    reading: str
    changes: tuple[tuple[str, Any], ...]
    """The settings that differ from the paper's recipe."""

    @property
    def label(self) -> str:
        reading = [] if self.method == "ESA" else [self.reading]
        changes = (f"{name}={value}" for name, value in self.changes)
        return " ".join([f"K={self.k}", self.method, *reading, *changes])


class Lab:
    """Keeps one model open at a time, so memory does not grow with the number of runs."""

    def __init__(self, index: Index, stemmed: Index | None, datasets: dict[str, Dataset]) -> None:
        self.index = index
        self.stemmed = stemmed
        self.datasets = datasets
        self.ks = sorted(index.articles)
        self.table2_ks = [k for k in paper().table2 if k in index.articles]
        self.main_k = main_k(index)
        self.runs: dict[Run, Evaluation] = {}
        self._models: dict[Any, ESA] = {}
        self._opened = ExitStack()

    def evaluate(
        self, dataset: str, k: int, method: str = "ESA", reading: str = "literal", **settings: Any
    ) -> Evaluation:
        """`settings` are scoring options, or `stemming=True` for the stemmed index."""
        recipe = self.index.recipe.scoring
        changes = {
            name: value
            for name, value in sorted(settings.items())
            if value != getattr(recipe, name, False)
        }
        reading = "literal" if method == "ESA" else reading
        run = Run(dataset, k, method, reading, tuple(changes.items()))
        if run not in self.runs:
            esa, rated = self.model(k, **changes), self.datasets[dataset]
            self.runs[run] = evaluate(esa, rated, enrichment=METHODS[method], context=reading)
        return self.runs[run]

    def model(self, k: int, stemming: bool = False, **scoring: Any) -> ESA:
        key = (k, stemming, *scoring.items())
        if key not in self._models:
            self._opened.close()
            index = self.stemmed if stemming and self.stemmed else self.index
            self._models = {key: self._opened.enter_context(ESA.open(index.folder, k, **scoring))}
        return self._models[key]

    def sets(self, names: Iterable[str]) -> dict[str, Dataset]:
        """Those of the named sets that are at hand."""
        return {name: self.datasets[name] for name in names if name in self.datasets}

    def can_use(self, settings: dict[str, Any]) -> bool:
        """Whether the indices that these settings need are at hand."""
        if settings.get("stemming") and not self.stemmed:
            return False
        return settings.get("wiki_k") in (None, *self.ks)

    def close(self) -> None:
        self._opened.close()


def main_k(index: Index) -> int:
    """Where the open choices are measured: at the paper's best K, or the nearest one built."""
    return min(sorted(index.articles), key=lambda k: abs(k - DEFAULT_K))
