"""Explicit Semantic Analysis on Lucene: how related two texts are, and why."""

from typing import TYPE_CHECKING

from esa_lucene.lazy import lazy_exports

if TYPE_CHECKING:
    from esa_lucene.errors import ESAError as ESAError
    from esa_lucene.errors import InputError as InputError
    from esa_lucene.errors import JavaError as JavaError
    from esa_lucene.errors import StoreError as StoreError
    from esa_lucene.explanation import Explanation as Explanation
    from esa_lucene.index import Index as Index
    from esa_lucene.indexing import build_index as build_index
    from esa_lucene.jvm import start_java as start_java
    from esa_lucene.model import ESA as ESA
    from esa_lucene.model import Concept as Concept

__all__, __getattr__ = lazy_exports(
    __name__,
    errors=["ESAError", "InputError", "JavaError", "StoreError"],
    explanation=["Explanation"],
    index=["Index"],
    indexing=["build_index"],
    jvm=["start_java"],
    model=["ESA", "Concept"],
)
