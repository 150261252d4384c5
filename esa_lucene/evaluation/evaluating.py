"""One method on one task, and two methods side by side."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.estimates import Difference, Estimate
from esa_lucene.base.progress import log
from esa_lucene.base.settings import check_names
from esa_lucene.base.version import versions
from esa_lucene.evaluation.baselines import BASELINES
from esa_lucene.evaluation.loading import SetOptions, load_tasks
from esa_lucene.evaluation.methods import Encoder, Function, IndexMethod, Method
from esa_lucene.evaluation.statistics import RESAMPLES, SEED, Draws, Measure
from esa_lucene.evaluation.tasks import Dataset, Task, check_measure
from esa_lucene.files.streams import PathName
from esa_lucene.model import ESA


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A method's answers on a task: for rated pairs, the score of each.

    Where a `measure` is not given, it is Spearman for pairs, and else the task's usual one.
    """

    dataset: Any
    scores: Any
    provenance: dict[str, Any] = field(default_factory=dict)
    _draws: dict[str, Draws] = field(default_factory=dict, init=False)

    @property
    def spearman(self) -> float | None:
        """None when the scores or the ratings are all equal."""
        return self.value("spearman")

    @property
    def pearson(self) -> float | None:
        return self.value("pearson")

    def value(self, measure: Measure | None = None) -> float | None:
        return self.dataset.draws(self.scores, self._chosen(measure), resamples=0).estimate().value

    def draws(self, measure: Measure | None = None) -> Draws:
        if (measure := self._chosen(measure)) not in self._draws:
            self._draws[measure] = self.dataset.draws(self.scores, measure, RESAMPLES)
        return self._draws[measure]

    def interval(self, measure: Measure | None = None) -> Estimate:
        return self.draws(measure).estimate()

    def gain_over(self, baseline: "Evaluation", measure: Measure | None = None) -> Difference:
        """The paired bootstrap of this figure minus the baseline's."""
        ours, theirs = self.dataset, baseline.dataset
        if ours is not theirs and ours.fingerprint() != theirs.fingerprint():
            raise InputError("Only evaluations of the same pairs, documents or queries compare.")
        return (self.draws(measure) - baseline.draws(measure)).difference()

    def to_dict(self) -> dict[str, Any]:
        task, figures = self.dataset, dict[str, Any]()
        for measure in task.measures():
            estimate = self.interval(measure)
            figures |= {
                measure: estimate.value,
                f"{measure}_interval": [estimate.low, estimate.high],
            }
        if task.kind == "pairs":
            figures["zero_scores"] = int(np.count_nonzero(self.scores == 0))
        counts = {"dataset": task.name, task.unit: len(task), "left_out": task.left_out}
        return counts | figures | {"resamples": RESAMPLES, "seed": SEED}

    def __repr__(self) -> str:
        task = self.dataset
        figures = ", ".join(f"{measure} {self.interval(measure)}" for measure in task.measures())
        return f"<{task.title}, {len(task):,} {task.unit}: {figures}>"

    def _chosen(self, measure: Measure | None) -> Measure:
        check_measure(measure, [self.dataset])
        return self.dataset.measure(measure or "spearman")


@dataclass(frozen=True)
class Comparison:
    """Two methods on one task. `gain`, `spearman` and `pearson` are the method's gains."""

    method: Evaluation
    baseline: Evaluation

    @property
    def gain(self) -> Difference:
        return self.method.gain_over(self.baseline)

    @property
    def spearman(self) -> Difference:
        return self.method.gain_over(self.baseline, "spearman")

    @property
    def pearson(self) -> Difference:
        return self.method.gain_over(self.baseline, "pearson")

    @property
    def verdict(self) -> str:
        """On "the method does better than the baseline"."""
        return self.gain.verdict


def as_method(given: Any, **options: Any) -> Method:
    """Make a method to evaluate from an `ESA`, a baseline's name, a function or an encoder.

    `options` go to the `ESA`'s methods, or to each call of the function or of `encode`.
    """
    if isinstance(given, Method):
        return given
    if isinstance(given, str):
        check_names("built-in method", [given], BASELINES)
        return BASELINES[given](**options)
    if isinstance(given, ESA):
        return IndexMethod(given, **options)
    if hasattr(given, "score_pairs"):
        return Function(given.score_pairs, options, getattr(given, "provenance", None))
    if hasattr(given, "encode"):
        return Encoder(given.encode, type(given).__name__, **options)
    if callable(given):
        return Function(given, options)
    raise InputError(
        "A method is an ESA, 'tfidf', 'bm25', a function of two texts or of a list of pairs, or "
        f"anything with `encode`; not {given!r:.60}."
    )


def evaluate(
    method: Any, dataset: Any, gold: PathName | None = None, task: str | None = None, **options: Any
) -> Evaluation:
    """Run a method on a benchmark, a file, a data frame, rows of rated pairs or a task.

    Labelled documents give "topics" unless `task` says "neighbours". `options`, such as
    `enrichment="wikidef"`, go to the method.
    """
    chosen, run = load_tasks(dataset, SetOptions(gold, task))[0], as_method(method, **options)
    if run.uses_wordnet and chosen.benchmark and chosen.benchmark.from_wordnet:
        log.warning(
            "%s is made of WordNet's glosses and this method uses WordNet, so its figure "
            "may be flattered.",
            chosen.title,
        )
    return Evaluation(chosen, chosen.run(run), run.provenance() | {"versions": versions()})


def compare(
    method: Any,
    baseline: Any,
    dataset: Any = None,
    gold: PathName | None = None,
    task: str | None = None,
    **baseline_options: Any,
) -> Comparison:
    """Compare a method with a baseline by paired bootstrap. Either may be a finished evaluation."""
    finished = [side.dataset for side in (method, baseline) if isinstance(side, Evaluation)]
    if dataset is None and not finished:
        raise InputError("Give the set to compare on, or a finished evaluation.")
    chosen: Task = load_tasks(finished[0] if finished else dataset, SetOptions(gold, task))[0]
    ours, theirs = (
        side if isinstance(side, Evaluation) else evaluate(side, chosen, **options)
        for side, options in ((method, {}), (baseline, baseline_options))
    )
    return Comparison(ours, theirs)


def coverage(esa: ESA, dataset: Dataset, definitions: bool = False) -> dict[str, int]:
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
