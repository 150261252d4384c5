"""`esa search` as a method: each task's documents become a collection."""

import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from esa_lucene.collection.collecting import collect
from esa_lucene.collection.model import Collection
from esa_lucene.collection.searching import Hit
from esa_lucene.evaluation.methods import IndexMethod, Method, NotApplicable, Pairs, Texts
from esa_lucene.model import ESA

_DEEPEST = 1000


class CollectionSearch(Method):
    """For search, and as `--like` for the nearest documents. `ranking` changes `Ranking`."""

    def __init__(self, esa: ESA, **ranking: Any) -> None:
        self._esa, self._ranking = esa, ranking

    def score_pairs(self, pairs: Pairs) -> np.ndarray:
        raise NotApplicable("Search ranks documents, and has no score for a pair.")

    def score_labels(self, texts: Texts, names: Texts) -> np.ndarray:
        raise NotApplicable("Search ranks documents, and chooses no labels.")

    def score_all(self, queries: Texts, documents: Texts) -> Iterator[np.ndarray]:
        with tempfile.TemporaryDirectory() as folder:
            records = ({"id": str(at), "text": text} for at, text in enumerate(documents))
            collect(records, folder, self._esa)
            with Collection.open(folder, self._esa) as collection:
                for hits in self._hits(collection, queries, queries is documents):
                    row = np.zeros((1, len(documents)))
                    row[0, [int(hit.id) for hit in hits]] = [hit.score for hit in hits]
                    yield row

    def provenance(self) -> dict[str, Any]:
        return IndexMethod(self._esa).provenance() | {"kind": "search", "options": self._ranking}

    def _hits(self, collection: Collection, queries: Texts, own: bool) -> Iterator[list[Hit]]:
        options: dict[str, Any] = {"reasons": False} | self._ranking
        if not own:
            return collection.search_all(queries, _DEEPEST, **options)
        ids = map(str, range(len(queries)))
        return (collection.like(id, 100, **options) if id in collection else [] for id in ids)
