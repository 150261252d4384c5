"""Searches a recipe's scoring on any tasks, and says by cross-validation what that is worth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import progress_bar
from esa_lucene.base.settings import Choices, check_names, climb
from esa_lucene.evaluation.methods import IndexMethod
from esa_lucene.evaluation.statistics import Measure
from esa_lucene.evaluation.tasks import Dataset, Task, check_measure
from esa_lucene.model import ESA
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.recipes.tuned_settings import AlignmentSettings, TunedScoring
from esa_lucene.text.tokens import distinct_words
from esa_lucene.tuned.fitting import RatedSet, adapted
from esa_lucene.tuned.space import aligner_of

# A smaller gain is more likely the set's noise than the setting's merit.
LEAST_GAIN = 0.0005
_FEWEST_A_FOLD = 3
_ALIGNMENT, _FEWEST_SENTENCES, _SENTENCE_WORDS = "alignment", 50, range(3, 40)


@dataclass(frozen=True)
class Fit:
    dataset: str
    task: str
    measure: Measure
    before: float
    cross_validated: float
    """Like `before` and `after` a mean over the folds, each under settings chosen without it."""
    after: float
    """On the units that chose the settings, so too hopeful."""


@dataclass(frozen=True)
class Tuning:
    recipe: Recipe
    changes: Choices
    fits: list[Fit]
    trials: int


def tune(
    esa: ESA,
    tasks: Sequence[Task],
    folds: int = 3,
    measure: Measure | None = None,
    hold: Sequence[str] = (),
) -> Tuning:
    """Climb from `esa`'s scoring to the best mean figure over the tasks.

    A task that `measure` does not suit has its usual one. The settings in `hold` stay as they are.
    Under `tuned`, rated sentences also adapt the alignment's weights.
    """
    grid = esa.scoring.grid | (TunedScoring.encoder_grid if esa.encoder else {})
    fitted = [_ALIGNMENT] * (esa.index.recipe.kind == "tuned")
    check_names("setting to hold called", hold, [*grid, *fitted])
    grid = {name: values for name, values in grid.items() if name not in hold}
    start = {name: getattr(esa.scoring, name) for name in grid}
    check_measure(measure, tasks)
    trials = _Trials(esa, tasks, folds, measure)

    def choose(side: int) -> Choices:
        best = climb(start, grid, lambda tried: trials.figures(tried)[side].mean(), LEAST_GAIN)
        if fitted and _ALIGNMENT not in hold and (weights := trials.adapted_alignment(side)):
            return best | {_ALIGNMENT: weights}
        return best

    chosen = []
    with progress_bar("Tuning", folds + 1, " searches") as bar:
        for side in (-1, *range(0, 2 * folds, 2)):
            chosen.append(choose(side))
            bar.update()
    best = chosen.pop(0)
    columns = (
        np.mean(
            [trials.figures(tried)[2 * fold + 1] for fold, tried in enumerate(each)], 0
        ).tolist()
        for each in ([start] * folds, chosen, [best] * folds)
    )
    described = ([task.title for task in tasks], [task.kind for task in tasks], trials.measures)
    recipe = esa.index.recipe
    indexing = recipe.indexing.changed({"default_k": esa.k})
    tuned = replace(recipe, indexing=indexing, scoring=esa.scoring.changed(best))
    changes = {name: value for name, value in best.items() if value != start.get(name)}
    changes |= {_ALIGNMENT: "fitted"} if _ALIGNMENT in changes else {}
    return Tuning(tuned, changes, list(map(Fit, *described, *columns)), len(trials.tried))


class _Trials:
    """Runs every task once for each setting, whichever folds ask."""

    def __init__(
        self, esa: ESA, tasks: Sequence[Task], folds: int, measure: Measure | None
    ) -> None:
        self._esa, self._tasks = esa, tasks
        self._sides = [[*_sides(task, folds), ...] for task in tasks]
        self.measures = [task.measure(measure) for task in tasks]
        self.tried: dict[Any, np.ndarray] = {}

    def adapted_alignment(self, side: int) -> AlignmentSettings | None:
        """Fitted to the rated sentences on one side, if there are enough."""
        sets = []
        for task, sides in zip(self._tasks, self._sides, strict=True):
            if isinstance(task, Dataset):
                kept = np.arange(len(task.pairs))[sides[side]].tolist()
                kept = [at for at in kept if all(map(_is_sentence, task.pairs[at]))]
                if len(kept) >= _FEWEST_SENTENCES:
                    sets.append(
                        RatedSet([task.pairs[at] for at in kept], task.ratings[kept].tolist())
                    )
        return adapted(aligner_of(self._esa.space), sets) if sets else None

    def figures(self, settings: Choices) -> np.ndarray:
        """Sides by tasks; 0 where undefined. Each fold has a side that chooses and then one that
        tests, and the last side is the whole."""
        key = repr(settings)
        if key not in self.tried:
            method = IndexMethod(self._esa.variant(**settings))
            answers = [task.run(method) for task in self._tasks]
            by_task = [
                [task.draws(given, measure, resamples=0, kept=kept).value for kept in sides]
                for task, given, measure, sides in zip(
                    self._tasks, answers, self.measures, self._sides, strict=True
                )
            ]
            self.tried[key] = np.nan_to_num(by_task).T
        return self.tried[key]


def _is_sentence(text: str) -> bool:
    return distinct_words([text], _SENTENCE_WORDS.stop).item() in _SENTENCE_WORDS


def _sides(task: Task, folds: int) -> list[Any]:
    sides = [side for fold in task.folds(max(folds, 1)) for side in fold]
    if folds < 2 or min(side.sum() for side in sides) < _FEWEST_A_FOLD:
        raise InputError(
            f"Tuning needs 2 folds or more, each with {_FEWEST_A_FOLD} {task.unit} that share no "
            f"text with the others; {task.title} has too few for {folds}. Give it more."
        )
    return sides
