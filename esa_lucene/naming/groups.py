"""Names that tell groups of texts apart, from the tags and words of each group's own texts."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.index.analysis import Analyzer
from esa_lucene.index.files import IndexFiles
from esa_lucene.naming.namer import Namer, unlike
from esa_lucene.naming.phrases import COMPANY_FORMS, plain_words
from esa_lucene.naming.tags import Choice
from esa_lucene.sparse.selection import largest

_LEAST_SHARE, _LEAST_SHARE_TAGGED, _LEAST_OF_THE_BEST = 0.11, 0.15, 0.15
_PARTS, _TAGS, _WORDS_TRIED, _TEXTS_SPELLED_FROM = 4, 12, 12, 150


class Group(NamedTuple):
    texts: list[str]
    tags: list[dict[str, Choice]]
    """Each text's, by their titles."""


class GroupName(NamedTuple):
    name: str
    """Empty if its texts have no word."""
    tags: list[str]
    """Those that it has more often than the other groups do."""


def name_groups(
    groups: Sequence[Group], analyzer: Analyzer, files: IndexFiles, common: Iterable[str] = ()
) -> list[GroupName]:
    """A name of up to four parts for each group, of which over a tenth of its texts have every
    word. Tags come before plain words. `analyzer` says which words are the same, and
    `common` words name nothing."""
    plain = [*common, *plain_words(analyzer.language), *COMPANY_FORMS]
    left_out = set(itertools.chain.from_iterable(analyzer.terms(plain)))
    sizes = [len(group.texts) for group in groups]
    term_shares = [_shares(analyzer.terms(group.texts)) for group in groups]
    tag_shares = [_shares(group.tags) for group in groups]
    by_term, by_tag = _distinctive(term_shares, sizes), _distinctive(tag_shares, sizes)

    def name(at: int) -> GroupName:
        shares, tagged, weights = term_shares[at], tag_shares[at], by_term[at]
        twice, some = min(2, sizes[at]) / sizes[at], groups[at].texts[:_TEXTS_SPELLED_FROM]
        words = [term for term in weights if term not in left_out and _is_word(term)]
        usual = [term for term in words if shares[term] >= max(_LEAST_SHARE, twice)]
        usual = [term for term in usual if weights[term] >= _LEAST_OF_THE_BEST * weights[usual[0]]]
        tags = [title for title in by_tag[at] if tagged[title] >= max(_LEAST_SHARE / 3, twice)]
        titles = [title for title in tags if tagged[title] >= _LEAST_SHARE_TAGGED][:2]
        # Where no word recurs, any of them is still better than no name.
        terms, spellings = usual[:_WORDS_TRIED] or words[:_PARTS], analyzer.spellings(some)
        namer = Namer(some, analyzer.language, files)
        found = [*filter(None, (namer.name(spellings.get(term, "")) for term in terms))]
        phrases = [name.phrase for name in sorted(found, key=lambda name: not name.stands_alone)]
        used = [
            title
            for title, terms in zip(titles, analyzer.terms(titles), strict=True)
            if all(term in weights and shares[term] >= _LEAST_SHARE for term in terms)
        ]
        return GroupName("; ".join(unlike([*used, *phrases])[:_PARTS]), tags[:_TAGS])

    return list(map(name, range(len(groups))))


def _is_word(term: str) -> bool:
    """No number, and no lone letter of an alphabet."""
    return not term[0].isdigit() and (len(term) > 1 or term.upper() == term.lower())


def _shares(texts: Sequence[Iterable[str]]) -> dict[str, float]:
    counts = Counter(itertools.chain.from_iterable(map(dict.fromkeys, texts)))
    return {item: count / len(texts) for item, count in counts.items()}


def _distinctive(groups: list[dict[str, float]], sizes: list[int]) -> list[dict[str, float]]:
    """For each group, best first: an item's share, times the logarithm of its ratio to the share
    among the others."""
    totals, found = Counter[str](), []
    for shares, size in zip(groups, sizes, strict=True):
        totals.update({item: round(share * size) for item, share in shares.items()})
    for shares, size in zip(groups, sizes, strict=True):
        items, inside = list(shares), np.fromiter(shares.values(), float)
        others = np.array([totals[item] for item in items]) - inside * size
        outside = others / max(sum(sizes) - size, 1)
        weights = inside * np.log(inside / (np.maximum(outside, 0) + 0.1 * inside) / 1.5)
        order = largest(weights)
        found.append({items[at]: float(weights[at]) for at in order})
    return found
