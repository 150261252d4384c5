"""What a row is called. It is always the phrase that the row counts, so its series agrees."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from esa_lucene import PhraseIndex
from esa_lucene.base import checkpoint
from esa_lucene.classification import tag
from esa_lucene.naming import Name, Namer, plain_words, unlike
from tsa.series.names import unqualified
from tsa.series.repositories import SYNSET_LABEL, Repository
from tsa.series.stored import StoredModel

_DOCUMENTS_READ, _TAGS_A_PASSAGE, _LEAST_TAGGED, _LEAST_USED = 40, 20, 0.3, 0.5


def informative(stored: StoredModel, rows: np.ndarray) -> np.ndarray:
    """Those that are more than common words, numbers and the calendar's own names."""
    plain = set(plain_words(stored.language))
    names = (stored.names[row].split(" ") for row in rows.tolist())
    return rows[[any(w not in plain and not w[0].isdigit() for w in words) for words in names]]


class RowNamer:
    """Names the rows of a model, each by a sample of the documents that made it rank."""

    def __init__(self, stored: StoredModel, repository: Repository) -> None:
        self._stored, self._repository, self._esa = stored, repository, repository.esa

    def new_name(self, row: int, documents: np.ndarray, said: Sequence[str] = ()) -> Name | None:
        """None if it repeats what was `said`, or cannot stand alone."""
        checkpoint()
        phrase = self._stored.names[row]
        if not self._stored.has_texts:
            return Name(phrase) if unlike([phrase], said) else None
        if " " in phrase:  # It is stored without its words' order, which its title has.
            concept = np.flatnonzero(self._stored.rows == row)[:1]
            phrase = unqualified(self._repository.titles_of(concept)[0].removeprefix(SYNSET_LABEL))
        name = self._named(phrase, documents, True) if unlike([phrase], said) else None
        return name if name and name.stands_alone and unlike([name.phrase], said) else None

    def spelling(self, text: str, documents: np.ndarray) -> str:
        """A user's own word or phrase, as the documents write it."""
        name = self._named(text, documents, False) if self._stored.has_texts else None
        return name.phrase if name else text

    def title(self, phrase: str, documents: np.ndarray) -> str:
        """With the qualifier of the article that the documents mean by it, if they have its words:
        "Mercury (planet)"."""
        if not (self._esa and self._stored.has_texts) or phrase.islower():
            return phrase
        texts = self._passages(phrase, documents)
        tagged = Counter(t.title for tags in tag(self._esa, texts, _TAGS_A_PASSAGE) for t in tags)
        words = set(PhraseIndex.words(" ".join(texts)))
        for title, count in tagged.most_common():
            is_supported = count >= _LEAST_TAGGED * len(texts) and words.issuperset(
                PhraseIndex.words(title)
            )
            if is_supported and unqualified(title) == phrase:
                return title
        return phrase

    def _named(self, phrase: str, documents: np.ndarray, whole: bool) -> Name | None:
        texts, files = self._passages(phrase, documents), self._esa.files if self._esa else None
        name = Namer(texts, self._stored.language, files).name(phrase, whole=whole)
        # The words of a title may merely meet in the documents.
        return name if name and name.uses >= _LEAST_USED * len(texts) else None

    def _passages(self, phrase: str, documents: np.ndarray) -> list[str]:
        sample = np.random.default_rng(0).permutation(documents)[:_DOCUMENTS_READ]
        passages = self._stored.texts.phrases.passages(sample, PhraseIndex.words(phrase))
        return list(dict.fromkeys(text for text, _ in passages))
