"""Chooses a text's tags among its candidates."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from esa_lucene.index.files import IndexFiles
from esa_lucene.naming.candidates import (
    KINDS,
    UNNAMED_SUBJECT,
    Candidates,
    find_candidates,
)
from esa_lucene.naming.gazetteer import PERSON, Gazetteer, open_gazetteer
from esa_lucene.projection.space import Space
from esa_lucene.sparse.products import Matrix, product, strongest
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.tokens import CAPITALISED, JOINED, Tokens, places_in

WEIGHTS = Path(__file__).with_name("weights.json")
"""A logistic regression for each kind of candidate. `eval/tag_accuracy.py --fit` writes it."""
_NEIGHBOURS = 20
_LEAST_SCORE, _LEAST_SCORE_UNNAMED = 0.6, 0.7
_CLOSE = 0.3
_MOST_UNNAMED, _SPARE = 2, 8


class Choice(NamedTuple):
    article: int
    """Its ordinal."""
    score: float
    mentions: list[tuple[int, int]]


def nearest_articles(vectors: Rows, space: Space) -> Rows:
    """The heaviest articles of each vector, by their ordinals, with weights that add up to 1."""
    best = strongest(vectors.where(vectors.columns < space.count("article")), _NEIGHBOURS)
    weights = best.weights / best.spread(best.sums(best.weights))
    return Rows.of(best.starts, space.ordinals[best.columns], weights)


def choose_tags(
    texts: Sequence[str], neighbours: Rows, files: IndexFiles, top: int
) -> list[list[Choice]]:
    """At most `top` articles for each text, the best first. `neighbours` are those that
    `nearest_articles` gives for the texts."""
    gazetteer = open_gazetteer(files)
    found = find_candidates(texts, neighbours, gazetteer, files.analyzer)
    scores = _scores(found)
    is_meant = _best_namesakes(found, scores)
    scores *= ~found.lacks_support
    is_meant &= scores[found.owners] >= _LEAST_SCORE
    is_named = np.bincount(found.owners[is_meant], minlength=len(scores)) > 0
    is_subject = (found.kinds == UNNAMED_SUBJECT) & (scores >= _LEAST_SCORE_UNNAMED)
    kept = np.flatnonzero(is_named | is_subject)
    kept = kept[np.lexsort((-scores[kept], found.texts[kept]))]
    ranks = np.arange(len(kept)) - np.searchsorted(found.texts[kept], found.texts[kept])
    kept = kept[ranks < top + _SPARE]
    places = _places(found, is_meant & np.isin(found.owners, kept))
    chosen: list[list[Choice]] = [[] for _ in texts]
    titles = _title_terms(gazetteer, found.articles[kept])
    columns = kept, found.texts[kept], found.articles[kept], scores[kept]
    for at, text, article, score in zip(*(column.tolist() for column in columns), strict=True):
        chosen[text].append(Choice(article, score, places.get(at, [])))
    return [_without_repeats(own, titles)[:top] for own in chosen]


def common_subjects(members: Rows, subjects: Rows, gazetteer: Gazetteer, most: int) -> Rows:
    """For each row of members, the `most` general articles that best sum them up.

    `subjects` has the articles that each member is or names. A subject's weight is that of those
    members, times its coherence.
    """
    votes = product(members, Matrix(subjects, len(gazetteer.is_general)))
    worth = gazetteer.coherence[votes.columns] * np.minimum(gazetteer.lengths[votes.columns], 1)
    return strongest(votes.with_weights(votes.weights * worth), most)


def _scores(found: Candidates) -> np.ndarray:
    """The chance that an editor would accept each candidate."""
    logits, features = np.zeros(len(found.kinds)), found.features
    for kind, weights in zip(KINDS, _weights(), strict=True):
        own = np.flatnonzero(found.kinds == kind)
        logits[own] = sum(w * features[name][own].astype(float) for name, w in weights.items())
    # In a small index of one's own subjects, each is nobody's neighbour, and only its text counts.
    is_close = (features["context"] ** 2 >= _CLOSE) & (features["votes"] ** 2 >= 0.5)
    least = _LEAST_SCORE_UNNAMED * (is_close & (found.kinds == UNNAMED_SUBJECT))
    return np.maximum(1 / (1 + np.exp(-logits)), least)


@cache
def _weights() -> list[dict[str, float]]:
    return list(json.loads(WEIGHTS.read_text("ascii")).values())


def _best_namesakes(found: Candidates, scores: np.ndarray) -> np.ndarray:
    """Whether each mention's article is the best of those that its words may mean.

    Of the plausible ones, that is the one that the rest of the text fits best, however well known
    another is. A plural is read as such only where no title has that spelling.
    """
    phrases, features = found.mentions.phrases, found.features
    fit = features["context"] + features["neighbourhood"]
    firsts, is_plausible = phrases.firsts, scores[found.owners] >= _LEAST_SCORE
    order = np.lexsort((-fit[found.owners], phrases.is_plural, ~is_plausible, firsts))
    is_best = np.zeros(len(firsts), bool)
    is_best[order] = np.diff(firsts[order], prepend=-1) > 0
    return is_best


def _places(found: Candidates, wanted: np.ndarray) -> dict[int, list[tuple[int, int]]]:
    """Where the text has each candidate's wanted mentions, and the surname of a full name."""
    phrases, words = found.mentions.phrases.take(wanted), found.words
    owners = found.owners[wanted]
    is_full = found.mentions.bits[wanted] & PERSON > 0
    alone, of_name = _surnames(words, phrases.lasts[is_full])
    free = ~np.isin(alone, phrases.lasts)
    owners = np.concatenate([owners, owners[is_full][of_name[free]]])
    firsts, lasts = (np.concatenate([ends, alone[free]]) for ends in phrases[:2])
    order, places = np.argsort(firsts), dict[int, list[tuple[int, int]]]()
    spans = zip(
        words.starts[firsts[order]].tolist(), words.ends[lasts[order]].tolist(), strict=True
    )
    for owner, span in zip(owners[order].tolist(), spans, strict=True):
        places.setdefault(owner, []).append(span)
    return places


