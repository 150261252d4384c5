"""WordNet as memory-mapped arrays: the senses of words, and the synsets near each sense."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from esa_lucene.base.arrays import mapped

LINKS = ("sense", "hypernym", "ancestor", "derivation", "similar", "antonym", "holonym")
# Two words are related where a link of each reaches the same synset. The comparison needs
# synonyms, antonyms and hypernyms first.
_MEETINGS = {
    "synonym": "sense/sense",
    "antonym": "sense/antonym",
    **{link: f"sense/{link}" for link in LINKS if link not in ("sense", "antonym")},
    "sibling": "hypernym/hypernym",
    "cousin": "hypernym/ancestor ancestor/ancestor",
    "shared relative": "derivation/derivation similar/similar derivation/similar",
    "indirect antonym": "similar/antonym derivation/antonym",
}
RELATIONS = tuple(_MEETINGS)
CATEGORIES = (
    "noun", "verb", "adj", "adv", "noun.person", "noun.animal", "noun.artifact", "noun.location",
    "noun.time", "noun.food", "noun.group", "noun.quantity", "noun.communication", "noun.act",
    "verb.communication", "verb.stative", "verb.motion", "verb.contact", "verb.cognition",
)  # fmt: skip
PROFILE = (*CATEGORIES, "tagged count", "senses", "in definitions", "in examples")


def _relation_table() -> np.ndarray:
    table = np.full((len(LINKS), len(LINKS)), -1, np.int8)
    for relation, meetings in enumerate(_MEETINGS.values()):
        for a, b in (map(LINKS.index, meeting.split("/")) for meeting in meetings.split()):
            table[a, b] = table[b, a] = relation
    return table


RELATION_OF_LINKS = _relation_table()
"""By the kinds of two links: their relation, or -1."""


class Links(NamedTuple):
    """For each entry, from `starts`: the synsets that its senses reach."""

    starts: np.ndarray
    senses: np.ndarray
    targets: np.ndarray
    kinds: np.ndarray
    weights: np.ndarray


class Relations:
    """Opens the table of relations. An entry is a word as written; 0 is the empty one."""

    def __init__(self, folder: Path) -> None:
        self._arrays = {path.stem: mapped(path) for path in folder.glob("*.npy")}

    def entries(self, words: list[str]) -> np.ndarray:
        """The entry of each lower-case word."""
        forms = self._arrays["forms"]
        # A longer word is cut to a length that no stored form has.
        wanted = np.array([word.encode(errors="replace") for word in words], forms.dtype)
        places = np.minimum(forms.searchsorted(wanted), len(forms) - 1)
        return np.where(forms[places] == wanted, places, 0)

    def lemmas(self, entries: np.ndarray) -> np.ndarray:
        """The entry of each word's most frequent base form."""
        return self._arrays["lemmas"][entries]

    def profiles(self, entries: np.ndarray) -> np.ndarray:
        """Words by `PROFILE`, from 0 to 1."""
        return self._arrays["profiles"][entries] / np.float32(255)

    def links(self, entries: np.ndarray, most_senses: int, power: float) -> Links:
        """A link weighs its sense's share of the entry's uses, to a power."""
        arrays = self._arrays
        sense_starts, rows = _rows(arrays["sense-starts"], entries, most_senses)
        senses, weights = arrays["senses"][rows], arrays["shares"][rows].astype(float) ** power
        starts, rows = _rows(arrays["link-starts"], senses, len(arrays["targets"]))
        senses, weights = (np.repeat(a, np.diff(starts)) for a in (senses, weights.astype("f4")))
        targets, kinds = arrays["targets"][rows], arrays["kinds"][rows]
        return Links(starts[sense_starts], senses, targets, kinds, weights)


def _rows(starts: np.ndarray, rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of a ragged array: their new starts, and the places of their items."""
    firsts = starts[rows]
    sizes = np.minimum(starts[rows + 1] - firsts, most)
    ends = np.cumsum(sizes, dtype=np.int64)
    return np.append(0, ends), np.repeat(firsts - ends + sizes, sizes) + np.arange(sizes.sum())
