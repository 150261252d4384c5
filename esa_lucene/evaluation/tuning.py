"""Searches a recipe's scoring on rated pairs, and says by cross-validation what that is worth."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from esa_lucene.base.climb import climb
from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import progress_bar
from esa_lucene.evaluation.datasets import Dataset
from esa_lucene.evaluation.statistics import SEED, Measure, bootstrap
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.scoring.model import ESA

Settings = dict[str, Any]
# A smaller gain is more likely the pairs' noise than the setting's merit.
LEAST_GAIN = 0.0005
FEWEST_PAIRS_A_FOLD = 5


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
    grid = esa.index.recipe.kind.grid
    if unknown := set(hold) - set(grid):
        raise InputError(f"The search has no setting {min(unknown)!r}. It has: {', '.join(grid)}.")
    grid = {name: values for name, values in grid.items() if name not in hold}
    start = {name: getattr(esa.scoring, name) for name in grid}
    trials = _Trials(esa, datasets, folds, measure)

    def choose(held_out: int) -> Settings:
        return climb(
            start, grid, lambda tried: trials.fit(tried, held_out, False).mean(), LEAST_GAIN
        )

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
