"""The articles that might be a text's tags, each with the evidence for it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.index.analysis import Analyzer
from esa_lucene.naming.capitals import Capitals
from esa_lucene.naming.gazetteer import COMMON_NOUN, Gazetteer
from esa_lucene.naming.mentions import Mentions, find_mentions, mention_features
from esa_lucene.naming.profiles import cosines, term_rows, tf_idf
from esa_lucene.sparse.products import Matrix, product
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.tokens import Tokens

KINDS = "proper name", "named subject", "unnamed subject"
_SUBJECTS_TRIED, _FEWEST_VOTES, _PER_ARTICLES = 12, 0.08, 10_000
_ENOUGH = {"context": 0.25, "neighbourhood": 0.2}
"""A name that fits its text better than this is no likelier: a film fits its subject too."""
# Markup, addresses, and a news agency's credit: "(AP) AP -" or "PARIS (AFP) -".
_NO_PROSE = re.compile(
    r"<[/a-zA-Z][^<>\n]{0,500}>|&lt;[/a-zA-Z].{0,500}?&gt;|(?:https?://|www\.)\S+|@[\w.-]+"
    r"|&\w{2,6};|#\d{2,4};|\(([A-Z][\w. ]{1,20})\)\s{1,3}(?:\1 )?--? "
)


class Candidates(NamedTuple):
    """One for each of the `mentions`, and then one for each subject that a text does not name."""

    texts: np.ndarray
    articles: np.ndarray
    kinds: np.ndarray
    """Places in `KINDS`."""
    rivals: np.ndarray
    """Equal for the namesakes that one phrase may mean."""
    features: dict[str, np.ndarray]
    mentions: Mentions
    capitals: Capitals


def prose(text: str) -> str:
    """The text with blanks for what says nothing of its subject. All else keeps its place."""
    return _NO_PROSE.sub(lambda found: ("." if found[1] else ",").ljust(len(found[0])), text)


def find_candidates(
    texts: Sequence[str], neighbours: Rows, gazetteer: Gazetteer, analyzer: Analyzer
) -> Candidates:
    """The articles that each text names, and the subjects of its `neighbours`: the articles that
    are heaviest in its vector, with weights that add up to 1."""
    words, size = Tokens(texts, for_names=True), len(gazetteer.is_general)
    capitals = Capitals(words, analyzer.language, gazetteer)
    mentions = find_mentions(capitals, gazetteer)
    votes = product(neighbours, Matrix(gazetteer.subjects, size), _SUBJECTS_TRIED)
    votes = votes.where(votes.weights >= _FEWEST_VOTES)
    named = words.texts[mentions.phrases.firsts].astype(np.int64) * size + mentions.articles
    voted = votes.spread(np.arange(len(texts))) * size + votes.columns
    pairs, places = np.unique(np.concatenate([named, voted]), return_inverse=True)
    of_text, articles = np.divmod(pairs, size)
    times = np.bincount(places[: len(named)], None, len(pairs))
    counts = term_rows(texts, analyzer, gazetteer.terms)
    starts = np.searchsorted(of_text, np.arange(len(texts) + 1))
    tables = gazetteer.profiles, gazetteer.title_terms, gazetteer.idf
    fit = cosines(tf_idf(counts, gazetteer.idf), neighbours, starts, articles, *tables)
    title = gazetteer.title_terms.take(articles)
    qualifier, terms = gazetteer.qualifiers.take(articles), len(gazetteer.terms)
    in_texts = counts.spread(np.arange(len(texts)) * terms) + counts.columns
    is_said = np.isin(qualifier.spread(of_text * terms) + qualifier.columns, in_texts)
    of_title = title.sums(np.isin(title.spread(of_text * terms) + title.columns, in_texts))
    is_supported = qualifier.sums(is_said) > 0
    # In a small index, the one article with a qualifier does not make it usual.
    of_a_kind = qualifier.sums(qualifier.weights) * min(1, _PER_ARTICLES / size)
    of_pairs = {
        "qualifier in the text": is_supported,
        "usual qualifier": np.log1p(of_a_kind) * ~is_supported,
        "title's words in a short text": (of_title > 0) / np.sqrt(counts.sizes[of_text] + 1),
        "cosine": np.sqrt(fit[:, 0]),
        "context": np.sqrt(fit[:, 1]),
        "shared terms": np.log1p(fit[:, 2]),
        "neighbourhood": np.sqrt(fit[:, 3]),
        "title among neighbours": np.sqrt(fit[:, 4]),
        "votes": np.sqrt(np.bincount(places[len(named) :], votes.weights, len(pairs))),
        "popularity": np.log1p(np.minimum(gazetteer.popularity[articles] * 1e5, 3000)),
        "coherence": np.sqrt(gazetteer.coherence[articles]),
        "burstiness": title.sums(gazetteer.burstiness[title.columns]) / np.maximum(title.sizes, 1),
        "article length": np.log(np.clip(gazetteer.lengths[articles], 0.1, 4)),
        "text length": np.log(np.clip(counts.sizes[of_text] - title.sizes + 1, 1, 300)),
        "mentions": np.log(np.clip(times, 1, 10)),
        "bias": np.ones(len(pairs)),
    }
    rows = np.concatenate([places[: len(named)], unnamed := np.flatnonzero(times == 0)])
    features = {name: values[rows] for name, values in of_pairs.items()}
    for name, values in mention_features(mentions, capitals, gazetteer).items():
        features[name] = np.append(values, np.zeros(len(unnamed), values.dtype))
    kinds = np.append(mentions.bits & COMMON_NOUN > 0, np.full(len(unnamed), 2))
    rivals = np.append(mentions.phrases.firsts, len(words) + np.arange(len(unnamed)))
    fame = np.zeros(rivals.max(initial=0) + 1)
    np.maximum.at(fame, rivals, features["popularity"])
    features["a better known namesake"] = fame[rivals] - features["popularity"]
    for name, enough in _ENOUGH.items():
        features[name] = np.where(kinds, features[name], np.minimum(features[name], enough))
    # An index lacks most namesakes, so for these the rest of the text has more to say.
    for doubt in ("qualified", "usual qualifier", "person"):
        for name in ("shared terms", "neighbourhood", "text length"):
            features[f"{name} if {doubt}"] = features[name] * features[doubt]
    return Candidates(of_text[rows], articles[rows], kinds, rivals, features, mentions, capitals)