def _surnames(words: Tokens, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words that repeat a name's last one in the same text, and that name's number."""
    in_text = words.hashes + words.texts
    keys, names = np.unique(in_text[lasts], return_index=True)
    continues = np.roll(words.is_capital & (words.gaps == JOINED), -1)
    # A short capitalised word before it may be "Mr", and a longer one another's first name.
    follows = np.roll(words.is_capital & (words.ends - words.starts > 3), 1) & (
        words.gaps == JOINED
    )
    capitals = np.flatnonzero((words.cases == CAPITALISED) & ~continues & ~follows)
    places = places_in(keys, in_text[capitals])
    return capitals[places >= 0], names[places[places >= 0]]


def _title_terms(gazetteer: Gazetteer, articles: np.ndarray) -> dict[int, set[int]]:
    distinct = np.unique(articles)
    starts, terms, _ = (part.tolist() for part in gazetteer.title_terms.take(distinct))
    return {a: set(terms[starts[at] : starts[at + 1]]) for at, a in enumerate(distinct.tolist())}


def _without_repeats(choices: list[Choice], titles: dict[int, set[int]]) -> list[Choice]:
    """Of "Inning" and "Innings" the better stays, and "Field gun" adds nothing to a named "Gun"."""
    kept, unnamed = list[Choice](), 0
    said = set[int]().union(*(titles[choice.article] for choice in choices if choice.mentions))
    for choice in choices:
        terms = titles[choice.article]
        if choice.mentions:
            if not (terms and any(terms == titles[other.article] for other in kept)):
                kept.append(choice)
        elif unnamed < _MOST_UNNAMED and said.isdisjoint(terms):
            kept.append(choice)
            said, unnamed = said | terms, unnamed + 1
    return kept
