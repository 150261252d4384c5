"""Where texts may name articles, and what their spelling and capitals say for each."""

from typing import NamedTuple

import numpy as np

from esa_lucene.naming.capitals import Capitals
from esa_lucene.naming.gazetteer import (
    ACRONYM,
    ALIAS,
    COMMON_NOUN,
    FIRST_CAPITAL,
    INITIALS,
    LAST_CAPITAL,
    PERSON,
    QUALIFIED,
    Gazetteer,
)
from esa_lucene.naming.phrases import COMPANY_FORMS, Phrases, find_phrases
from esa_lucene.text.tokens import places_in, text_keys


class Mentions(NamedTuple):
    """Each array has a value for each pair of a phrase and an article that it may mean."""

    phrases: Phrases
    articles: np.ndarray
    bits: np.ndarray
    """As in `Gazetteer.senses`."""


def find_mentions(capitals: Capitals, gazetteer: Gazetteer) -> Mentions:
    """The longest names in the texts that have the capitals of their articles, in order. A text
    that has no capitals of its own choice may have a name in lower case."""
    words, is_capital = capitals.words, capitals.words.is_capital
    found = find_phrases(words, gazetteer.keys)
    senses = gazetteer.senses.take(found.names)
    found, bits = found.take(senses.spread(np.arange(senses.height))), senses.weights.astype(int)
    firsts, lasts = found[:2]
    as_a_name = is_capital[firsts] >= (bits & FIRST_CAPITAL > 0)
    as_a_name &= is_capital[lasts] >= (bits & LAST_CAPITAL > 0)
    is_careless = (words.totals(capitals.is_chosen) == 0)[words.texts[firsts]]
    as_a_name |= is_careless & ~(capitals.is_ordinary[firsts] & capitals.is_ordinary[lasts])
    as_a_name = np.where(bits & ACRONYM, words.is_upper[lasts], as_a_name)
    kept = np.flatnonzero((bits & COMMON_NOUN > 0) | as_a_name & ~found.is_plural)
    kept = kept[found.take(kept).outermost(len(words))]
    kept = kept[np.argsort(firsts[kept], kind="stable")]
    return Mentions(found.take(kept), senses.columns[kept], bits[kept])


def mention_features(
    mentions: Mentions, capitals: Capitals, gazetteer: Gazetteer
) -> dict[str, np.ndarray]:
    """What tells whether each phrase means its article, apart from what its text is about."""
    words, (firsts, lasts, names, is_plural), bits = capitals.words, mentions.phrases, mentions.bits
    is_one_word, (lower, capital) = firsts == lasts, gazetteer.uses[names, :2].T
    is_company = np.append(places_in(np.sort(text_keys(COMPANY_FORMS)), words.hashes) >= 0, False)
    goes_on, follows = capitals.lasts[lasts] > lasts, capitals.firsts[firsts] < firsts
    follows &= ~(capitals.is_forced & capitals.is_ordinary)[firsts - 1]  # As in "Visit Paris".
    goes_on &= ~is_company[lasts + 1] | (bits & (PERSON | COMMON_NOUN) > 0)  # "Sony Corp" is Sony.
    # What the rest of the text makes of a lone word: a surname, or a firm and no caterpillar.
    in_text = np.unique(words.hashes + words.texts, return_inverse=True)[1]
    ends_a_name = (capitals.firsts < capitals.lasts) & (capitals.lasts == np.arange(len(words)))
    is_surname = ends_a_name & ~np.roll(capitals.is_ordinary, 1)
    is_surname &= (capitals.in_persons[0][capitals.firsts] > 0) | (capitals.in_persons[2] > 0)
    # "Duke of Wellington" is neither.
    is_link = capitals.is_among("preposition") & (words.sizes == 2) & capitals.is_joined
    is_link &= np.roll(words.is_capital & capitals.is_a_noun & ~capitals.is_among(), 1)
    is_link = np.append(is_link & np.roll(words.is_capital & capitals.is_joined, -1), False)
    is_ordinary = capitals.is_ordinary[firsts] & capitals.is_ordinary[lasts]
    first_names, _, surnames = (np.log1p(n[lasts]) * is_one_word for n in capitals.in_persons)
    return {
        "qualified": bits & QUALIFIED > 0,
        "alias": bits & ALIAS > 0,
        "initials": bits & INITIALS > 0,
        "acronym": bits & ACRONYM > 0,
        "person": bits & PERSON > 0,
        "ambiguous": gazetteer.is_ambiguous[names],
        "namesakes": np.log(gazetteer.senses.starts[names + 1] - gazetteer.senses.starts[names]),
        "several words": ~is_one_word,
        "three words": lasts - firsts > 1,
        "plural": is_plural,
        "usually lower case": lower / (lower + capital + 1),
        "chosen capital": capitals.is_chosen[lasts],
        "lower case": ~words.is_capital[lasts],
        "ordinary word": (is_ordinary | (lower > capital)) & ~capitals.is_chosen[lasts],
        "after a title": follows & capitals.is_a_noun[firsts - 1] & ~is_one_word,
        "after a name": follows & ~capitals.is_a_noun[firsts - 1],
        "ends a name": follows & is_one_word,
        "before a link": is_link[lasts + 1],
        "after a link": is_link[firsts - 1],
        "name goes on": goes_on,
        "surname elsewhere": is_one_word & (np.bincount(in_text, is_surname)[in_text[lasts]] > 0),
        "name elsewhere": np.bincount(in_text, capitals.is_chosen)[in_text[lasts]] > 0,
        "first name": first_names,
        "surname": surnames,
        "first name after a preposition": first_names * capitals.follows("preposition")[firsts],
        "after a preposition": capitals.follows("preposition")[firsts],
        "after an article": capitals.follows("article")[firsts],
        "after a modal": capitals.follows("modal", "gendered")[firsts],
        "early": 1 / (1 + (firsts - words.edges[words.texts[firsts]]) / 15),
    }
