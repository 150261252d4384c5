"""The measures of ir_measures: their names, and their values for each query."""

import ast
import importlib.util
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError

_HIGHEST_GDEVAL_GRADE = 4
_USUAL = "nDCG@10, AP or R@100"


def ranking_measure(name: Any) -> Any:
    """The measure written as `Name(option=value)@cutoff`, if it can be computed here."""
    measure = _parsed(name)
    providers = _providers(measure)
    if any(provider.is_available() for provider in providers):
        return measure
    if providers:
        raise InputError(
            f"ir_measures needs {providers[0].NAME} to compute {name}, and that is not installed. "
            f"To get it: {providers[0].install_instructions()}"
        )
    for option, value in (("rel", 1), ("cutoff", 10)):
        missing = option in measure.SUPPORTED_PARAMS and option not in measure.params
        if missing and _providers(fuller := measure(**{option: value})):
            raise InputError(f"ir_measures cannot compute {name} with no {option}. Write {fuller}.")
    raise InputError(f"ir_measures cannot compute {name}. Choose another, such as {_USUAL}.")


def query_values(
    measure: Any, judgments: Sequence[Mapping[str, int]], rankings: Sequence[Sequence[str]]
) -> np.ndarray:
    """For each query, from its grades and its ranking: a value, whose mean is the measure."""
    import ir_measures

    # With `judged_only`, the cutoff counts only judged documents.
    depth = None if measure.params.get("judged_only") else measure.params.get("cutoff")
    # Some of the programs behind ir_measures take only numbers as ids.
    numbers: dict[str, str] = defaultdict(lambda: str(len(numbers)))
    qrels = {
        str(query): {numbers[id]: grade for id, grade in grades.items()}
        for query, grades in enumerate(judgments, 1)
    }
    run = {
        str(query): {numbers[id]: -float(rank) for rank, id in enumerate(ranking[:depth])}
        for query, ranking in enumerate(rankings, 1)
        if ranking
    }
    highest = max(grade for grades in judgments for grade in grades.values())
    if highest > _HIGHEST_GDEVAL_GRADE and _providers(measure)[0] is ir_measures.gdeval:
        raise InputError(
            f"{measure} takes grades up to {_HIGHEST_GDEVAL_GRADE}, and these judgments have "
            f"{highest}. Choose another measure, such as {_USUAL}."
        )
    cannot = f"ir_measures cannot compute {measure} for these judgments and rankings"
    try:
        found = {each.query_id: each.value for each in ir_measures.iter_calc([measure], qrels, run)}
    except Exception as error:  # Each of its providers has errors of its own.
        raise InputError(f"{cannot} ({error}). Choose another, such as {_USUAL}.") from error
    if qrels.keys() - found.keys():
        raise InputError(f"{cannot}: a query has no value. Choose another, such as {_USUAL}.")
    values = np.array([found[query] for query in qrels], float)
    # Some measures, such as NumRet, add the queries' values up.
    return values * len(values) if isinstance(measure.aggregator(), ir_measures.SumAgg) else values


def _parsed(name: Any) -> Any:
    """The parser of ir_measures fails on Python 3.14."""
    if not importlib.util.find_spec("ir_measures"):
        raise InputError(
            f"The measure {name} needs ir-measures. Install it with `pip install ir-measures`, "
            "which on ARM Linux needs a C++ compiler."
        )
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
        if measure.params.get("cutoff", 1) < 1:
            raise ValueError
        return measure
    except (SyntaxError, KeyError, ValueError, TypeError, AssertionError):
        raise InputError(
            f"There is no measure {name!r}. Choose spearman, pearson, auc, accuracy or f1, or for "
            f"search one of ir_measures with the options that it requires, such as {_USUAL}."
        ) from None


def _providers(measure: Any) -> list[Any]:
    from ir_measures import DefaultPipeline

    return [provider for provider in DefaultPipeline.providers if provider.supports(measure)]
