"""Explicit Semantic Analysis on Lucene: how related two texts are, and why."""

import importlib
from typing import TYPE_CHECKING, Any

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

# Imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "ESA": "model",
    "Concept": "model",
    "ESAError": "errors",
    "Explanation": "explanation",
    "Index": "index",
    "InputError": "errors",
    "JavaError": "errors",
    "StoreError": "errors",
    "build_index": "indexing",
    "start_java": "jvm",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
