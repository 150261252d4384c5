"""What sets each group of texts apart: the tags and whole phrases that it has beyond chance."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import bdtrc

from esa_lucene.base.progress import checkpoint
from esa_lucene.base.texts import numbered
from esa_lucene.naming import Namer, unlike
from esa_lucene.naming.groups import Group
from esa_lucene.sparse.selection import largest

_NAMES, _WORDS_TRIED, _TEXTS_SPELLED_FROM = 10, 60, 60
_FALSE_ALARMS, _FEWEST_TEXTS, _LEAST_RATIO = 0.01, 3, 2
_BEFORE, _LONGEST_PASSAGE = 90, 240
Places = Mapping[int, tuple[int, int]]
"""For each text that has a name, where. That is (0, 0) for a subject that it does not name."""


@dataclass(frozen=True)
class Distinctive:
    name: str
    share: float
    """Of the group's documents, those that have it."""
    share_elsewhere: float
    id: str
    passage: str
    """From the document with that id."""


class Contrasts:
    """For some texts with their tags and ids. `groups` is how many will be tested."""

    def __init__(self, tagged: Group, ids: list[str], namer: Namer, groups: int) -> None:
        self._texts, self._tags, self._ids, self._namer = tagged.texts, tagged.tags, ids, namer
        self._titles, titles = numbered(itertools.chain(*tagged.tags))
        self._words, texts, words = namer.words()
        of_tags = np.repeat(np.arange(len(ids)), list(map(len, tagged.tags)))
        entries = np.append(of_tags, texts), np.append(titles, len(self._titles) + words)
        shape = len(ids), len(self._titles) + len(self._words)
        self._has = csr_matrix((np.ones(len(entries[0]), bool), entries), shape)
        self._holders, self._totals = self._has.T.tocsr(), self._has.getnnz(axis=0)
        # Bonferroni's bar, so that groups drawn at random show nothing.
        self._bar = _FALSE_ALARMS / max(groups * np.sum(self._totals >= _FEWEST_TEXTS), 1)

    def of(self, members: np.ndarray) -> list[Distinctive]:
        """For the group of some numbered texts, the most telling first. It quotes the earliest."""
        found: dict[str, tuple[float, Distinctive]] = {}
        for name, places in self._candidates(members):
            inside = [at for at in members.tolist() if at in places]
            if weight := float(self._weights(np.array(len(inside)), len(places), len(members))):
                elsewhere = (len(places) - len(inside)) / (len(self._ids) - len(members))
                at = next((at for at in inside if places[at][1]), inside[0])
                quoted = self._ids[at], _passage(self._texts[at], *places[at])
                own = weight, Distinctive(name, len(inside) / len(members), elsewhere, *quoted)
                found[name] = max(found.get(name, own), own, key=lambda pair: pair[0])
        ranked = sorted(found, key=lambda name: -found[name][0])
        return [found[name][1] for name in unlike(ranked, wholly=True)[:_NAMES]]

    def _candidates(self, members: np.ndarray) -> Iterator[tuple[str, Places]]:
        """The group's most telling tags, and the whole phrases of its most telling words."""
        weights = self._weights(self._has[members].getnnz(axis=0), self._totals, len(members))
        for column in largest(weights, _WORDS_TRIED).tolist():
            checkpoint()
            holders = self._holders[column].indices
            if column < len(self._titles):
                title = self._titles[column]
                yield title, {at: min(self._tags[at][title].mentions or [(0, 0)]) for at in holders}
                continue
            some = np.random.default_rng(0).permutation(np.intersect1d(holders, members))
            word = self._words[column - len(self._titles)]
            name = self._namer.name(word, np.sort(some[:_TEXTS_SPELLED_FROM]))
            if name and name.stands_alone and not word[0].isdigit():
                yield name.phrase, self._namer.places(name.phrase)

    def _weights(self, inside: np.ndarray, totals: np.ndarray | int, size: int) -> np.ndarray:
        """The root of a share in the group, times the logarithm of its ratio to that elsewhere. It
        is 0 where chance could give so many of the totals to the group, or the ratio is small."""
        shares, elsewhere = inside / size, (totals - inside + 1) / (len(self._ids) - size + 2)
        chances = bdtrc(np.maximum(inside - 1, 0), totals, size / len(self._ids))
        is_telling = (inside >= _FEWEST_TEXTS) & (chances < self._bar)
        ratios = np.where(is_telling & (shares >= _LEAST_RATIO * elsewhere), shares / elsewhere, 1)
        return np.sqrt(shares) * np.log(ratios)


def _passage(text: str, start: int, end: int) -> str:
    """Whole words around a place."""
    first = max(start - _BEFORE, 0)
    first = first and max(text.find(" ", first, start), first)
    last = min(max(first + _LONGEST_PASSAGE, end), len(text))
    if last < len(text) and (space := text.rfind(" ", end, last)) > 0:
        last = space
    return "… " * (first > 0) + " ".join(text[first:last].split()) + " …" * (last < len(text))
