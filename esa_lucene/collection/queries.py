"""A query as weighted terms, with its typos corrected and its compounds found."""

import itertools
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.ranking import Query, Ranker
from esa_lucene.lucene.analysis import NAME, WORD, Token
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.text.tokens import Tokens

_MOST_TERMS, _COMMON_WEIGHT, _REPEAT_POWER, _VARIANT_WEIGHT = 128, 0.3, 0.7, 1.5
_WORDS_OF_A_NAME, _WORDS_OF_A_HEADLINE = 2, 5
_SHORTEST_TYPO, _SHORTEST_WITH_TWO_EDITS, _LONGEST_TYPO, _TYPOS_A_QUERY = 4, 8, 40, 10
# Wikipedia and the collection have the usual misspellings too, but the right word this many times
# as often.
_TIMES_IN_THE_INDEX, _TIMES_IN_THE_COLLECTION, _SHORTEST_USUAL_TYPO = 50, 5, 6
# A typo is in few documents. More may have its stem, as "governess" has that of "goverment".
_FEW_DOCUMENTS, _SHARE_WITH_A_TYPO, _SHARE_WITH_ITS_STEM = 3, 0.0001, 0.005
_COMPOUNDING = {"da", "de", "et", "fi", "hu", "nb", "nl", "no", "sv"}
_COMPOUND_WEIGHT, _SHORTEST_PART, _MOST_COMPOUNDS, _WORDS_COMPOUNDED = 0.6, 4, 200, 12


