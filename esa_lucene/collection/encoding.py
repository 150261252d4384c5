"""How a collection turns a document, or a query, into terms and concepts."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from esa_lucene.encoders.opening import NO_ENCODER
from esa_lucene.index.analysis import ANALYSIS_VERSION, Analyzer
from esa_lucene.lucene.analysis import Analysis, AnalyzedTexts, SearchAnalysis
from esa_lucene.model import ESA
from esa_lucene.recipes.settings import Indexing
from esa_lucene.sparse.products import strongest
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.english import stop_list

# A document keeps so many concepts, and is found by fewer. Stored collections rely on these.
KEPT_CONCEPTS, POSTED_CONCEPTS = 256, 128
COLLECTION_ANALYSIS = ANALYSIS_VERSION + 1
"""A collection that was analyzed by an earlier one is updated."""
# A long document's concepts come from so many of its commonest words.
_WORDS_PROJECTED = 60


class Encoding:
    """Words are always stemmed, and texts of any length are taken as documents."""

    def __init__(self, esa: ESA) -> None:
        self.given = esa
        self.esa = esa.for_classifying()
        self.language = esa.index.language
        self.encoder = esa.encoder
        self.analyzer = Analyzer(self.language, Indexing(stemming=True))
        is_english = self.language == "en"
        stop_words, common = stop_list("lucene" if is_english else "none"), self.esa.common_words
        plain = Analysis("standard", stop_words=(), stemmings=0, folding=True)
        base = plain if is_english else self.analyzer.java
        self.search_analysis = SearchAnalysis(base, is_english, stop_words, stop_words | common)
        self.common = {term for terms in self.analyzer.terms(common) for term in terms}
        """The terms that tell little."""

    def documents(
        self, texts: Sequence[str], fields: Sequence[str] = ()
    ) -> tuple[AnalyzedTexts, Rows]:
        """The words and the concepts of a few documents, in this thread. `fields` has the other
        words that each is found by."""
        words = AnalyzedTexts(self.search_analysis, texts, fields or [""] * len(texts), self.common)
        condensed = zip(words.condensed(_WORDS_PROJECTED), texts, strict=True)
        return words, self.concepts([short or text for short, text in condensed], KEPT_CONCEPTS)

    def concepts(self, texts: Sequence[str], most: int) -> Rows:
        """Unit rows of at most so many concepts, without the texts' own words, in this thread."""
        with self.esa.files.reading():
            vectors = self.esa.space.project(texts)
        return strongest(vectors.where(vectors.columns < self.esa.space.first_word), most).unit()

    def details(self, collection: Path) -> dict[str, Any]:
        """What finds this space again, also when the collection and its index move together."""
        folder = self.given.index.folder
        places = [str(folder)]
        with suppress(ValueError):  # They are on two drives.
            places.append(Path(os.path.relpath(folder, collection)).as_posix())
        return {
            "index": places,
            "k": self.given.k,
            "scoring": self.given.chosen,
            "fingerprint": self.esa.fingerprint,
            "concepts": self.esa.concepts_key,
            "analysis": COLLECTION_ANALYSIS,
            "encoder": self.encoder.name if self.encoder else NO_ENCODER,
            "encoder_fingerprint": self.encoder and self.encoder.fingerprint,
        }
