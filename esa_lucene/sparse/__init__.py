"""Sparse rows of positive weights, and the compiled loops over them. It knows nothing of ESA."""

from esa_lucene.sparse.selection import largest