class QueryReader:
    """Reads queries for one commit of a collection."""

    def __init__(self, reader: LuceneReader, ranker: Ranker, encoding: Encoding) -> None:
        self._reader, self._ranker, self._encoding = reader, ranker, encoding
        self._meant = lru_cache(10_000)(self._nearest_word)
        self._compounds = lru_cache(10_000)(self._compounds_and_parts)

    def read(self, texts: Sequence[str], correcting: bool = True) -> list[Query]:
        """A query for each text."""
        tokens = self._tokens(texts)
        terms = list({token.term for query in tokens for token in query if token.kind == WORD})
        frequencies = self._ranker.frequencies(terms)
        absent = set(itertools.compress(terms, frequencies == 0))
        rare = set(itertools.compress(terms, frequencies <= self._few(_SHARE_WITH_ITS_STEM)))

        def query_of(text: str, own: list[Token]) -> Query:
            # A token may have other capitals than those that were typed.
            unknown = {t.spelling.lower() for t in own if t.term in rare and t.kind == WORD}
            text, corrections = self._corrected(text, unknown if correcting else set())
            own = self._tokens([text])[0] if corrections else own
            return self._query(text, own, absent, corrections)

        return list(map(query_of, texts, tokens))

    def _tokens(self, texts: Sequence[str]) -> list[list[Token]]:
        return self._encoding.search_analysis.tokens(list(map(_recapitalised, texts)))

    def _corrected(self, text: str, suspects: set[str]) -> tuple[str, dict[str, str]]:
        """The text with those of some words replaced that are typos, and what each became."""
        if not suspects:
            return text, {}
        typed = Tokens([text])
        words = [word for word in typed.written() if word.isalpha() and word.lower() in suspects]
        tried = itertools.islice(dict.fromkeys(words), _TYPOS_A_QUERY)
        corrections = {word: meant for word in tried if (meant := self._meant(word))}
        ends = [0, *typed.ends.tolist()]
        places = zip(ends, typed.starts.tolist(), typed.written(), strict=False)
        pieces = [text[end:start] + corrections.get(word, word) for end, start, word in places]
        return "".join(pieces) + text[ends[-1] :], corrections

    def _query(
        self, text: str, tokens: list[Token], absent: set[str], corrections: dict[str, str]
    ) -> Query:
        words, common = [token for token in tokens if token.kind == WORD], self._encoding.common
        counts = Counter(token.term for token in words)
        weights = {
            term: count**_REPEAT_POWER * (_COMMON_WEIGHT if term in common else 1)
            for term, count in counts.items()
        }
        if len(weights) > _MOST_TERMS:
            weights = dict(Counter(weights).most_common(_MOST_TERMS))
        size, typed = len(weights), text.lower()
        spellings = {token.term: token.spelling.lower() for token in tokens[::-1]}
        is_headline = len(words) >= _WORDS_OF_A_HEADLINE and all(
            not token.spelling.islower() for token in words
        )
        for token in tokens[: 2 * _MOST_TERMS]:
            if token.kind != WORD and not (token.kind == NAME and is_headline):
                weights.setdefault(token.term, _VARIANT_WEIGHT)
                is_typed = token.spelling in text or token.spelling.lower() not in typed
                spellings[token.term] = token.spelling if is_typed else token.spelling.lower()
        if size <= _WORDS_COMPOUNDED:
            is_compounding = self._encoding.language in _COMPOUNDING
            for token in (token for token in words if is_compounding or token.term in absent):
                for term, weight in self._compounds(token.term, token.spelling.lower()).items():
                    weights.setdefault(term, weight)
                    spellings.setdefault(term, spellings[token.term])
        places = dict(zip(weights, range(size), strict=False))
        sequence = [(places[t.term], t.hash) for t in words[:_MOST_TERMS] if t.term in places]
        informative = [term for term in weights if term not in common]
        return Query(text, weights, size, informative, sequence, spellings, corrections)

    def _nearest_word(self, word: str) -> str | None:
        """The word of the collection that a rare word is a typo of, if it is one."""
        esa, plain = self._encoding.esa, word.lower()
        if not _SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO:
            return None
        if (uses := self._spelled([plain]).get(plain, 0)) > self._few(_SHARE_WITH_A_TYPO):
            return None
        terms = [token.term for token in self._tokens([plain])[0]]
        (in_index,) = esa.document_frequencies([word])
        is_known = in_index or self._ranker.frequencies(terms).any()
        if is_known and (len(word) < _SHORTEST_USUAL_TYPO or word != plain):
            return None
        near = self._near_spellings("one edit", plain)
        if not near and len(word) >= _SHORTEST_WITH_TWO_EDITS and not is_known:
            near = self._near_spellings("two edits", plain)
        best = min(near, key=lambda other: (other[0] != plain[0], -near[other], other), default="")
        if not best or best in self._encoding.common:  # "Doesn" is no better than "doesnt".
            return None
        is_usual = near[best] >= _TIMES_IN_THE_COLLECTION * uses
        is_usual &= esa.document_frequencies([best])[0] >= _TIMES_IN_THE_INDEX * max(in_index, 1)
        if is_known and not is_usual:
            return None
        return best.capitalize() if word[0].isupper() else best

    def _few(self, share: float) -> float:
        return _FEW_DOCUMENTS + share * self._reader.size

    def _near_spellings(self, edits: Any, word: str) -> dict[str, int]:
        near = self._reader.matching("spellings", edits, word, 1000)
        return self._spelled([other for other in near if other != word])

    def _spelled(self, words: list[str]) -> dict[str, int]:
        """Those that any documents have, with the number of those."""
        sizes = (size for rows in self._reader.postings(words, "spellings") for size in rows.sizes)
        return {word: size for word, size in zip(words, sizes, strict=True) if size}

    def _compounds_and_parts(self, term: str, word: str) -> dict[str, float]:
        """The collection's compounds with a term or, if there are none, its parts. Their weights
        make up for their idf, so that each counts less than the term itself would."""
        if not _SHORTEST_PART <= len(term) <= _LONGEST_TYPO or not term.isalpha():
            return {}
        is_compounding = self._encoding.language in _COMPOUNDING
        found = {
            other
            for how in ("start", "end") * is_compounding
            for other in self._reader.matching("words", how, term, _MOST_COMPOUNDS)
            if len(other) >= len(term) + _SHORTEST_PART - 1
        }
        if not found and not self._ranker.frequencies([term])[0]:
            cuts = range(_SHORTEST_PART, min(len(word), _LONGEST_TYPO) - _SHORTEST_PART + 1)
            parts = self._tokens([part for at in cuts for part in (word[:at], word[at:])])
            for head, tail in zip(parts[::2], parts[1::2], strict=True):
                terms = [token.term for token in head + tail if len(token.term) > 3]
                # Elsewhere a word is split only as the collection has it: "dish washer".
                if is_compounding or np.count_nonzero(self._ranker.frequencies(terms)) > 1:
                    found.update(terms)
        others = sorted(found)
        frequencies = self._ranker.frequencies([*others, term])
        idf = self._ranker.idf(np.append(frequencies[:-1], frequencies.sum()))
        weights = zip(others, (_COMPOUND_WEIGHT * idf[-1] / idf[:-1]).tolist(), strict=True)
        return dict(itertools.compress(weights, frequencies))


def _recapitalised(text: str) -> str:
    """Two words may be a name, however they are typed. A sentence in capitals has no acronyms."""
    if len(words := text.split(None, _WORDS_OF_A_NAME)) == _WORDS_OF_A_NAME:
        return " ".join(word[0].upper() + word[1:] for word in words)
    return text.lower() if words[_WORDS_OF_A_NAME:] and text.isupper() else text
