"""Makes an index's gazetteer: its names, and then what the abstracts show of their use."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from esa_lucene.index.catalog import Catalog
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import ALL_ARTICLES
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
from esa_lucene.naming.phrases import COMPANY_FORMS, Phrases, find_phrases, plain_words
from esa_lucene.naming.profiles import cosines, read_profiles, term_rows
from esa_lucene.sparse.products import strongest
from esa_lucene.sparse.rows import Rows, offsets
from esa_lucene.text.tokens import CASELESS, Tokens, places_in, text_keys

_QUALIFIER = re.compile(
    rf" \([^()]*\)$|, [A-Z](?:(?! of | & | and )[^,])*$|,? (?:{'|'.join(COMPANY_FORMS)}|F\.C)\.?$"
)
_ABBREVIATION = re.compile(r"\b(?:[A-Z]{2,6}\b|(?:[A-Z]\.){2,5})")
_LISTS_MEANINGS = re.compile(r"\b(?:meanings|(?:can|may|might) mean)\b|\b(?:mean|refer).*:$")
_BIRTH = re.compile(r"\([^()]*\b(?:\d{4}|born)\b|\bborn\b")
_LINKS = ("OF", "THE", "AND", "FOR", "ON", "IN", "DE", "LA")
_LONGEST_NAME, _ABSTRACT_OPENING = 100, 200
_FEWEST_ABSTRACTS = 2000
_NAMERS_COMPARED, _USUAL_COHERENCE = 24, 0.06
_SENSE = np.dtype([("key", np.int64), ("article", np.int32), ("bits", np.int32)])
_SENTENCE_CASE, _SEVERAL_WORDS = 1 << 8, 1 << 9
# An anchor fits its article only in some contexts, as a title without its qualifier does.
_ANCHOR = ALIAS | QUALIFIED


def bare(title: str) -> str:
    """A title without what tells it from its namesakes, as "(band)", ", Texas" or "Inc." do."""
    return _QUALIFIER.sub("", title)


def build_gazetteer(files: IndexFiles) -> Gazetteer:
    """It reads the catalog twice, and all postings once."""
    articles, block = files.catalog.article_count(), files.block(ALL_ARTICLES)
    profiles = read_profiles(block, files.analyzer, articles)
    is_indexed = np.zeros(articles, bool)
    is_indexed[block.ordinals] = True
    parts, known, ambiguous, title_terms, persons, qualifiers = [], [], [], [], [], []
    left_out = np.unique(text_keys(plain_words(files.analyzer.language)))
    for pages in files.catalog.articles():
        names, titles = [], []
        for ordinal, title, abstract, is_disambiguation in pages:
            own = []
            if is_disambiguation or (" " not in title and _LISTS_MEANINGS.search(abstract, 0, 100)):
                ambiguous.append(bare(title))
            elif is_indexed[ordinal]:
                own = list(_names(title, abstract))
            names += [(name, ordinal, bits) for name, bits in own]
            titles.append(
                " ".join(name for name, bits in own if bits & (ALIAS | INITIALS) != ALIAS)
            )
        senses, keys = _senses(names, left_out)
        parts.append(senses)
        words = Tokens([abstract for _, _, abstract, _ in pages], for_names=True)
        known += [keys, np.unique(words.hashes[words.is_lower])]
        persons.append(_persons_words([name for name, _, bits in names if bits & PERSON]))
        brackets = [title.removeprefix(bare(title)) for _, title, _, _ in pages]
        qualifiers.append(term_rows(brackets, files.analyzer, profiles["terms"]))
        title_terms.append(term_rows(titles, files.analyzer, profiles["terms"]))
    aliases = np.zeros(articles)
    for names in _other_names(files.catalog):
        np.add.at(aliases, [article for _, article, _ in names], 1)
        senses, keys = _senses([name for name in names if is_indexed[name[1]]], left_out)
        parts.append(senses)
        known.append(keys)
    # With the 0, even an index that has no names has a key.
    keys, senses = np.unique(np.concatenate([[0], left_out, *known])), np.concatenate(parts)
    senses = senses[np.lexsort((senses["bits"], senses["article"], senses["key"]))]
    senses = senses[
        np.append(True, np.diff(senses["key"]) | np.diff(senses["article"]))[: len(senses)] != 0
    ]
    of_senses = places_in(keys, senses["key"])
    is_ambiguous = np.zeros(len(keys) + 1, bool)
    is_ambiguous[places_in(keys, text_keys(ambiguous))] = True
    uses, in_abstracts = _uses(files, keys, np.bincount(of_senses, minlength=len(keys)) > 0)
    is_general = _mark_common_nouns(senses, of_senses, uses, in_abstracts)
    # "The war" may be a link to one war, but a text that says so has not named it.
    is_lower_alias = senses["bits"] & (ALIAS | QUALIFIED | FIRST_CAPITAL | LAST_CAPITAL) == _ANCHOR
    kept = ~is_lower_alias | is_general[senses["article"]]
    senses, of_senses = senses[kept], of_senses[kept]
    named = _named_articles(senses, of_senses, in_abstracts, len(keys))
    titles_terms, lengths = Rows.stacked(title_terms), np.ones(articles, np.float32)
    lengths[block.ordinals] = (block.articles["words"] + 1) / (
        np.median(block.articles["words"]) + 1
    )
    starts = offsets(np.bincount(of_senses, minlength=len(keys)))
    told_by = Rows.stacked(qualifiers)
    of_persons = (places_in(keys, np.concatenate(part)) for part in zip(*persons, strict=True))
    in_persons = [np.bincount(found[found >= 0], minlength=len(keys)) for found in of_persons]
    return Gazetteer(
        keys=keys,
        uses=np.column_stack([uses, *in_persons]).astype(np.int32),
        is_function_word=(places_in(left_out, keys) >= 0) | (uses[:, 0] > max(articles / 50, 100)),
        is_ambiguous=is_ambiguous[:-1],
        senses=Rows.of(starts, senses["article"], senses["bits"]),
        subjects=Rows.side_by_side(
            [
                named.where(is_general[named.columns]),
                Rows.picking(np.where(is_general, np.arange(articles), -1)),
            ],
            (0, 0),
        ),
        is_general=is_general,
        popularity=(np.bincount(named.columns, minlength=articles) + aliases).astype("f")
        / articles,
        coherence=_coherence(named, profiles, titles_terms),
        lengths=lengths,
        title_terms=titles_terms,
        qualifiers=told_by.with_weights(np.bincount(told_by.columns)[told_by.columns]),
        **profiles,
    )


def _names(title: str, abstract: str) -> Iterator[tuple[str, int]]:
    """An article's title, also without accents, and its initials if the abstract gives them."""
    name = bare(title)
    is_person = " " in name and bool(_BIRTH.search(abstract, 0, _ABSTRACT_OPENING))
    bits = QUALIFIED * (name != title) | PERSON * is_person
    # Many languages write "el océano Pacífico" inside a sentence, as its abstract shows.
    lowered = name[:1].lower() + name[1:]
    is_lowered = " " in name and not lowered.islower() and f" {lowered}" in abstract
    yield lowered if is_lowered else name, bits
    if name.startswith("The "):  # Inside a sentence it is "the Beatles".
        yield f"the {name[4:]}", bits
    if name != title and title[-1] != ")":
        yield title, ALIAS
    if not name.isascii() and (" " in name or name in abstract[1:]):
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
        yield plain, ALIAS | bits
    # Where the name holds an abbreviation, the abstract's is that one.
    given = {*_ABBREVIATION.findall(abstract, 0, _ABSTRACT_OPENING)} - {*name.split()}
    if given and " " in name and not title.endswith(")"):
        words = name.upper().split()
        initials = {
            "".join(word[0] for word in words if word not in skipped) for skipped in ((), _LINKS)
        }
        for short in initials.intersection(short.replace(".", "") for short in given):
            yield short, ALIAS | INITIALS
            yield ".".join(short), ALIAS | INITIALS


