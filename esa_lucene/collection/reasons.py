"""Hits, and why each was found: its words, its concepts and its best passage."""

import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.fields import field_texts, stored_fields
from esa_lucene.collection.passage_vectors import PassageVectors
from esa_lucene.collection.ranking import Ranked
from esa_lucene.files.documents import Document
from esa_lucene.lucene.analysis import Passage
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.naming import Namer, unlike
from esa_lucene.naming.concepts import supported_articles, words_in_use
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.projection.space import Queries
from esa_lucene.sparse.rows import Rows
from esa_lucene.sparse.selection import largest

CONCEPTS_NAMED = 3
_CHARACTERS_SEARCHED_FOR_A_CAUSE, _LONGEST_FIELD_SHOWN, _LONGEST_PASSAGE = 20_000, 40, 280


@dataclass(frozen=True)
class Reason:
    kind: str
    """"word", the kind of a concept, "other concepts", "word positions", "similar hits",
    "relatedness" or "encoder"."""
    title: str
    share: float
    url: str | None = None


@dataclass(frozen=True)
class Hit:
    id: str
    title: str
    score: float
    """From 0 to 1. It compares the hits of one query, not those of two."""
    passage: str = ""
    marks: list[tuple[int, int]] = field(default_factory=list)
    """Where the passage has the query's words or, if the document has none, its concepts' own."""
    words: list[str] = field(default_factory=list)
    """The query's words that the document has, heaviest first; common ones only if alone."""
    concepts: list[str] = field(default_factory=list)
    """The heaviest that the two share and that the passage supports, without near repeats."""
    reasons: list[Reason] = field(default_factory=list)
    """Their shares add up to the score."""
    relatedness: float | None = None
    """The query's score with the title or with the text, whichever is higher, as `score_pairs`
    gives it. Of a long text, the passage is taken. It compares the hits of any queries."""
    fields: dict[str, Any] = field(default_factory=dict)
    """The other columns of the document's row."""
    corrections: dict[str, str] = field(default_factory=dict)
    """Each typo in the query, with the word that was searched for in its place."""

    def to_dict(self) -> dict[str, Any]:
        # `asdict` would copy every value, which is slow for thousands of hits.
        return vars(self) | {"reasons": [dict(vars(reason)) for reason in self.reasons]}


def word_passages(
    ranked: Ranked, reader: LuceneReader, encoding: Encoding, vectors: PassageVectors | None
) -> list[Passage]:
    """For each hit, the passage that has most of the query's words, or else its opening. Where the
    encoder earned most of the score, it chooses the part of the text."""
    query, sought, analysis = ranked.query, ranked.shared_terms(), encoding.search_analysis
    if query.informative:
        sought = [{t: parts[t] for t in parts if t not in encoding.common} for parts in sought]
    passages = reader.passages(ranked.numbers, analysis, sought)
    for at in np.flatnonzero(_is_the_encoders(ranked, encoding)).tolist():
        assert vectors
        text = vectors.closest_passage(query.text, ranked.numbers[at])
        if text[_LONGEST_PASSAGE:] and not analysis.passages([text], [sought[at]])[0].marks:
            text = text[vectors.closest_sentence(query.text, text) :]
        (passages[at],) = analysis.passages([text], [sought[at]])
    if unmarked := [at for at, passage in enumerate(passages) if sought[at] and not passage.marks]:
        texts = list(map(_long_fields, stored_fields(reader, ranked.numbers[unmarked])))
        of_fields = analysis.passages(texts, [sought[at] for at in unmarked])
        for at, passage in zip(unmarked, of_fields, strict=True):
            passages[at] = passage if passage.marks else passages[at]
    return passages


def _is_the_encoders(ranked: Ranked, encoding: Encoding) -> np.ndarray:
    return (2 * ranked.parts[:, -1] > ranked.scores) & bool(encoding.encoder)


def _long_fields(fields: dict[str, Any]) -> str:
    """Those that may have to give the passage, as no list of hits shows them whole."""
    long = (f"{name}: {text}" for name, text in field_texts(fields) if text[_LONGEST_FIELD_SHOWN:])
    return "\n\n".join(long)


