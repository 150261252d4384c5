"""The proper names that a text repeats, in full or by their last word. An index lacks most."""

from collections.abc import Iterator

import numpy as np

from esa_lucene.naming.capitals import Capitals
from esa_lucene.recipes.decisions import Features, fitted_models
from esa_lucene.text.tokens import places_in

Spans = tuple[np.ndarray, np.ndarray]
"""The first and the last words of some phrases."""


def short_forms(
    capitals: Capitals, lasts: np.ndarray, taken: Spans
) -> tuple[np.ndarray, np.ndarray]:
    """The words that stand for some names that end in `lasts`, as "Blair" and "Mr Blair" do, and
    the number of each one's name. Those in the `taken` phrases do not."""
    words = capitals.words
    in_text, before = words.hashes + words.texts, np.arange(len(words)) - 1
    keys, names = np.unique(in_text[lasts], return_index=True)
    # What goes before it may be a title, but not another's first name.
    is_titled = capitals.is_a_noun[before] | (words.sizes <= 3)[before]
    is_alone = (capitals.firsts > before) | is_titled & (capitals.in_persons[0][before] < 2)
    is_free = words.is_capital & (capitals.lasts == before + 1) & ~_inside(len(words), taken)
    found = np.flatnonzero(is_free & is_alone)
    places = places_in(keys, in_text[found])
    return found[places >= 0], names[places[places >= 0]]


def repeated_names(
    capitals: Capitals, taken: Spans
) -> Iterator[tuple[int, float, list[tuple[int, int]]]]:
    """For each name that is in none of the `taken` phrases: its text, the chance that it is a whole
    proper name, and its places, of which the first has it in full."""
    words, (firsts, lasts), names, features = capitals.words, *name_candidates(capitals, taken)
    scores = fitted_models("tags")["name without an article"].chances(features)[1].tolist()
    spans = list(zip(words.starts[firsts].tolist(), words.ends[lasts].tolist(), strict=True))
    edges = np.searchsorted(names, np.arange(len(scores) + 1)).tolist()
    for first, end, score in zip(edges, edges[1:], scores, strict=False):
        yield words.texts.item(firsts[first]), score, spans[first:end]


def name_candidates(capitals: Capitals, taken: Spans) -> tuple[Spans, np.ndarray, Features]:
    """The mentions of the repeated names, the rising number of each one's name, and each name's
    features."""
    words = capitals.words
    lasts = np.flatnonzero(capitals.is_in_a_name & (capitals.lasts == np.arange(len(words))))
    lasts = lasts[~_inside(len(words), taken)[lasts] & (words.sizes > 1)[lasts]]
    firsts = capitals.firsts[lasts]
    # A short form stands for the first full name that ends in it.
    is_short = np.isin(lasts, short_forms(capitals, lasts, taken)[0])
    in_text = words.singulars + words.texts
    is_full = ~is_short | (firsts < lasts) & capitals.is_chosen[firsts]
    order = np.lexsort((firsts, ~is_full, is_short, in_text[lasts]))
    firsts, lasts, is_short = firsts[order], lasts[order], is_short[order]
    _, leaders, names = np.unique(in_text[lasts], return_index=True, return_inverse=True)
    is_same = is_short | (words.hashes[lasts - 1] == words.hashes[lasts[leaders] - 1][names])
    is_kept = is_same & (np.bincount(names, is_same)[names] > 1)
    firsts, lasts = firsts[is_kept], lasts[is_kept]
    _, leaders, names = np.unique(names[is_kept], return_index=True, return_inverse=True)
    first, last, counts = firsts[leaders], lasts[leaders], np.bincount(names)
    is_one_word = first == last
    ends_a_phrase = np.roll(capitals.is_function_word | ~capitals.is_joined, -1)
    is_person = (capitals.in_persons[0][first] > 0) & ~is_one_word
    features = {
        "several words": ~is_one_word,
        "four words": last - first > 2,
        "first name": is_person,
        "usually lower case": capitals.lower_share[last],
        "lone ordinary word": is_one_word & capitals.is_ordinary[last],
        "acronym": words.is_upper[last],
        "digits": np.array(
            [any(map(str.isdigit, word)) for word in words.written(last, last)], bool
        ),
        "two letters": is_one_word & (words.sizes == 2)[last],
        "opens ordinarily": ~is_one_word & capitals.is_ordinary[first],
        "chosen capitals": np.bincount(names, capitals.is_chosen[lasts]) / counts,
        "ends a phrase": is_one_word * np.bincount(names, ends_a_phrase[lasts]) / counts,
        "bias": np.ones(len(counts)),
    }
    return (firsts, lasts), names, features


def _inside(size: int, spans: Spans) -> np.ndarray:
    """Whether each word is in one of some phrases."""
    opened, closed = (np.bincount(ends, minlength=size + 1) for ends in (spans[0], spans[1] + 1))
    return np.cumsum(opened - closed)[:size] > 0
