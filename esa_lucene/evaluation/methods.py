"""Anything that compares texts, behind the two questions that the tasks ask of it."""

import inspect
import math
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_matrix, issparse

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import numbered
from esa_lucene.classification.classifying import label_scores
from esa_lucene.collection.collecting import collect
from esa_lucene.collection.model import Collection
from esa_lucene.collection.reasons import Hit
from esa_lucene.encoders.encoder import unit
from esa_lucene.model import ESA
from esa_lucene.scoring.enrichment import choose_enrichment
from esa_lucene.sparse.matrices import products, unit_rows

Pairs = Sequence[tuple[str, str]]
Texts = Sequence[str]
_DEEPEST = 1000


class NotApplicable(InputError):
    """A method that has nothing to say on a task. In a table, its cell stays empty."""


class Method(ABC):
    uses_wordnet = False

    @abstractmethod
    def score_pairs(self, pairs: Pairs) -> np.ndarray: ...

    def score_rated_pairs(self, pairs: Pairs, ratings: np.ndarray) -> np.ndarray:
        """As `score_pairs`. The ratings serve only to tell them from the scores in a file."""
        return self.score_pairs(pairs)

    def score_all(self, queries: Texts, documents: Texts) -> Iterator[np.ndarray]:
        """Blocks of rows: each query's score with every document."""
        for query in queries:
            yield self.score_pairs([(query, document) for document in documents])[None]

    def score_labels(self, texts: Texts, names: Texts) -> np.ndarray:
        """Texts by labels."""
        return np.vstack(list(self.score_all(texts, names)))

    def rankings(self) -> dict[str, dict[str, float]] | None:
        """Documents' scores by query and document id, where those are all that the method has."""
        return None

    @abstractmethod
    def provenance(self) -> dict[str, Any]: ...


class Encoder(Method):
    """The cosine of the vectors that `encode` gives a list of texts, dense or sparse."""

    def __init__(self, encode: Callable[..., Any], name: str = "", **options: Any) -> None:
        self._encode, self._name, self._options = encode, name or _name_of(encode), options
        self._last: tuple[Texts, Any] = (), None

    def score_pairs(self, pairs: Pairs) -> np.ndarray:
        texts, a, b = numbered_pairs(pairs)
        vectors = self.unit_vectors(texts)
        products = vectors[a].multiply(vectors[b]) if issparse(vectors) else vectors[a] * vectors[b]
        return np.asarray(products.sum(axis=1), float).ravel()

    def score_all(self, queries: Texts, documents: Texts) -> Iterator[np.ndarray]:
        # The longer list is encoded once, as the next task may share it.
        longer = max(documents, queries, key=len)
        if self._last[0] is not longer:
            self._last = longer, self.unit_vectors(longer)
        left = self._last[1] if queries is longer else self.unit_vectors(queries)
        right = self._last[1] if documents is longer else self.unit_vectors(documents)
        return products(left, right)

    def unit_vectors(self, texts: Texts) -> Any:
        vectors = self._encode(list(texts), **self._options)
        vectors = csr_matrix(vectors, copy=True) if issparse(vectors) else np.array(vectors, float)
        values = vectors.data if issparse(vectors) else vectors
        if vectors.ndim != 2 or vectors.shape[0] != len(texts) or not np.isfinite(values).all():
            raise InputError(f"{self._name} must give a row of finite numbers for each text.")
        if issparse(vectors):
            return unit_rows(vectors if vectors.dtype.kind == "f" else vectors.astype(float))
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
        return vectors

    def provenance(self) -> dict[str, Any]:
        return {"kind": "encoder", "name": self._name, "options": _shown(self._options)}


