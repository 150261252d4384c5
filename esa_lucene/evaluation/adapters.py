"""Makes a `Method` of whatever a user gives: an index, a name, a function or a model."""

from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.evaluation.baselines import baseline
from esa_lucene.evaluation.methods import Encoder, Function, IndexMethod, Method
from esa_lucene.model import ESA


def as_method(given: Any, **options: Any) -> Method:
    """Make a method to evaluate from an `ESA`, a baseline's name, a function or an encoder.

    `options` go to the `ESA`'s methods, or to each call of the function or of `encode`.
    """
    if isinstance(given, Method):
        return given
    if isinstance(given, str):
        return baseline(given, **options)
    if isinstance(given, ESA):
        return IndexMethod(given, **options)
    if hasattr(given, "score_pairs"):
        return Function(given.score_pairs, **options)
    if hasattr(given, "encode"):
        return Encoder(given.encode, type(given).__name__, **options)
    if callable(given):
        return Function(given, **options)
    raise InputError(
        "A method is an ESA, 'tfidf', 'bm25', a function of two texts or of a list of pairs, or "
        f"anything with `encode`; not {given!r:.60}."
    )
