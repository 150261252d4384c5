"""Names that tell groups of texts apart, from the tags and words of each group's own texts."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.index.analysis import Analyzer
from esa_lucene.naming.phrases import COMPANY_FORMS, plain_words
from esa_lucene.sparse.selection import largest
from esa_lucene.text.tokens import JOINED, NEW_SENTENCE, Tokens

_LEAST_SHARE, _LEAST_SHARE_TAGGED, _LEAST_OF_THE_BEST = 0.11, 0.15, 0.15
_PARTS, _TAGS, _WORDS_TRIED, _TEXTS_SPELLED_FROM = 4, 12, 12, 150
# A word is shown with its neighbour if it has that one so often, as "Sox" has "Red".
_PHRASE_SHARE = 0.6


class Group(NamedTuple):
    texts: list[str]
    tags: list[list[str]]
    """The titles of each text's."""
    subjects: list[str]
    """The general articles that the texts have in common, the best first."""


class GroupName(NamedTuple):
    name: str
    """Empty if its texts have no word."""
    tags: list[str]
    """Those that it has more often than the other groups do."""


def name_groups(
    groups: Sequence[Group], analyzer: Analyzer, common: Iterable[str] = ()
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
        group, shares, tagged, weights = groups[at], term_shares[at], tag_shares[at], by_term[at]
        twice = min(2, sizes[at]) / sizes[at]
        words = [term for term in weights if term not in left_out and _is_word(term)]
        usual = [term for term in words if shares[term] >= max(_LEAST_SHARE, twice)]
        usual = [term for term in usual if weights[term] >= _LEAST_OF_THE_BEST * weights[usual[0]]]
        tags = [title for title in by_tag[at] if tagged[title] >= max(_LEAST_SHARE / 3, twice)]
        titles = [title for title in tags if tagged[title] >= _LEAST_SHARE_TAGGED][:2]
        titles = _used(titles, shares, weights, analyzer)
        if not titles and len(usual) < _PARTS - 1:
            # Where no word recurs, each subject stands for a text or two, and not for the group.
            titles = _used(group.subjects, shares, weights, analyzer)[: 1 if usual else _PARTS]
        # Where no word recurs, any of them is still better than no name.
        terms = usual[:_WORDS_TRIED] if usual or titles else words[:_PARTS]
        some = group.texts[:_TEXTS_SPELLED_FROM]
        parts = unlike([*titles, *_spelled(terms, some, analyzer, left_out, shares)], analyzer)
        return GroupName("; ".join(parts[:_PARTS]), tags[:_TAGS])

    return list(map(name, range(len(groups))))


def _used(
    titles: list[str], shares: dict[str, float], distinctive: dict[str, float], analyzer: Analyzer
) -> list[str]:
    """Those whose words a group has often enough, and more often than the other groups do."""
    return [
        title
        for title, terms in zip(titles, analyzer.terms(titles), strict=True)
        if all(term in distinctive and shares[term] >= _LEAST_SHARE for term in terms)
    ]


def _is_word(term: str) -> bool:
    return not term[0].isdigit() and (len(term) > 1 or not term.isascii())


def unlike(parts: list[str], analyzer: Analyzer) -> list[str]:
    """The parts, without those that repeat an earlier one's word, as "Iraqi" does "Iraq"."""
    kept, said = [], set[str]()
    for part, terms in zip(parts, analyzer.terms(parts), strict=True):
        if not any(itertools.starmap(_are_alike, itertools.product(terms, said))):
            kept.append(part)
            said.update(terms)
    return kept


def _are_alike(a: str, b: str) -> bool:
    size = min(max(min(len(a), len(b)), 4), 6)
    return a[:size] == b[:size]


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


def _spelled(
    terms: list[str],
    texts: Sequence[str],
    analyzer: Analyzer,
    left_out: set[str],
    shares: dict[str, float],
) -> list[str]:
    """Terms as the texts most often write them."""
    words = Tokens(texts, for_names=True)
    written = words.written()
    distinct = list(dict.fromkeys(written))
    stem_of = dict(zip(distinct, map(" ".join, analyzer.terms(distinct)), strict=True))
    stems, gaps = [*map(stem_of.__getitem__, written), ""], [*words.gaps.tolist(), NEW_SENTENCE]
    uses: dict[str, list[int]] = {term: [] for term in terms}
    for at, stem in enumerate(stems):
        if stem in uses:
            uses[stem].append(at)

    def extends(firsts: list[int], step: int, gap: int) -> list[int]:
        """Those places that have the usual word `step` words on, if there is such a word."""
        joined = [at for at in firsts if gaps[at + gap] == JOINED]
        for stem, count in Counter(stems[at + step] for at in joined).most_common(1):
            is_informative = shares.get(stem, 0) >= _LEAST_SHARE and (
                stem not in left_out
                or words.is_capital[[at + step for at in joined]].mean() > _PHRASE_SHARE
            )
            if is_informative and count >= max(_PHRASE_SHARE * len(firsts), 3):
                return [at for at in joined if stems[at + step] == stem]
        return []

    spellings = []
    for term, firsts in uses.items():
        size = 1
        while size < 3 and (longer := extends(firsts, -1, 0)):
            firsts, size = [at - 1 for at in longer], size + 1
        while size < 3 and (longer := extends(firsts, size, size)):
            firsts, size = longer, size + 1
        forms = Counter(" ".join(written[at : at + size]) for at in firsts)
        # Headlines and the starts of sentences add capitals.
        usual = max(forms, key=lambda form: forms[form] * (1 + 2 * form.islower()), default="")
        spellings.append(usual or analyzer.spellings(texts).get(term, term))
    return spellings