class IndexMethod(Encoder):
    """An `ESA` with its enrichment."""

    def __init__(self, esa: ESA, enrichment: str | None = None, context: str | None = None) -> None:
        super().__init__(esa.transform, enrichment=enrichment, context=context)
        self.esa = esa
        self._enrichment = choose_enrichment(enrichment, context, esa.index.language)
        self.uses_wordnet = esa.index.recipe.kind == "tuned" or self._enrichment.uses_wordnet

    def score_pairs(self, pairs: Pairs) -> np.ndarray:
        return self.esa.score_pairs(pairs, **self._options)

    def score_all(self, queries: Texts, documents: Texts) -> Iterator[np.ndarray]:
        """By vectors alone, blended with any encoder's as the score of two documents is."""
        self._check_vectors()
        blocks, scoring = super().score_all(queries, documents), cast(Any, self.esa.scoring)
        if not (encoder := self.esa.encoder):
            return blocks
        of_documents, share = unit(encoder.vectors(documents)), scoring.encoder_document_share
        rows = iter(of_documents if queries is documents else unit(encoder.vectors(queries)))

        def blended(block: np.ndarray) -> np.ndarray:
            likeness = encoder.likeness([next(rows) for _ in block] @ of_documents.T)
            return block + share * (likeness**scoring.encoder_power - block)

        return map(blended, blocks)

    def score_labels(self, texts: Texts, names: Texts) -> np.ndarray:
        """As `esa classify` scores them. A text that fits no label ties, and so is a miss."""
        self._check_vectors()
        return label_scores(self.esa, texts, names, **self._options)

    def _check_vectors(self) -> None:
        if self._enrichment.has_senses:
            raise NotApplicable("An enrichment that picks senses for each pair has no vectors.")

    def provenance(self) -> dict[str, Any]:
        esa, index = self.esa, self.esa.index
        options = {"enrichment": self._options["enrichment"] or "none"}
        if self._enrichment.find:
            options["context"] = self._enrichment.context
        return {
            "kind": "esa",
            "statement": esa.statement(**self._options),
            "recipe": index.recipe.to_dict(whole=True) | {"scoring": asdict(esa.scoring)},
            "corpus_fingerprint": index.fingerprint,
            "space_fingerprint": esa.fingerprint,
            "k": esa.k,
            "options": options,
        }


class Function(Method):
    """A function of two texts, or of a list of pairs. A model, such as a `TSA`, may also have a
    function that gives its `provenance`."""

    def __init__(self, function: Any, options: dict[str, Any], provenance: Any = None) -> None:
        self._function, self._options, self._provenance = function, options, provenance
        self._takes_two = _accepts(function, "", "", **options)
        # Both calls fit `score(pairs, batch_size=32)`, and `wrapper(*texts)`.
        if self._takes_two and _accepts(function, [], **options):
            first = next(iter(inspect.signature(function).parameters.values()))
            self._takes_two = first.kind is first.VAR_POSITIONAL

    def score_pairs(self, pairs: Pairs) -> np.ndarray:
        if self._takes_two:
            scores = [self._function(a, b, **self._options) for a, b in pairs]
        else:
            scores = list(self._function(list(pairs), **self._options))
        if len(scores) != len(pairs):
            raise InputError(f"The method gave {len(scores):,} scores for {len(pairs):,} pairs.")
        return np.array(list(map(_number, scores, pairs)))

    def provenance(self) -> dict[str, Any]:
        if callable(self._provenance):
            return self._provenance(**self._options)
        name = _name_of(self._function)
        return {"kind": "function", "name": name, "options": _shown(self._options)}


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


def numbered_pairs(pairs: Pairs) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct texts, and the numbers of each pair's two."""
    texts, sides = numbered(text for pair in pairs for text in pair)
    return texts, sides[::2], sides[1::2]


def _accepts(function: Callable[..., Any], *arguments: Any, **options: Any) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **options)
    except TypeError:
        return False
    except ValueError:  # A built-in may have no signature.
        return len(arguments) == 2
    return True


def _number(score: Any, pair: tuple[str, str]) -> float:
    try:
        if np.ndim(score) == 0 and math.isfinite(score):
            return float(score)
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"The method gave {score!r:.40} for {pair[0]!r:.40} and {pair[1]!r:.40}. Return a finite "
        "number for every pair, such as 0 for an unknown word. For a function that gives vectors, "
        "pass Encoder(function)."
    )


def _name_of(function: Any) -> str:
    return getattr(function, "__qualname__", type(function).__name__)


def _shown(options: dict[str, Any]) -> dict[str, str]:
    return {name: f"{value!r:.100}" for name, value in options.items()}
