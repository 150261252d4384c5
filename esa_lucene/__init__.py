"""Explicit Semantic Analysis on Lucene: how related two texts are, and why."""

from typing import TYPE_CHECKING

from esa_lucene.base.lazy import lazy_exports
from esa_lucene.base.version import __version__ as __version__

if TYPE_CHECKING:
    from esa_lucene.base.errors import ESAError as ESAError
    from esa_lucene.base.errors import InputError as InputError
    from esa_lucene.base.errors import JavaError as JavaError
    from esa_lucene.base.errors import StoreError as StoreError
    from esa_lucene.building.build import build_index as build_index
    from esa_lucene.collection.collecting import collect as collect
    from esa_lucene.collection.model import Collection as Collection
    from esa_lucene.index.analysis import language_code as language_code
    from esa_lucene.index.analysis import tokenize as tokenize
    from esa_lucene.index.manifest import Index as Index
    from esa_lucene.index.phrases import PhraseIndex as PhraseIndex
    from esa_lucene.lucene.bridge import start_java as start_java
    from esa_lucene.model import ESA as ESA
    from esa_lucene.scoring.batches import ScoredBatch as ScoredBatch
    from esa_lucene.scoring.batches import pair_batches as pair_batches
    from esa_lucene.scoring.explanation import Concept as Concept
    from esa_lucene.scoring.explanation import Explanation as Explanation
    from esa_lucene.text.english import stop_list as stop_list

__all__, __getattr__ = lazy_exports(
    __name__,
    {
        "base.errors": ["ESAError", "InputError", "JavaError", "StoreError"],
        "collection.collecting": ["collect"],
        "collection.model": ["Collection"],
        "index.analysis": ["language_code", "tokenize"],
        "index.phrases": ["PhraseIndex"],
        "building.build": ["build_index"],
        "index.manifest": ["Index"],
        "lucene.bridge": ["start_java"],
        "text.english": ["stop_list"],
        "scoring.batches": ["ScoredBatch", "pair_batches"],
        "scoring.explanation": ["Concept", "Explanation"],
        "model": ["ESA"],
    },
)
