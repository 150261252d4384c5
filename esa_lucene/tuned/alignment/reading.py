"""Splits the score of two texts into pairs of words, and lists what differs."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from esa_lucene.base.texts import GAP
from esa_lucene.tuned.alignment.aligner import Aligner, PreparedTexts
from esa_lucene.tuned.alignment.comparison import CONFLICTS, ComparedWords
from esa_lucene.tuned.alignment.network import Alignment, mass_values, run
from esa_lucene.tuned.alignment.relations import RELATION_OF_LINKS, RELATIONS

# These choose what is shown, and change no score.
_LONE_SYLLABLE = re.compile(rf"{GAP}([\u3400-\u9fff\uac00-\ud7a3])(?!\w)")
_WEAK_MATCH, _WEIGHTY, _LEAST_EFFECT = 0.1, 0.75, 0.2


class Span(NamedTuple):
    """Words as they are written, at `[start:end]` in their text once that is spaced."""

    text: str
    start: int
    end: int


class WordPair(NamedTuple):
    """`relation` is "same", "form", "spelling", "meaning" (by synsets), "usage" (by the corpus's
    vectors), "function words", "numbers", "negated opposite", or one of `RELATIONS`. For those,
    `synsets` numbers each word's sense that scored."""

    a: Span
    b: Span
    share: float
    match: float
    relation: str
    synsets: tuple[int, ...] = ()


class SpanDifference(NamedTuple):
    """`kind` is "negation", "number", "opposite", or "unmatched", which has only one side."""

    kind: str
    a: Span | None
    b: Span | None


class AlignedPair(NamedTuple):
    """The pairs' shares add up to the coverage. The largest comes first."""

    kept: float
    """The part of the score that the conflicts leave."""
    coverage: float
    pairs: list[WordPair]
    differences: list[SpanDifference]


def read_alignment(aligner: Aligner, a: str, b: str) -> AlignedPair:
    """Align two texts, and say which words met and what differs."""
    two = aligner.prepare([a, b])
    # In a batch of two, each slot is its token.
    found, aligned = two.align(np.array([0]), np.array([1]))
    view = _View(two, found, aligned)
    return AlignedPair(
        aligned.kept.item(), aligned.coverages.item(), view.pairs(), view.differences()
    )


