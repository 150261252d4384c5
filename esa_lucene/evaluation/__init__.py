"""Benchmarks, and how well a method's scores agree with their ratings."""

from esa_lucene.evaluation.datasets import (
    BENCHMARKS,
    REPORT_SETS,
    TUNE_SETS,
    Dataset,
    MissingDataset,
    load_dataset,
    load_tune_set,
)
from esa_lucene.evaluation.methods import Comparison, Evaluation, compare, coverage, evaluate
from esa_lucene.evaluation.statistics import Difference, Estimate

__all__ = [
    "BENCHMARKS",
    "REPORT_SETS",
    "TUNE_SETS",
    "Comparison",
    "Dataset",
    "Difference",
    "Estimate",
    "Evaluation",
    "MissingDataset",
    "compare",
    "coverage",
    "evaluate",
    "load_dataset",
    "load_tune_set",
]
