"""The matchers of an index. Each is a module whose `open_matcher` gives one, or else None."""

import importlib

from esa_lucene.alignment.matcher import Matcher
from esa_lucene.tuned.layers import Layers

MODULES = tuple(f"{__name__}.{name}" for name in ("wordnet", "usage", "encoder"))


def open_matchers(layers: Layers) -> list[Matcher]:
    """Those for which the index has what they need."""
    opened = (importlib.import_module(module).open_matcher(layers) for module in MODULES)
    return list(filter(None, opened))
