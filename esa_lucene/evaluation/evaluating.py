"""Evaluates ESA, or any function of two texts, on rated pairs, and compares two of them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.evaluation.datasets import Dataset, load_dataset
from esa_lucene.evaluation.statistics import (
    RESAMPLES,
    SEED,
    Difference,
    Draws,
    Estimate,
    Measure,
    bootstrap,
    correlation,
)
from esa_lucene.files.streams import PathName

if TYPE_CHECKING:
    from esa_lucene.scoring.model import ESA

    Method = ESA | Callable[[str, str], float]

RatedPairs = Dataset | PathName | Iterable[Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One method's scores for a data set, and how they correlate with its ratings."""

    dataset: Dataset
    scores: np.ndarray
    _draws: dict[str, Draws] = field(default_factory=dict, init=False)

    @cached_property
    def spearman(self) -> float | None:
        """None when the scores or the ratings are all equal."""
        return correlation(self.scores, self.dataset.ratings)

    @cached_property
    def pearson(self) -> float | None:
        return correlation(self.scores, self.dataset.ratings, "pearson")

    def draws(self, measure: Measure = "spearman") -> Draws:
        if measure not in self._draws:
            ratings, documents = self.dataset.ratings, self.dataset.documents
            self._draws[measure] = bootstrap(self.scores, ratings, measure, documents=documents)
        return self._draws[measure]

    def interval(self, measure: Measure = "spearman") -> Estimate:
        return self.draws(measure).estimate()

    def gain_over(self, baseline: "Evaluation", measure: Measure = "spearman") -> Difference:
        """The paired bootstrap of this correlation minus the baseline's."""
        if baseline.dataset.pairs != self.dataset.pairs:
            raise InputError("Only evaluations of the same pairs can be compared.")
        return (self.draws(measure) - baseline.draws(measure)).difference()

    def to_dict(self) -> dict[str, Any]:
        by_rank, linear = self.interval("spearman"), self.interval("pearson")
        return {
            "dataset": self.dataset.name,
            "pairs": len(self.scores),
            "left_out": self.dataset.left_out,
            "spearman": by_rank.value,
            "spearman_interval": [by_rank.low, by_rank.high],
            "pearson": linear.value,
            "pearson_interval": [linear.low, linear.high],
            "zero_scores": int(np.count_nonzero(self.scores == 0)),
            "resamples": RESAMPLES,
            "seed": SEED,
        }

    def __repr__(self) -> str:
        return (
            f"<{self.dataset.title}, {len(self.scores):,} pairs: "
            f"Spearman {self.interval()}, Pearson {self.interval('pearson')}>"
        )


@dataclass(frozen=True)
class Comparison:
    """Two methods on the same pairs. `spearman` and `pearson` are the method's gains."""

    method: Evaluation
    baseline: Evaluation
    spearman: Difference
    pearson: Difference

    @property
    def verdict(self) -> str:
        """On "the method ranks the pairs better than the baseline"."""
        return self.spearman.verdict


def evaluate(
    method: "Method", dataset: RatedPairs, gold: PathName | None = None, **options: Any
) -> Evaluation:
    """Score a benchmark, a file or rows of rated pairs with an `ESA` or a function of two texts.

    `options`, such as `enrichment="wikidef"`, go to the method.
    """
    rated = _as_dataset(dataset, gold)
    if hasattr(method, "score_pairs"):
        wordnet = getattr(method, "uses_wordnet", False) or options.get("enrichment") == "wordnet"
        if wordnet and rated.benchmark and rated.benchmark.from_wordnet:
            log.warning(
                "%s is made of WordNet's glosses and this method uses WordNet, so its figure "
                "may be flattered.",
                rated.title,
            )
        scores = method.score_pairs(rated.pairs, **options)
    elif callable(method):
        scores = [_number(method(a, b, **options), a, b) for a, b in rated.pairs]
    else:
        raise InputError(f"Give an ESA or a function of two texts, not {method!r:.60}.")
    return Evaluation(rated, np.asarray(scores, float))


def compare(
    method: "Method",
    baseline: "Method",
    dataset: RatedPairs,
    gold: PathName | None = None,
    **baseline_options: Any,
) -> Comparison:
    """Compare a method with a baseline, usually an `ESA`, by paired bootstrap."""
    rated = _as_dataset(dataset, gold)
    ours, theirs = evaluate(method, rated), evaluate(baseline, rated, **baseline_options)
    return Comparison(ours, theirs, ours.gain_over(theirs), ours.gain_over(theirs, "pearson"))


def coverage(esa: "ESA", dataset: Dataset, definitions: bool = False) -> dict[str, int]:
    """How many distinct texts have no concept and, if asked, how many have a definition."""
    texts = dataset.texts
    unknown = {text for text, known in zip(texts, esa.is_known(texts), strict=True) if not known}
    counts = {
        "texts": len(texts),
        "unknown_texts": len(unknown),
        "pairs_with_unknown_text": sum(a in unknown or b in unknown for a, b in dataset.pairs),
    }
    if definitions:
        counts["definitions"] = sum(bool(esa.definition(text)) for text in texts)
    return counts


def _as_dataset(dataset: RatedPairs, gold: PathName | None) -> Dataset:
    if isinstance(dataset, Dataset):
        return dataset
    if isinstance(dataset, str) or not isinstance(dataset, Iterable):
        return load_dataset(dataset, gold)
    return Dataset.of("the given pairs", dataset)


def _number(score: Any, a: str, b: str) -> float:
    try:
        if math.isfinite(score):
            return float(score)
    except TypeError:
        pass
    raise InputError(
        f"The method gave {score!r:.40} for {a!r:.40} and {b!r:.40}. Return a finite number for "
        "every pair, such as 0 for an unknown word."
    )