def _persons_words(names: list[str]) -> list[np.ndarray]:
    """The keys of their first words, of their particles, and of their last words."""
    words = Tokens(names, for_names=True)
    is_first = words.opens_a_text
    return [words.hashes[chosen] for chosen in (is_first, words.is_lower, np.roll(is_first, -1))]


def _other_names(catalog: Catalog) -> Iterator[list[tuple[str, int, int]]]:
    for redirects in catalog.other_names("redirects"):
        yield [(bare(name), at, ALIAS | QUALIFIED * (bare(name) != name)) for name, at in redirects]
    for anchors in catalog.other_names("anchors"):
        yield [(name, at, _ANCHOR) for name, at in anchors]


def _senses(
    names: list[tuple[str, int, int]], left_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The senses of some names, and the keys of their words and beginnings."""
    names = [name for name in names if 1 < len(name[0]) <= _LONGEST_NAME and not name[0].isdigit()]
    words = Tokens([name for name, _, _ in names], for_names=True)
    sizes, keys = np.diff(words.edges), words.phrase_keys()
    is_acronym = words.totals(words.is_upper) == sizes
    is_informative = (places_in(left_out, words.hashes) < 0) & (words.sizes > 1)
    is_informative |= words.cases == CASELESS
    kept = (sizes > 0) & ((words.totals(is_informative) > 0) | is_acronym)
    firsts, lasts = words.edges[:-1][kept], words.edges[1:][kept] - 1
    senses = np.zeros(len(firsts), _SENSE)
    given = np.array([name[1:] for name in names], int).reshape(-1, 2)[kept]
    in_sentence_case = np.array([name[1:] == name[1:].lower() for name, _, _ in names], bool)
    senses["key"], senses["article"] = keys[lasts], given[:, 0]
    senses["bits"] = (
        given[:, 1]
        | ACRONYM * is_acronym[kept]
        | FIRST_CAPITAL * words.is_capital[firsts]
        | LAST_CAPITAL * words.is_capital[lasts]
        | _SENTENCE_CASE * in_sentence_case[kept]
        | _SEVERAL_WORDS * (lasts > firsts)
    )
    return senses, np.unique(np.concatenate([keys, words.hashes]))


def _uses(files: IndexFiles, keys: np.ndarray, is_name: np.ndarray) -> tuple[np.ndarray, Rows]:
    """`Gazetteer.uses`, and the names that each abstract has: with the weight 2 in lower case, 1 in
    lower case within a longer name, and -1 with a capital."""
    uses, rows = np.zeros((len(keys), 2), np.int32), []
    for pages in files.catalog.articles():
        words = Tokens(["" if page[3] else page[2] for page in pages], for_names=True)
        found = find_phrases(words, keys)
        is_lower = words.is_lower[found.firsts] & ~words.is_capital[found.lasts]
        is_capital = _stands_alone(words, found) & ~found.is_plural
        for column, counted in enumerate((is_lower, is_capital)):
            np.add.at(uses[:, column], found.names[counted], np.int32(1))
        weights = np.where(is_lower, 1, -1)
        is_named = is_name[found.names]
        weights[is_named] += found.take(is_named).outermost(len(words)) & is_lower[is_named]
        kept = np.flatnonzero(is_named & (is_lower | is_capital))
        kept = kept[np.argsort(found.firsts[kept], kind="stable")]
        starts = np.searchsorted(found.firsts[kept], words.edges)
        rows.append(Rows.of(starts, found.names[kept], weights[kept]))
    return uses, Rows.stacked(rows)


def _stands_alone(words: Tokens, found: Phrases) -> np.ndarray:
    """Whether a phrase has a capital that neither a sentence's start nor a longer name explains."""
    continues = np.append(words.is_capital & words.is_joined, False)
    follows = words.is_capital[found.firsts - 1] & words.is_joined[found.firsts]
    follows &= ~words.opens_a_sentence[found.firsts - 1]
    inside = ~words.opens_a_sentence[found.firsts]
    return words.is_capital[found.firsts] & inside & ~follows & ~continues[found.lasts + 1]


def _mark_common_nouns(
    senses: np.ndarray, names: np.ndarray, uses: np.ndarray, named: Rows
) -> np.ndarray:
    """Set `COMMON_NOUN`, and say whether each article is general: no person, place or work."""
    bits, articles = senses["bits"], senses["article"].astype(np.int64)
    pairs = named.spread(np.arange(named.height)) * len(uses) + named.columns
    own = articles * len(uses) + names
    own_lower, own_capital = (
        np.isin(own, pairs[side]) for side in (named.weights > 0, named.weights < 0)
    )
    lower, capital = uses[names].T
    usually_lower = (lower > capital) & (bits & QUALIFIED == 0) & ~own_capital
    is_lower = (
        own_lower & (~own_capital | (lower > capital)) & (4 * lower > capital) | usually_lower
    )
    is_lower = (is_lower | (bits & FIRST_CAPITAL == 0) & (lower > 0)) & (bits & _SENTENCE_CASE > 0)
    is_general = np.zeros(named.height, bool)
    is_general[articles[is_lower & (bits & ALIAS == 0)]] = True
    is_phrase = (bits & _SEVERAL_WORDS > 0) & (bits & LAST_CAPITAL == 0) & (capital == 0)
    if named.height < _FEWEST_ABSTRACTS:  # Too few to show that "Refund policy" is no name.
        cased = _SENTENCE_CASE | FIRST_CAPITAL
        is_general[articles[is_phrase & (bits & (cased | ALIAS) == cased)]] = True
    is_common = (is_general[articles] | is_phrase) & (bits & _SENTENCE_CASE > 0)
    senses["bits"] = bits & (_SENTENCE_CASE - 1) | COMMON_NOUN * is_common
    return is_general


def _named_articles(senses: np.ndarray, names: np.ndarray, named: Rows, name_count: int) -> Rows:
    """The other articles that each abstract names, taking each name in its plain sense."""
    meant = np.full((name_count, 2), -1)
    for kind in (ALIAS, 0):  # A title goes before another article's alias.
        plain = senses["bits"] & (QUALIFIED | ALIAS | INITIALS) == kind
        is_common = (senses["bits"][plain] & COMMON_NOUN > 0).astype(int)
        meant[names[plain], is_common] = senses["article"][plain]
    articles, size = meant[named.columns, (named.weights > 0).astype(int)], named.height
    namers = named.spread(np.arange(size))
    pairs = np.unique(
        (namers * size + articles)[(articles >= 0) & (articles != namers) & (named.weights != 1)]
    )
    starts = np.searchsorted(pairs, np.arange(size + 1) * size)
    return Rows.of(starts, pairs % size, np.ones(len(pairs)))


def _coherence(named: Rows, profiles: dict[str, np.ndarray], title_terms: Rows) -> np.ndarray:
    size = named.height
    namers = Rows.from_scipy(named.to_scipy(size).T.tocsr())
    namers = strongest(
        namers.with_weights(1 + np.random.default_rng(0).random(len(namers.columns))),
        _NAMERS_COMPARED,
    )
    namers = namers.with_weights(np.ones(len(namers.columns)))
    own = Rows.picking(np.where(namers.sizes, np.arange(size), -1))
    found = cosines(
        Rows.empty(size), namers, *own[:2], profiles["profiles"], title_terms, profiles["idf"]
    )
    return ((own.sums(found[:, 3]) + 2 * _USUAL_COHERENCE) / (namers.sizes + 2)).astype(np.float32)
