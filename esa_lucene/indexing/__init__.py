"""From a corpus to a finished index."""

from esa_lucene.indexing.build import build_index

__all__ = ["build_index"]