class _View:
    def __init__(self, two: PreparedTexts, found: ComparedWords, aligned: Alignment) -> None:
        self.aligner, self.batch, self.weights = two.aligner, two.batch, two.weights
        self.texts, self.found, self.aligned = two.batch.texts, found, aligned
        self.sides, self.places = found.sides.tolist(), two.batch.tokens.places.tolist()
        pattern = self.aligner.language.pattern
        self.spans = [[token.span() for token in pattern.finditer(text)] for text in self.texts]

    def pairs(self) -> list[WordPair]:
        found, aligned = self.found, self.aligned
        values = mass_values(aligned.masses, self.aligner.settings).ravel()
        parts = values[aligned.groups] * self.weights[:, 0] * aligned.matches
        parts *= aligned.coverages[0] / (parts.sum() or 1)
        pairs: dict[tuple[Span, Span], WordPair] = {}
        for slot in np.flatnonzero(parts).tolist():
            if (row := aligned.best[slot]) >= 0:
                a, b, relation, synsets = self._reason(row)
            else:
                i, j = sorted((slot, found.twins[slot]))
                a, b, synsets = self._span(i), self._span(j), ()
                relation = "function words" if self.batch.is_function[i] else "same"
                if min(found.twins[i], found.twins[j]) < 0:
                    relation = "negated opposite"
            pair = pairs.get((a, b)) or WordPair(
                a, b, 0, aligned.matches.item(slot), relation, synsets
            )
            pairs[a, b] = pair._replace(share=pair.share + parts.item(slot))
        return sorted(self._joined(list(pairs.values())), key=lambda pair: -pair.share)

    def _joined(self, pairs: list[WordPair]) -> list[WordPair]:
        """Shared syllables that stand together in both texts are one word to their reader."""
        joined: list[WordPair] = []
        for pair in sorted(pairs, key=lambda pair: pair.a.start):
            last = joined[-1] if joined else None
            if last and last.relation == pair.relation == "same" and not pair.a.text[1:]:
                a, b = self._with_syllable(0, last.a), self._with_syllable(1, last.b)
                if (a.end, b.end) == (pair.a.end, pair.b.end):
                    joined[-1] = last._replace(a=a, b=b, share=last.share + pair.share)
                    continue
            joined.append(pair)
        return joined

    def _with_syllable(self, side: int, span: Span) -> Span:
        """A span with the lone syllable that follows it with no space, if there is one."""
        if found := _LONE_SYLLABLE.match(self.texts[side], span.end):
            return Span(span.text + found[1], span.start, found.end())
        return span

    def differences(self) -> list[SpanDifference]:
        rivals, differences, shown = self.found.rivals.tolist(), [], set()
        for slot, (kind, other) in enumerate(rivals):
            if kind >= 0 and (CONFLICTS[kind] == "negation" or rivals[other] == [kind, slot]):
                shown |= {slot, other}
                # From the negation, if there is one, to the word that it covers.
                first = self.batch.tokens.scopes[slot] if CONFLICTS[kind] == "negation" else None
                spans = [self._span(slot, first), self._span(other)]
                longer = list(
                    map(self._with_syllable, (self.sides[slot], self.sides[other]), spans)
                )
                if longer[0].text[-1] == longer[1].text[-1] and not spans[1].text[1:]:
                    spans = longer
                differences.append(
                    SpanDifference(CONFLICTS[kind], *spans[:: 1 - 2 * self.sides[slot]])
                )
        for side in range(2):
            for span in self._unmatched(side, shown):
                differences.append(SpanDifference("unmatched", *[span, None][:: 1 - 2 * side]))
        return list(dict.fromkeys(differences))

    def _unmatched(self, side: int, shown: set[int]) -> Iterator[Span]:
        """Runs of content words without a partner, that weigh about as much as a usual word."""
        slots = np.flatnonzero((self.found.sides == side) & ~self.batch.is_function)
        weights = self.weights[:, 1]
        alone = [s for s in slots[self.aligned.matches[slots] < _WEAK_MATCH] if s not in shown]
        for _, group in groupby(enumerate(alone), lambda item: self.places[item[1]] - item[0]):
            adjacent = [slot for _, slot in group]
            if weights[adjacent].sum() * len(slots) >= _WEIGHTY * weights[slots].sum():
                yield self._span(adjacent[-1], self.places[adjacent[0]])
        # Another day is no evidence, but it is a difference.
        classes = self.batch.words.classes[self.batch.tokens.words]
        are_days = classes == self.aligner.language.classes.get("day")
        for slot in np.flatnonzero(are_days & (self.found.sides == side) & (self.found.twins < 0)):
            yield self._span(slot)

    def _span(self, slot: int, other: int | None = None) -> Span:
        """The slot's word, or the text between it and the place `other`, both included."""
        side, place = self.sides[slot], self.places[slot]
        first, last = sorted((place, place if other is None else other))
        start, end = self.spans[side][first][0], self.spans[side][last][1]
        return Span(self.texts[side][start:end].replace(GAP, ""), start, end)

    def _reason(self, row: int) -> tuple[Span, Span, str, tuple[int, ...]]:
        """Why a candidate matched: by what it would lose without each feature."""
        (i, j), features = self.found.candidates[row], self.found.features[row]
        a, b, names = self._span(i), self._span(j), self.aligner.match_features
        without = features * (1 - np.eye(len(names) + 1, len(names), dtype=np.float32))
        logits = run(*self.aligner.model.match, without)[1].ravel()
        effects = dict(zip(names, (logits[-1] - logits[:-1]).tolist(), strict=True))
        # Of the relations that did much, the closest reads best.
        enough = max(_LEAST_EFFECT, max(map(effects.__getitem__, RELATIONS)) / 3)
        relation = next((name for name in RELATIONS if effects[name] >= enough), "")
        if features[names.index("same stem")] or features[names.index("same lemma")]:
            return a, b, "form", ()
        if features[names.index("both numbers")]:
            return a, b, "numbers", ()
        if features[names.index("function words")] and not features[names.index("synonym")]:
            return a, b, "function words", ()
        if not relation:
            by_meaning, kind = effects[names[-1]], "meaning" if self.aligner.wordnet else "usage"
            by_spelling = effects["trigrams"] + effects["contained"]
            return a, b, "spelling" if by_spelling > max(by_meaning, 0) else kind, ()
        synsets = self._senses(i, j, RELATIONS.index(relation))
        return a, b, relation if synsets else "negated opposite", synsets

    def _senses(self, i: int, j: int, relation: int) -> tuple[int, ...]:
        """The synsets of two slots that have this relation most strongly, if any have."""
        words = self.batch.words
        a, b = (np.arange(*words.link_starts[w : w + 2]) for w in self.batch.tokens.words[[i, j]])
        in_a, in_b = np.nonzero(words.link_targets[a, None] == words.link_targets[b])
        links = np.array([a[in_a], b[in_b]])
        links = links[:, RELATION_OF_LINKS[tuple(words.link_kinds[links])] == relation]
        if not links.size:
            return ()
        strongest = links[:, words.link_weights[links].prod(0).argmax()]
        return tuple(self.batch.senses[strongest].tolist())
