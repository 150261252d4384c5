"""Chooses a text's tags: the likeliest of its candidates, and the names that it repeats."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.index.catalog import Listing
from esa_lucene.index.files import IndexFiles
from esa_lucene.naming.candidates import KINDS, Candidates, find_candidates
from esa_lucene.naming.gazetteer import PERSON, open_gazetteer
from esa_lucene.naming.repeated import repeated_names, short_forms
from esa_lucene.projection.space import Space
from esa_lucene.recipes.decisions import fitted_models
from esa_lucene.sparse.products import strongest
from esa_lucene.sparse.rows import Rows

_NEIGHBOURS, _MOST_UNNAMED = 20, 2
_LEAST_SCORES, _LEAST_WITHOUT_AN_ARTICLE = np.array([0.6, 0.65, 0.75]), 0.75
"""The first are by the kind of a candidate. A tag that is less expected needs more."""
NO_ARTICLE = -1


class Choice(NamedTuple):
    article: int
    """Its ordinal, or `NO_ARTICLE` for a name that the index lacks."""
    score: float
    mentions: list[tuple[int, int]]
    """For a name without an article, the whole name comes first."""


def nearest_articles(vectors: Rows, space: Space) -> Rows:
    """The heaviest articles of each vector, by their ordinals, with weights that add up to 1."""
    best = strongest(vectors.where(vectors.columns < space.count("article")), _NEIGHBOURS)
    weights = best.weights / best.spread(best.sums(best.weights))
    return Rows.of(best.starts, space.ordinals[best.columns], weights)


def chances(found: Candidates) -> np.ndarray:
    """That each candidate is right. Namesakes share their chance with "none of these"."""
    odds = np.zeros(len(found.kinds))
    for kind, name in enumerate(KINDS):
        model, chosen = fitted_models("tags")[name], np.flatnonzero(found.kinds == kind)
        odds[chosen] = model.log_odds(
            {name: found.features[name][chosen] for name in model.weights}
        )
    return np.exp(odds) / (1 + np.bincount(found.rivals, np.exp(odds))[found.rivals])


def choose_tags(
    texts: Sequence[str], neighbours: Rows, files: IndexFiles, top: int
) -> list[list[Choice]]:
    """At most `top` tags for each text, the best first. `neighbours` are those that
    `nearest_articles` gives for the texts."""
    gazetteer = open_gazetteer(files)
    found = find_candidates(texts, neighbours, gazetteer, files.analyzer)
    scores, words, phrases = chances(found), found.capitals.words, found.mentions.phrases
    kept = np.flatnonzero(scores >= _LEAST_SCORES[found.kinds])
    named = kept[kept < len(phrases.firsts)]
    whole = named[phrases.firsts[named] < phrases.lasts[named]]
    persons = whole[found.mentions.bits[whole] & PERSON > 0]
    surnames, of_person = short_forms(
        found.capitals, phrases.lasts[persons], (phrases.firsts[whole], phrases.lasts[whole])
    )
    # A surname counts for the person whom the text names in full, and for no namesake.
    namesakes = named[np.isin(phrases.firsts[named], surnames)]
    kept, named = np.setdiff1d(kept, namesakes), np.setdiff1d(named, namesakes)
    owners = np.concatenate([named, persons[of_person]])
    firsts, lasts = (np.concatenate([ends[named], surnames]) for ends in phrases[:2])
    columns = found.texts[owners], found.articles[owners], words.starts[firsts], words.ends[lasts]
    places = defaultdict[tuple[int, int], list[tuple[int, int]]](list)
    for text, article, start, end in np.transpose(columns).tolist():
        places[text, article].append((start, end))
    best, chosen = dict[tuple[int, int], float](), [list[Choice]() for _ in texts]
    for at in kept.tolist():
        tag = found.texts.item(at), found.articles.item(at)
        best[tag] = max(scores.item(at), best.get(tag, 0))
    for (text, article), score in best.items():
        chosen[text].append(Choice(article, score, sorted(places[text, article])))
    for text, score, mentions in repeated_names(found.capitals, (firsts, lasts)):
        chosen[text] += [Choice(NO_ARTICLE, score, mentions)] * (score >= _LEAST_WITHOUT_AN_ARTICLE)
    titles = {a: frozenset(gazetteer.title_terms.row(a)[0].tolist()) for _, a in best}
    titles[NO_ARTICLE] = frozenset()
    return [_without_repeats(choices, titles)[:top] for choices in chosen]


def listings(
    texts: Sequence[str], chosen: list[list[Choice]], files: IndexFiles
) -> list[list[Listing]]:
    """The id, title and abstract of each choice. A name without an article has only a title."""
    listed = files.catalog.listings({choice.article for choices in chosen for choice in choices})

    def listing(text: str, choice: Choice) -> Listing:
        if choice.article in listed:
            return listed[choice.article]
        return Listing("", " ".join(text[slice(*choice.mentions[0])].split()), "")

    return [
        [listing(text, choice) for choice in of_text]
        for text, of_text in zip(texts, chosen, strict=True)
    ]


def _without_repeats(choices: list[Choice], titles: dict[int, frozenset[int]]) -> list[Choice]:
    """The best first. "Tory" and "Tories" are one tag, and "Field gun" adds nothing to a named
    "Gun"."""
    kept, by_title, unnamed = list[Choice](), dict[frozenset[int], Choice](), 0
    said = set[int]().union(*(titles[choice.article] for choice in choices if choice.mentions))
    for choice in sorted(choices, key=lambda choice: -choice.score):
        terms = titles[choice.article]
        if choice.mentions and terms in by_title:
            by_title[terms].mentions[:] = sorted(by_title[terms].mentions + choice.mentions)
        elif choice.mentions:
            kept.append(choice)
            by_title |= {terms: choice} if terms else {}
        elif unnamed < _MOST_UNNAMED and said.isdisjoint(terms):
            kept.append(choice)
            said, unnamed = said | terms, unnamed + 1
    return kept
