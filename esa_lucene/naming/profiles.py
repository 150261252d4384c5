"""Each article's heaviest terms, by which it is seen to fit a text or not."""

from collections.abc import Sequence

import numpy as np

from esa_lucene.index.analysis import Analyzer
from esa_lucene.index.files import Block
from esa_lucene.kernels import Float32s, Int32s, Int64s, OutInt32s, kernel
from esa_lucene.sparse.rows import Rows
from esa_lucene.sparse.selection import largest
from esa_lucene.text.english import stop_list
from esa_lucene.text.tokens import places_in, text_keys

TERMS_AN_ARTICLE = 80
# An entry has the root of its weight in the high bits, so that entries compare as weights do.
_TERM_BITS, _STEPS, _HIGHEST_STEP = 22, 20, 511
_TERM_MASK = (1 << _TERM_BITS) - 1
_TF_POWER = 0.7
_ARTICLES_A_RAREST_TERM = 60_000


def read_profiles(block: Block, analyzer: Analyzer, articles: int) -> dict[str, np.ndarray]:
    """The sorted keys of the terms, their idf and burstiness, and each ordinal's entries."""
    size = len(block.ordinals)
    terms, frequencies = block.reader.vocabulary(min(1 + size // _ARTICLES_A_RAREST_TERM, 10))
    common = stop_list("common" if analyzer.language == "en" else "none")
    left_out = {term for terms in analyzer.terms(sorted(common)) for term in terms}
    wanted = np.array([term not in left_out and not term[:1].isdigit() for term in terms], bool)
    chosen = largest(frequencies * wanted, _TERM_MASK)
    keys, firsts = np.unique(text_keys([terms[at] for at in chosen]), return_index=True)
    chosen = chosen[firsts]
    idf = np.log((size + 1) / frequencies[chosen]).astype(np.float32)
    entries, done = np.zeros(articles * TERMS_AN_ARTICLE, np.int32), 0
    least, burstiness = np.zeros(articles, np.int32), np.zeros(len(keys), np.float32)
    numbers = np.argsort(chosen)  # Lucene reads terms soonest in their own order.
    for tf in block.reader.postings([terms[at] for at in chosen[numbers]]):
        own = numbers[done : (done := done + tf.height)]
        burstiness[own] = np.log((tf.sums(tf.weights) + 3) / (tf.sizes + 2))
        steps = np.minimum(
            _STEPS * np.sqrt(tf.weights**_TF_POWER * tf.spread(idf[own])), _HIGHEST_STEP
        )
        offered = steps.astype(np.int32) << _TERM_BITS | tf.spread(own.astype(np.int32))
        _keep_heaviest(block.ordinals[tf.columns], offered, entries, least)
    return {"terms": keys, "idf": idf, "burstiness": burstiness, "profiles": entries}


def term_rows(texts: Sequence[str], analyzer: Analyzer, keys: np.ndarray) -> Rows:
    """How often each text has each of the terms with these keys."""
    terms, counts = analyzer.counts(texts)
    columns = places_in(keys, text_keys(terms))[counts.columns]
    return counts.with_columns(columns).where(columns >= 0)


def tf_idf(counts: Rows, idf: np.ndarray) -> Rows:
    """Unit rows that are weighted as the profiles are."""
    return counts.with_weights(counts.weights**_TF_POWER * idf[counts.columns]).unit()


@kernel
def _keep_heaviest(articles: Int32s, offered: Int32s, heaps: OutInt32s, least: OutInt32s) -> None:
    for number in range(len(articles)):
        article, entry = articles[number], offered[number]
        if entry > least[article]:
            first, at = article * TERMS_AN_ARTICLE, 0
            while 2 * at + 1 < TERMS_AN_ARTICLE:
                child = 2 * at + 1
                if child + 1 < TERMS_AN_ARTICLE:
                    child += heaps[first + child + 1] < heaps[first + child]
                if heaps[first + child] >= entry:
                    break
                heaps[first + at], at = heaps[first + child], child
            heaps[first + at] = entry
            least[article] = heaps[first]


@kernel
def cosines(
    texts: Rows,
    neighbours: Rows,
    starts: Int64s,
    articles: Int32s,
    profiles: Int32s,
    title_terms: Rows,
    idf: Float32s,
) -> np.ndarray:
    """Five figures for each of the `articles`, of which each text has those from its `starts`.

    They are the cosine with the text; the same without the terms of the article's title; the
    number of those other terms that the two share; the mean cosine with the text's other
    `neighbours`, whose weights add up to 1, without the title; and the title's part of that.
    """
    found = np.zeros((len(articles), 5), np.float32)
    slots = np.zeros(len(idf) + 1, np.int32)
    for text in range(len(starts) - 1):
        if starts[text] == starts[text + 1]:
            continue
        entries = range(texts.starts[text], texts.starts[text + 1])
        nearest = range(neighbours.starts[text], neighbours.starts[text + 1])
        room = 1 + len(entries) + len(nearest) * TERMS_AN_ARTICLE
        terms, weights, used = np.empty(room, np.int32), np.zeros((room, 2), np.float32), 1
        for at in entries:
            slots[texts.columns[at]], terms[used] = used, texts.columns[at]
            weights[used, 0], used = texts.weights[at], used + 1
        for at in nearest:
            first = neighbours.columns[at] * TERMS_AN_ARTICLE
            profile, square = profiles[first : first + TERMS_AN_ARTICLE], 1e-9
            for entry in profile:
                square += float((entry >> _TERM_BITS) ** 2) ** 2
            factor = neighbours.weights[at] / np.sqrt(square)
            for entry in profile:
                term = entry & _TERM_MASK
                if not slots[term]:
                    slots[term], terms[used], used = used, term, used + 1
                weights[slots[term], 1] += factor * (entry >> _TERM_BITS) ** 2
        for number in range(starts[text], starts[text + 1]):
            article = articles[number]
            title = title_terms.columns[
                title_terms.starts[article] : title_terms.starts[article + 1]
            ]
            whole, context, shared, around, square, untitled = 0.0, 0.0, 0, 0.0, 1e-9, 0.0
            by_title, titled = 0.0, 0.0
            for entry in profiles[article * TERMS_AN_ARTICLE : (article + 1) * TERMS_AN_ARTICLE]:
                term, weight = entry & _TERM_MASK, float((entry >> _TERM_BITS) ** 2)
                square += weight * weight
                slot = slots[term]
                if slot:
                    whole += weight * weights[slot, 0]
                    in_title = False
                    for own in title:
                        in_title |= own == term
                    if in_title:
                        by_title += weight * weights[slot, 1]
                        titled += weight * weight
                    else:
                        context += weight * weights[slot, 0]
                        shared += weight * weights[slot, 0] > 0
                        around += weight * weights[slot, 1]
                        untitled += weight * weight
            length = np.sqrt(square)
            for at in nearest:
                if neighbours.columns[at] == article:
                    around -= neighbours.weights[at] * untitled / length
                    by_title -= neighbours.weights[at] * titled / length
            found[number, 0], found[number, 1] = whole / length, context / length
            found[number, 2], found[number, 3] = shared, max(around, 0.0) / length
            found[number, 4] = max(by_title, 0.0) / length
        for slot in range(1, used):
            slots[terms[slot]] = 0
    return found
