"""Searches a recipe's scoring on rated pairs, and says by cross-validation what that is worth."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from esa_lucene.errors import InputError
from esa_lucene.evaluation import Dataset
from esa_lucene.evaluation.statistics import SEED, Measure, bootstrap
from esa_lucene.model import ESA
from esa_lucene.progress import progress_bar
from esa_lucene.recipe import Recipe, TunedScoring

Settings = dict[str, Any]
# A smaller gain is more likely the pairs' noise than the setting's merit.
LEAST_GAIN = 0.0005
FEWEST_PAIRS_A_FOLD = 5
_QUERY_GRID: dict[str, list[Any]] = {
    "concepts": [100, 300, 1000, 3000, 10_000, 0],
    "tf": ["sqrt", "log"],
    "coord": [True, False],
    "norm": ["length", "sqrt", "none"],
    "idf_power": [0, 0.5, 1, 1.5, 2, 3],
    "query_tf": ["linear", "sqrt", "log"],
    "text_vector": ["query", "sum"],
}
# The cuts stop early: longer vectors and contexts gain little, and cost much time.
_TUNED_GRID: dict[str, list[Any]] = {
    "synset_share": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1],
    "article_expansion": [0, 0.25, 0.5, 0.75, 1, 1.5, 2],
    "synset_expansion": [0, 0.5, 1, 1.5, 2, 3],
    "concepts": [300, 600, 1000, 1500],
    "synset_concepts": [300, 600, 1000, 1500],
    "term_concepts": [150, 300, 450, 600],
    "synset_term_concepts": [150, 300, 450, 600],
    "soft_cut": [0, 0.5, 0.75, 0.95],
    "length_power": [0.2, 0.3, 0.4, 0.5, 0.6],
    "synset_length_power": [0.1, 0.3, 0.5, 0.7],
    "tf": ["sqrt", "log"],
    "query_idf_power": [0, 0.25, 0.5, 0.75, 1, 1.5],
    "query_tf_power": [0.4, 0.7, 1],
    "common_word_weight": [0.1, 0.3, 0.6, 1],
    "definition_weight": [0, 0.1, 0.3, 0.6, 1, 2],
    "word_terms": [15, 20, 30],
    "expansion_power": [0.3, 0.45, 0.6, 0.8, 1],
    "expansion_idf_power": [0, 0.5, 1, 1.5],
    "lemma_weight": [0.3, 1, 2, 4],
    "example_weight": [0, 0.3, 0.6, 1],
    "neighbour_lemma_weight": [0, 0.5, 1, 2, 4],
    "neighbour_gloss_weight": [0, 0.1, 0.3, 0.6, 1],
    "neighbour_decay": [0.3, 0.5, 0.7, 1],
    "sense_count_power": [0, 0.4, 0.7, 1],
    "sense_rank_power": [0, 0.3, 0.7, 1.2],
    "inflection_weight": [0.1, 0.25, 0.5, 1],
}


@dataclass(frozen=True)
class Fit:
    dataset: str
    measure: Measure
    before: float
    cross_validated: float
    """Like `before` and `after` a mean over the folds, each under settings chosen without it."""
    after: float
    """On the pairs that chose the settings, so too hopeful."""


@dataclass(frozen=True)
class Tuning:
    recipe: Recipe
    changes: Settings
    fits: list[Fit]
    trials: int


def tune(
    esa: ESA,
    datasets: Sequence[Dataset],
    folds: int = 3,
    measure: Measure | None = None,
    hold: Sequence[str] = (),
) -> Tuning:
    """Climb from `esa`'s scoring to the best mean correlation over the data sets.

    `measure` defaults to Pearson for the OnWN sets, as is usual for them, and else to Spearman.
    The settings named in `hold` stay as they are.
    """
    for dataset in datasets:
        if folds < 2 or len(dataset.pairs) < folds * FEWEST_PAIRS_A_FOLD:
            raise InputError(
                f"Tuning needs 2 folds or more, of {FEWEST_PAIRS_A_FOLD} pairs each; "
                f"{dataset.title} has {len(dataset.pairs)} pairs for {folds}. Rate more pairs."
            )
    grid = _TUNED_GRID if isinstance(esa.scoring, TunedScoring) else _QUERY_GRID
    if unknown := set(hold) - set(grid):
        raise InputError(f"The search has no setting {min(unknown)!r}. It has: {', '.join(grid)}.")
    grid = {name: values for name, values in grid.items() if name not in hold}
    start = {name: getattr(esa.scoring, name) for name in grid}
    trials = _Trials(esa, datasets, folds, measure)

    def choose(held_out: int) -> Settings:
        return climb(start, grid, lambda own: float(trials.fit(own, held_out, False).mean()))

    with trials.bar:
        best, chosen = choose(-1), [choose(fold) for fold in range(folds)]
    columns = (
        np.mean([trials.fit(own, fold, True) for fold, own in enumerate(each)], axis=0).tolist()
        for each in ([start] * folds, chosen, [best] * folds)
    )
    fits = list(map(Fit, (dataset.title for dataset in datasets), trials.measures, *columns))
    recipe = esa.index.recipe
    indexing = recipe.indexing.changed({"default_k": esa.k})
    tuned = replace(recipe, indexing=indexing, scoring=esa.scoring.changed(best))
    changes = {name: value for name, value in best.items() if value != start[name]}
    return Tuning(tuned, changes, fits, len(trials.scores))


def climb(
    start: Settings, grid: dict[str, list[Any]], merit: Callable[[Settings], float]
) -> Settings:
    """Move one setting at a time to a neighbouring value, for as long as that helps."""
    best, before = start, None
    while best != before:
        before = best
        for name, values in grid.items():
            while True:
                at = values.index(best[name]) if best[name] in values else None
                near = values if at is None else values[max(at - 1, 0) : at + 2]
                rival = max(({**best, name: value} for value in near), key=merit)
                if merit(rival) < merit(best) + LEAST_GAIN:
                    break
                best = rival
    return best


class _Trials:
    """Scores all pairs once for each setting, whichever folds ask."""

    def __init__(
        self, esa: ESA, datasets: Sequence[Dataset], folds: int, measure: Measure | None
    ) -> None:
        self._esa, self._datasets = esa, datasets
        self._folds = [_assign_folds(dataset, folds) for dataset in datasets]
        self.measures: list[Measure] = [
            measure or ("pearson" if own.benchmark and own.benchmark.from_wordnet else "spearman")
            for own in datasets
        ]
        self.scores: dict[Any, list[np.ndarray]] = {}
        self.bar = progress_bar("Tuning", unit=" trials")

    def fit(self, settings: Settings, fold: int, inside: bool) -> np.ndarray:
        """Each set's correlation inside a fold, or outside it; 0 where there is none."""
        key = tuple(asdict(self._esa.scoring.changed(settings)).values())
        if key not in self.scores:
            variant = self._esa.variant(**settings)
            self.scores[key] = [variant.score_pairs(own.pairs) for own in self._datasets]
            self.bar.update()
        values = []
        for scores, dataset, folds, measure in zip(
            self.scores[key], self._datasets, self._folds, self.measures, strict=True
        ):
            kept = (folds == fold) == inside
            values.append(
                bootstrap(scores[kept], dataset.ratings[kept], measure, resamples=0).value
            )
        return np.nan_to_num(values)


def _assign_folds(dataset: Dataset, folds: int) -> np.ndarray:
    """A pair that is rated twice, in either order, falls in one fold."""
    numbers: dict[frozenset[str], int] = {}
    places = [
        numbers.setdefault(frozenset(map(str.casefold, p)), len(numbers)) for p in dataset.pairs
    ]
    return np.random.default_rng(SEED).permutation(len(numbers))[places] % folds