def explained_hits(
    ranked: Ranked, hits: list[Hit], reader: LuceneReader, encoding: Encoding
) -> list[Hit]:
    """The same hits, which have their passages and their relatedness, with all else. One that
    shares no word gets the passage that leads to its concepts."""
    if not hits:
        return []
    query, columns, shared = ranked.query, ranked.concepts, ranked.shared_terms()
    esa, analysis = encoding.esa, encoding.search_analysis
    passages = [Passage(hit.passage, hit.marks) for hit in hits]
    _, by_concept, others = np.hsplit(ranked.parts, [len(query.weights), -2])
    heaviest = [largest(row).tolist() for row in by_concept]
    causes: dict[int, list[str]] = {}
    for at in (at for at, passage in enumerate(passages) if not passage.marks and heaviest[at]):
        if encoding.common.issuperset(shared[at]) and not _is_the_encoders(ranked, encoding)[at]:
            text = reader.strings("text", ranked.numbers[[at]])[0][
                :_CHARACTERS_SEARCHED_FOR_A_CAUSE
            ]
            with esa.files.in_use():
                groups = columns[heaviest[at][:CONCEPTS_NAMED], None]
                behind = esa.space.leading_words(Queries([text]), groups)
            (tokens,) = analysis.tokens([" ".join(itertools.chain(*behind))])
            sought = {token.term: 1.0 for token in tokens if token.term not in encoding.common}
            (passages[at],), causes[at] = analysis.passages([text], [sought]), behind[0]
    concepts = esa.identities(columns.tolist())
    origins = reader.strings("origin", ranked.numbers)
    fields = stored_fields(reader, ranked.numbers)
    shown = [
        f"{Document(hit.id, hit.title, file=origin).heading}\n{passage.text}"
        for hit, origin, passage in zip(hits, origins, passages, strict=True)
    ]
    stored = reader.vectors("vector", ranked.numbers)
    ordinals = esa.space.ordinals[columns].tolist()
    supported = supported_articles(
        [query.text, *shown], Rows.stacked([Rows.empty(1), stored]), esa.space, esa.files
    )
    is_general = open_gazetteer(esa.files).is_general
    namer = Namer(shown, encoding.language, esa.files)
    asked = {article for article in supported.pop(0) if is_general[article]}

    def names_of(at: int) -> list[tuple[int, str]]:
        """The places and names of a hit's heaviest supported concepts, without near repeats."""
        names, written = dict[str, int](), namer.as_written(at)
        said = [query.spellings[term] for term in shared[at]]
        for place in heaviest[at]:
            if concepts[place].kind == "article":
                is_supported = ordinals[place] in supported[at] or ordinals[place] in asked
                parts = unlike([concepts[place].title], names) if is_supported else []
            elif parts := words_in_use(concepts[place].title, written):
                parts = unlike(parts, [*names, *said])
            names |= {", ".join(parts): place} if parts else {}
        if not names and causes.get(at):
            return [(heaviest[at][0], ", ".join(causes[at]))]
        return [(place, name) for name, place in names.items()][:CONCEPTS_NAMED]

    def explained(at: int, hit: Hit, parts: list[float]) -> Hit:
        words: dict[str, float] = {}
        for term, part in sorted(shared[at].items(), key=lambda item: -item[1]):
            words[query.spellings[term]] = words.get(query.spellings[term], 0) + part
        names = names_of(at)
        reasons = [Reason("word", word, part) for word, part in words.items()]
        for place, title in names:
            url = concepts[place].url if title == concepts[place].title else None
            reasons.append(Reason(concepts[place].kind, title, parts[place], url))
        placed, related = others[at].tolist()
        rest = {
            "other concepts": sum(parts) - sum(parts[place] for place, _ in names),
            "word positions": placed,
            "encoder" if encoding.encoder else "relatedness": related,
            "similar hits": hit.score - sum(words.values()) - sum(parts) - placed - related,
        }
        reasons += [
            Reason(kind, kind.capitalize(), part) for kind, part in rest.items() if part > 1e-7
        ]
        informative = {query.spellings[term] for term in shared[at].keys() - encoding.common}
        listed = _outermost([word for word in words if word in informative] or list(words))
        reasons.sort(key=lambda reason: -reason.share)
        why = *passages[at], listed, [title for _, title in names], reasons, hit.relatedness
        return Hit(hit.id, hit.title, hit.score, *why, fields[at], query.corrections)

    return list(map(explained, itertools.count(), hits, by_concept.tolist()))


def _outermost(words: list[str]) -> list[str]:
    """Without "young" beside "Will Young"."""
    inner = {
        part
        for word in words
        if not word.isalnum()
        for part in word.lower().replace("-", " ").split()
        if part != word.lower()
    }
    return [word for word in words if word.lower() not in inner]
