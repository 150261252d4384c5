"""Any method on any task, with intervals and paired comparisons."""

from esa_lucene.base.estimates import Difference, Estimate
from esa_lucene.evaluation.benchmarks import BENCHMARKS, MissingDataset
from esa_lucene.evaluation.evaluating import (
    Comparison,
    Evaluation,
    as_method,
    compare,
    coverage,
    evaluate,
)
from esa_lucene.evaluation.loading import load_dataset, load_tune_set
from esa_lucene.evaluation.methods import CollectionSearch, Encoder
from esa_lucene.evaluation.results import Results, evaluate_all
from esa_lucene.evaluation.score_files import Scores
from esa_lucene.evaluation.tasks import Dataset, Neighbours, Search, Topics

__all__ = [
    "BENCHMARKS",
    "CollectionSearch",
    "Comparison",
    "Dataset",
    "Difference",
    "Encoder",
    "Estimate",
    "Evaluation",
    "MissingDataset",
    "Neighbours",
    "Results",
    "Scores",
    "Search",
    "Topics",
    "as_method",
    "compare",
    "coverage",
    "evaluate",
    "evaluate_all",
    "load_dataset",
    "load_tune_set",
]
