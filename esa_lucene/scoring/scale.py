"""What a score means: its place among unrelated texts of like length, and its verdict."""

import random
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from esa_lucene.base.texts import is_word
from esa_lucene.index.files import IndexFiles
from esa_lucene.projection.space import Queries, Space
from esa_lucene.recipes.settings import Scoring
from esa_lucene.scoring.explanation import Explanation
from esa_lucene.sparse.selection import largest
from esa_lucene.text.english import everyday_sentences

NOT_RELATED, RELATED, STRONG, SAME = "Not related", "Related", "Strongly related", "Nearly the same"
_RELATED_FROM = 95
_PERCENTILES = np.concatenate([np.arange(100), [99.5, 99.9]])
# In distinct words. Unrelated texts are drawn at each of these lengths.
_LENGTHS = (1, 3, 8, 20, 50, 150)
_SUBJECTS, _FEWEST_SUBJECTS, _PAIRS, _ABSTRACTS_A_SUBJECT = 120, 10, 1000, 8
_EVERYDAY = re.compile(r"\bI\b|\b(?:[Mm]y|me|[Ww]e|[Oo]ur|[Yy]our?)\b|\?")
# Longer mixtures of so few sentences would be alike in their subjects.
_LONGEST_MIXTURE, _CHARACTERS_READ = 30, 2000

ScorePairs = Callable[[list[tuple[str, str]]], np.ndarray]


class Scale:
    """Unrelated texts are passages from the abstracts of articles drawn at random. Two texts that
    speak of "I" or "you", or ask, must stand out among everyday sentences too.

    The passages of a pair of lengths are scored when they are first needed, and their scores kept.
    """

    def __init__(
        self, space: Space, files: IndexFiles, scoring: Scoring, score: ScorePairs
    ) -> None:
        self._space = space
        self._catalog = files.catalog
        self._scoring = scoring
        self._score = score
        self._is_english = files.analyzer.language == "en"
        self._unrelated: dict[tuple[int, int, bool], np.ndarray] = {}
        self._passages: dict[int, list[str]] = {}

    def placed(self, why: Explanation) -> Explanation:
        """With its percentile and verdict, unless the index has too few articles. Texts with a
        conflict are not the same, nor are those in which a negation could not be seen."""
        if len(self._abstracts) < _FEWEST_SUBJECTS:
            return why
        a, b, score = why.a, why.b, why.score
        lengths = self._space.lexicon.split([a, b]).distinct_words(_LENGTHS[-1]).clip(1).tolist()
        near_a, near_b = map(_nearest_lengths, lengths)
        kinds = {
            False,
            self._is_english and all(_EVERYDAY.search(text[:_CHARACTERS_READ]) for text in (a, b)),
        }
        by_kind = [
            sum(
                x * y * self._scores(min(i, j), max(i, j), kind)
                for i, x in near_a
                for j, y in near_b
            )
            for kind in kinds
        ]
        unrelated = np.max(by_kind, axis=0)
        # Where many unrelated texts have one score, as they have 0, it beats none of them.
        distinct, firsts = np.unique(unrelated, return_index=True)
        percentile = round(float(np.interp(score, distinct, _PERCENTILES[firsts], right=99.9)), 1)
        related = max(
            float(np.interp(_RELATED_FROM, _PERCENTILES, unrelated)), self._scoring.least_related
        )
        strong = np.interp(min(lengths), (1, 3), self._scoring.strongly_related_from)
        bars = np.maximum.accumulate([related, strong, self._scoring.same_from]).tolist()
        verdicts = dict(zip((RELATED, STRONG, SAME), bars, strict=True))
        has_conflict = any(difference.is_conflict for difference in why.differences)
        may_be_same = not has_conflict and "negation" not in why.unseen
        reached = [name for name, bar in verdicts.items() if score > bar][: 2 + may_be_same]
        verdict = reached[-1] if reached else NOT_RELATED
        return replace(why, percentile=percentile, verdict=verdict, verdicts=verdicts)

    def _scores(self, shorter: int, longer: int, everyday: bool) -> np.ndarray:
        """The `_PERCENTILES` of unrelated texts of two lengths."""
        if (key := (shorter, longer, everyday)) not in self._unrelated:
            a, b, choose = self._texts(shorter), self._texts(longer), random.Random(0)
            if everyday:
                sentences, common = everyday_sentences(), self._space.lexicon.common_words
                a = _mixtures(sentences[::2], shorter, common)
                b = _mixtures(sentences[1::2], longer, common)
            drawn = (choose.sample(range(min(len(a), len(b))), 2) for _ in range(_PAIRS))
            scores = self._score([(a[i], b[j]) for i, j in drawn])
            self._unrelated[key] = np.percentile(scores, _PERCENTILES)
        return self._unrelated[key]

    def _texts(self, length: int) -> list[str]:
        """A passage of each subject, with so many distinct words if the subject has them."""
        if length not in self._passages:
            choose = random.Random(length)
            subjects = self._long_subjects if length > _LENGTHS[-3] else self._abstracts
            self._passages[length] = [
                _passage(text, length, choose, self._space.lexicon.common_words)
                for text in self._space.lexicon.spaced(subjects)
            ]
        return self._passages[length]

    @cached_property
    def _abstracts(self) -> list[str]:
        articles = self._space.count("article")
        drawn = random.Random(0).sample(range(articles), min(articles, _SUBJECTS))
        return list(filter(str.split, self._catalog.abstracts(self._space.ordinals[drawn])))

    @cached_property
    def _long_subjects(self) -> list[str]:
        """Each abstract with those of its heaviest articles: a long text keeps to its subject."""
        articles = self._space.count("article")
        vectors = self._space.vectors(Queries(self._abstracts))
        # In a small index the same few articles would make all subjects alike.
        most, subjects = min(_ABSTRACTS_A_SUBJECT, articles // (10 * _SUBJECTS)), []
        for number, abstract in enumerate(self._abstracts):
            columns, weights = vectors.row(number)
            near = columns[largest(weights * (columns < articles), most)]
            others = self._catalog.abstracts(self._space.ordinals[near])
            subjects.append(" ".join(dict.fromkeys([abstract, *others])))
        return subjects


def _nearest_lengths(length: int) -> list[tuple[int, float]]:
    """One or two of the drawn lengths, with weights that move with the logarithm."""
    place = float(np.interp(np.log(length), np.log(_LENGTHS), range(len(_LENGTHS))))
    weights = ((drawn, 1 - abs(at - place)) for at, drawn in enumerate(_LENGTHS))
    return [(drawn, weight) for drawn, weight in weights if weight > 1e-9]


def _mixtures(sentences: list[str], length: int, common: frozenset[str]) -> list[str]:
    """A text that starts with each sentence, and goes on with others."""
    choose, count = random.Random(length), min(length, _LONGEST_MIXTURE) // 7
    texts = (" ".join([first, *choose.sample(sentences, max(count - 1, 0))]) for first in sentences)
    return [text if count else _passage(text, length, choose, common) for text in texts]


def _passage(text: str, length: int, choose: random.Random, common: frozenset[str]) -> str:
    words = text.split()
    if length == 1:
        return choose.choice([w for w in words if is_word(w) and w.lower() not in common] or words)
    start, seen = choose.randrange(max(1, len(words) - 2 * length)), set[str]()
    for end in range(start, len(words)):
        seen.add(words[end].lower())
        if len(seen) == length:
            break
    return " ".join(words[start : end + 1])
