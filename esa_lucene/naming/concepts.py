"""Names for the concepts behind a score, as far as the texts at hand support them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.index.analysis import Analyzer
from esa_lucene.index.files import IndexFiles
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.naming.profiles import cosines, term_rows, tf_idf
from esa_lucene.projection.space import Space
from esa_lucene.sparse.rows import Rows

_CHARACTERS_READ = 20_000
_LEAST_COSINE, _FEWEST_SHARED_TERMS = 0.15, 4


class Name(NamedTuple):
    place: int
    """Of its concept among those that were given."""
    title: str


class ConceptNames:
    """Which of some concepts each of some texts supports, and under what name.

    An article is supported if the text has all words of its title or, unless it is a person, place
    or the like, if it fits the text well or is in the `query`. A topic is named by those of its
    words that the text has. `analyzer` says which words are the same.
    """

    def __init__(
        self,
        texts: Sequence[str],
        query: str,
        columns: np.ndarray,
        titles: Sequence[str],
        space: Space,
        files: IndexFiles,
        analyzer: Analyzer,
    ) -> None:
        self._texts, self._files = [text[:_CHARACTERS_READ] for text in texts], files
        self._ordinals, kinds = space.ordinals[columns], space.kinds(columns)
        self._is_article = kinds == "article"
        self._terms = list(map(set, analyzer.terms(self._texts)))
        parts = list(map(_parts, titles, kinds.tolist()))
        terms = iter(analyzer.terms(part for own in parts for part in own))
        self._parts = [[(part, frozenset(next(terms))) for part in own] for own in parts]
        self._fits = self._fitting(set(analyzer.terms([query[:_CHARACTERS_READ]])[0]))

    def best(
        self, text: int, places: Iterable[int], most: int, said: Iterable[str] = ()
    ) -> list[Name]:
        """For the text with this number, the first `most` supported concepts among `places` that
        add a term to the earlier ones. Nor does a topic repeat the terms `said`."""
        names, used, said = list[Name](), set[str](), set(said)
        for place in places:
            is_article = self._is_article[place]
            fits = is_article and self._fits[text, place]
            has = [terms <= self._terms[text] for _, terms in self._parts[place]]
            if not (fits or has[0] or sum(has) > 1):  # One lesser word of a topic may be chance.
                continue
            known = used if is_article else used | said
            parts = [
                (part, terms)
                for part, terms in self._parts[place]
                if terms and known.isdisjoint(terms) and (fits or terms <= self._terms[text])
            ]
            if parts:
                names.append(Name(place, ", ".join(part for part, _ in parts)))
                used.update(*(terms for _, terms in parts))
                if len(names) == most:
                    break
        return names

    def _fitting(self, asked: set[str]) -> np.ndarray:
        """Texts by concepts: whether it is a general article that is close, or asked for."""
        gazetteer, count = open_gazetteer(self._files), len(self._texts)
        places = np.flatnonzero(self._is_article)
        articles = self._ordinals[places]
        is_general = gazetteer.is_general[articles]
        places, articles = places[is_general], articles[is_general]
        counts = term_rows(self._texts, self._files.analyzer, gazetteer.terms)
        starts, tried = np.arange(count + 1) * len(articles), np.tile(articles, count)
        tables = gazetteer.profiles, gazetteer.title_terms, gazetteer.idf
        found = cosines(tf_idf(counts, gazetteer.idf), Rows.empty(count), starts, tried, *tables)
        close = (found[:, 0] >= _LEAST_COSINE) & (found[:, 2] >= _FEWEST_SHARED_TERMS)
        close &= gazetteer.popularity[tried] > 0
        fits = np.zeros((count, len(self._ordinals)), bool)
        fits[:, places] = close.reshape(count, len(places))
        fits[:, [at for at in places if self._parts[at][0][1] <= asked]] = True
        return fits


def _parts(title: str, kind: str) -> list[str]:
    """The pieces of a title, each of which may be shown alone."""
    if kind == "article":
        return [title]
    if kind in ("topic", "usage"):
        return title.partition(": ")[2].split(", ")
    return [title.partition(" (")[0]]
