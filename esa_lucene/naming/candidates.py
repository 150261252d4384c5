"""The articles that might be a text's tags, each with the evidence for it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.index.analysis import Analyzer
from esa_lucene.naming.gazetteer import COMMON_NOUN, INITIALS, PERSON, QUALIFIED, Gazetteer
from esa_lucene.naming.mentions import Mentions, find_mentions
from esa_lucene.naming.profiles import cosines, term_rows, tf_idf
from esa_lucene.sparse.products import Matrix, product
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.tokens import Tokens

KINDS = PROPER_NAME, NAMED_SUBJECT, UNNAMED_SUBJECT = range(3)
_SUBJECTS_TRIED, _FEWEST_VOTES = 12, 0.08
_FAR_NEIGHBOURHOOD, _CLOSE_NEIGHBOURHOOD = 0.008, 0.04
_TITLE_OVER_NEIGHBOURHOOD = 15
# Markup, addresses, and a news agency's credit: "(AP) AP -" or "PARIS (AFP) -".
_NO_PROSE = re.compile(
    r"<[/a-zA-Z][^<>\n]{0,500}>|&lt;[/a-zA-Z].{0,500}?&gt;|(?:https?://|www\.)\S+|@[\w.-]+"
    r"|&\w{2,6};|#\d{2,4};|\(([A-Z][\w. ]{1,20})\)\s{1,3}(?:\1 )?--? "
)


class Candidates(NamedTuple):
    """Pairs of a text and an article, in that order."""

    texts: np.ndarray
    articles: np.ndarray
    kinds: np.ndarray
    features: dict[str, np.ndarray]
    lacks_support: np.ndarray
    """Whether it may well be a namesake, and too little else in the text speaks for it."""
    mentions: Mentions
    owners: np.ndarray
    """The candidate of each mention."""
    words: Tokens


def prose(text: str) -> str:
    """The text with blanks for what says nothing of its subject. All else keeps its place."""
    return _NO_PROSE.sub(lambda found: ("." if found[1] else ",").ljust(len(found[0])), text)


def find_candidates(
    texts: Sequence[str], neighbours: Rows, gazetteer: Gazetteer, analyzer: Analyzer
) -> Candidates:
    """The articles that each text names, and the subjects of its `neighbours`: the articles that
    are heaviest in its vector, with weights that add up to 1."""
    words, size = Tokens(texts, for_names=True), len(gazetteer.is_general)
    mentions = find_mentions(words, gazetteer)
    phrases = mentions.phrases
    votes = product(neighbours, Matrix(gazetteer.subjects, size), _SUBJECTS_TRIED)
    votes = votes.where(votes.weights >= _FEWEST_VOTES)
    named = words.texts[phrases.firsts].astype(np.int64) * size + mentions.articles
    voted = votes.spread(np.arange(len(texts))) * size + votes.columns
    pairs, places = np.unique(np.concatenate([named, voted]), return_inverse=True)
    owners, (of_text, articles) = places[: len(named)], np.divmod(pairs, size)

    def of_mentions(values: np.ndarray) -> np.ndarray:
        """The largest of a candidate's mentions' values, or 0."""
        largest = np.zeros(len(pairs), np.float32)
        np.maximum.at(largest, owners, values.astype(np.float32))
        return largest

    counts = term_rows(texts, analyzer, gazetteer.terms)
    starts = np.searchsorted(of_text, np.arange(len(texts) + 1))
    tables = gazetteer.profiles, gazetteer.title_terms, gazetteer.idf
    fit = cosines(tf_idf(counts, gazetteer.idf), neighbours, starts, articles, *tables)
    times = np.bincount(owners, minlength=len(pairs))
    shares = np.bincount(places[len(named) :], votes.weights, len(pairs))
    title = gazetteer.title_terms.take(articles)
    lower, capital = gazetteer.uses[phrases.names].T
    words_before = phrases.firsts - words.edges[words.texts[phrases.firsts]]
    is_qualified = 1 - of_mentions(mentions.bits & QUALIFIED == 0) - (times == 0)
    features = {
        "constant": np.ones(len(pairs)),
        "cosine": np.sqrt(fit[:, 0]),
        "context": np.sqrt(fit[:, 1]),
        "shared terms": np.log1p(fit[:, 2]),
        "neighbourhood": np.sqrt(fit[:, 3]),
        "title among neighbours": np.sqrt(fit[:, 4]),
        "votes": np.sqrt(shares),
        "popularity": np.log1p(np.minimum(gazetteer.popularity[articles] * 1e5, 3000)),
        "coherence": np.sqrt(gazetteer.coherence[articles]),
        "burstiness": title.sums(gazetteer.burstiness[title.columns]) / np.maximum(title.sizes, 1),
        "article length": np.log(np.clip(gazetteer.lengths[articles], 0.1, 4)),
        "text length": np.log(np.clip(counts.sizes[of_text], 5, 300)),
        "mentions": np.log(np.clip(times, 1, 10)),
        "early": of_mentions(1 / (1 + words_before / 15)),
        "several words": of_mentions(phrases.lasts > phrases.firsts),
        "clear case": of_mentions(mentions.is_clear),
        "usually lower case": of_mentions(lower / (lower + capital + 1)),
        "ambiguous": of_mentions(gazetteer.is_ambiguous[phrases.names]),
        "qualified": is_qualified,
        "initials": 1 - of_mentions(mentions.bits & INITIALS == 0) - (times == 0),
    }
    is_proper = of_mentions(mentions.bits & COMMON_NOUN == 0) > of_mentions(
        mentions.bits & COMMON_NOUN > 0
    )
    kinds = np.where(times == 0, UNNAMED_SUBJECT, np.where(is_proper, PROPER_NAME, NAMED_SUBJECT))
    # An index lacks most people and small places, so for those the name alone will not do. Nor does
    # it for "Dolphins" at the start of a sentence, or for a boot in a text on computers.
    shared, neighbourhood = fit[:, 2], fit[:, 3]
    is_guess = is_qualified + features["initials"] > 0
    is_obscure = (gazetteer.popularity[articles] == 0) & (
        of_mentions(phrases.lasts - phrases.firsts) < 2
    )
    is_obscure |= of_mentions(mentions.bits & PERSON) > 0
    # Nor where the nearest articles have the name and nothing else of it, as Michael Jordan's has.
    is_obscure |= fit[:, 4] > _TITLE_OVER_NEIGHBOURHOOD * neighbourhood + features["several words"]
    for_a_noun = np.where(features["clear case"], neighbourhood < _FAR_NEIGHBOURHOOD, 2)
    has_context = np.diff(words.edges)[of_text] > title.sizes + 3
    needed = np.maximum(np.where(is_proper, is_obscure, for_a_noun) * has_context, 2 * is_guess)
    # "Warm up first" names no album.
    is_forced = is_proper & (features["clear case"] == 0) & (counts.sizes[of_text] > title.sizes)
    needed = np.maximum(needed, is_forced)
    is_implied = (neighbourhood >= _CLOSE_NEIGHBOURHOOD) & np.where(is_guess, is_proper, shared > 0)
    lacks_support = np.where(times > 0, (shared < needed) & ~is_implied, shared < has_context)
    return Candidates(of_text, articles, kinds, features, lacks_support, mentions, owners, words)
