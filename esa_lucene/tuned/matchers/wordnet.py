"""Matches words by the relations between their senses in WordNet, and by its definitions."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.matcher import SAME_WORD, Matcher, Reason, distinct_pairs, verdicts
from esa_lucene.alignment.words import WordBatch
from esa_lucene.base.arrays import mapped_folder
from esa_lucene.base.memo import Memo
from esa_lucene.index.layout import table_folder
from esa_lucene.kernels import Float32s, Int32s, Int64Matrix, Int64s, kernel
from esa_lucene.sparse.cosines import pair_cosines
from esa_lucene.sparse.rows import Rows, ragged
from esa_lucene.tuned.layers import Layers
from esa_lucene.tuned.stored import Keys, rows_in_parts

LINKS = ("sense", "hypernym", "ancestor", "derivation", "similar", "antonym", "holonym")
# Two words are related where a link of each reaches the same synset. The closest come first.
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


_NOTES = {
    "synonym": "both can mean",
    "derivation": "words of one family",
    "shared relative": "closely related",
    "similar": "close in meaning",
    "holonym": "one is a part of the other",
    **dict.fromkeys(("hypernym", "ancestor"), "one is a kind of the other"),
    **dict.fromkeys(("sibling", "cousin"), "things of one kind"),
    **dict.fromkeys(("antonym", "indirect antonym"), "opposites, which share their subject"),
}
_LEAST_EFFECT, _FAINT = 0.2, 0.03
_WORDS_REMEMBERED, _WORDS_A_JOB, _FEWEST_WORDS_A_JOB = 20_000, 1000, 200
_BUCKETS, _RELATION_COUNT = 1024, len(RELATIONS)


def _relation_table() -> np.ndarray:
    table = np.full((len(LINKS), len(LINKS)), -1)
    for relation, meetings in enumerate(_MEETINGS.values()):
        for a, b in (map(LINKS.index, meeting.split("/")) for meeting in meetings.split()):
            table[a, b] = table[b, a] = relation
    return table


_RELATION_OF_LINKS = _relation_table()
"""By the kinds of two links: their relation, or -1."""


class _Links(NamedTuple):
    """For each word, from `starts`: the synsets that its senses reach."""

    starts: Int64s
    senses: Int32s
    targets: Int32s
    kinds: Int32s
    weights: Float32s


def open_matcher(layers: Layers) -> Matcher | None:
    if not layers.tables.relations:
        return None
    folder = table_folder(layers.files.data, "relations")
    table = layers.files.shared(folder, lambda: mapped_folder(folder))
    vectors = Memo(partial(_heaviest_synsets, layers), _WORDS_REMEMBERED)
    of_pairs = "same lemma", "same category", *RELATIONS, "synsets"
    return Matcher(PROFILE, of_pairs, partial(_Evidence, layers, table, vectors))


def _heaviest_synsets(layers: Layers, words: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
    of_words = partial(layers.synsets, most=layers.scoring.alignment.synsets)
    rows = rows_in_parts(of_words, words, _WORDS_A_JOB, _FEWEST_WORDS_A_JOB)
    return list(map(rows.row, range(rows.height)))


class _Evidence:
    """From the table `relations`. An entry is a word as written, and 0 is the empty one."""

    def __init__(
        self, layers: Layers, table: dict[str, np.ndarray], vectors: Memo, batch: WordBatch
    ) -> None:
        self._layers, self._settings, self._batch = layers, layers.scoring.alignment, batch
        # Function words are left out, as WordNet has "he" as helium.
        classes = batch.words["word_class"].tolist()
        words = ["" if kind else word for word, kind in zip(batch.spellings, classes, strict=True)]
        entries = np.maximum(Keys(table["forms"]).numbers(words), 0)
        self.of_words = table["profiles"][entries] / np.float32(255)
        self._lemmas, self._links = table["lemmas"][entries], self._links_of(table, entries)
        columns, weights = zip(Rows.empty(1).row(0), *vectors(words), strict=True)
        starts = np.cumsum(list(map(len, columns)))
        self._vectors = Rows.of(starts, np.concatenate(columns), np.concatenate(weights))

    def of_pairs(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        left, right, numbers = distinct_pairs(self._batch, a, b)
        settings, categories = self._settings, self.of_words[:, : len(CATEGORIES)]
        is_one_lemma = (self._lemmas[left] == self._lemmas[right]) & (self._lemmas[left] > 0)
        same_category = np.einsum("ij,ij->i", categories[left], categories[right])
        strengths = _relations(self._links, _RELATION_OF_LINKS, left, right)
        likeness = np.sqrt(pair_cosines(self._vectors, left, right))
        synonym, antonym, hypernym = strengths[:3]
        found = verdicts(
            are_linked=(likeness > _FAINT) | strengths.any(axis=0),
            are_similar=(likeness > settings.least_likeness) | (hypernym > settings.least_synonym),
            are_synonyms=is_one_lemma | (synonym > settings.least_synonym),
            are_opposed=antonym > np.maximum(synonym, settings.least_antonym),
        )
        features = np.vstack([is_one_lemma, same_category, strengths, likeness], dtype=np.float32)
        return features.T.copy()[numbers], found[numbers]

    def reason(self, a: int, b: int, effects: Mapping[str, float]) -> Reason:
        left, right = self._batch.uses["word"][[a, b]]
        if self._lemmas[left] == self._lemmas[right] > 0:
            return SAME_WORD
        # Of the relations that did much, the closest reads best.
        strongest = max(effects[name] for name in RELATIONS)
        if strongest < _LEAST_EFFECT:
            return Reason("their definitions are about the same things", effects["synsets"])
        name = next(n for n in RELATIONS if effects[n] >= max(_LEAST_EFFECT, strongest / 3))
        senses = self._senses(left, right, RELATIONS.index(name)) + self._layers.first_synset
        effect = strongest + max(effects["synsets"], 0)
        return Reason(_NOTES[name], effect, tuple(dict.fromkeys(senses.tolist())))

    def _links_of(self, table: dict[str, np.ndarray], entries: np.ndarray) -> _Links:
        """A link weighs its sense's share of the entry's uses, to a power."""
        sense_starts, rows = ragged(table["sense-starts"], entries, self._settings.senses)
        weights = table["shares"][rows].astype(np.float32) ** self._settings.sense_power
        starts, places = ragged(table["link-starts"], senses := table["senses"][rows])
        senses, weights = (np.repeat(values, np.diff(starts)) for values in (senses, weights))
        targets, kinds = table["targets"][places], table["kinds"][places].astype(np.int32)
        return _Links(starts[sense_starts], senses, targets, kinds, weights)

    def _senses(self, left: int, right: int, relation: int) -> np.ndarray:
        """The synsets of two words that have this relation most strongly."""
        links = self._links
        a, b = (np.arange(*links.starts[word : word + 2]) for word in (left, right))
        in_a, in_b = np.nonzero(links.targets[a, None] == links.targets[b])
        met = np.array([a[in_a], b[in_b]])
        met = met[:, _RELATION_OF_LINKS[tuple(links.kinds[met])] == relation]
        return links.senses[met[:, links.weights[met].prod(axis=0).argmax()]]


@kernel
def _relations(links: _Links, relations: Int64Matrix, left: Int64s, right: Int64s) -> np.ndarray:
    """Relations by pairs of words: the strongest meeting of their links."""
    starts, _, targets, kinds, weights = links
    strengths = np.zeros((_RELATION_COUNT, len(left)), np.float32)
    # The left word's links in a chained hash table, which those of the right word probe.
    heads, chain = np.full(_BUCKETS, -1), np.empty(len(targets), np.int32)
    for pair in range(len(left)):
        ours = range(starts[left[pair]], starts[left[pair] + 1])
        if pair == 0 or left[pair - 1] != left[pair]:
            for link in ours:
                chain[link] = heads[targets[link] & (_BUCKETS - 1)]
                heads[targets[link] & (_BUCKETS - 1)] = link
        for link in range(starts[right[pair]], starts[right[pair] + 1]):
            other = heads[targets[link] & (_BUCKETS - 1)]
            while other >= 0:
                relation = relations[kinds[other], kinds[link]]
                if targets[other] == targets[link] and relation >= 0:
                    strength = weights[other] * weights[link]
                    strengths[relation, pair] = max(strengths[relation, pair], strength)
                other = chain[other]
        if pair == len(left) - 1 or left[pair + 1] != left[pair]:
            for link in ours:
                heads[targets[link] & (_BUCKETS - 1)] = -1
    return strengths
