"""Short questions to short entries, and duplicates among sentences: the sets and the peers."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esa_lucene import ESA, Collection, collect
from esa_lucene.evaluation import Dataset

Pairs = dict[frozenset[str], float]
_PARAPHRASE, _DUPLICATE = 4.0, 4.5


class Questions(NamedTuple):
    title: str
    entries: list[tuple[str, str]]
    """Each one's title and text."""
    asked: list[tuple[str, int]]
    """Each question, and the place of the entry that answers it."""

    @property
    def texts(self) -> list[str]:
        return [" ".join(entry).strip() for entry in self.entries]

    def right(self, firsts: Iterable[int]) -> int:
        return sum(first == right for first, (_, right) in zip(firsts, self.asked, strict=True))


def faqs() -> Iterator[Questions]:
    for name, faq in json.loads(Path(__file__).with_name("faqs.json").read_text("utf-8")).items():
        asked = [(query, at) for at, entry in enumerate(faq["entries"]) for query in entry[2]]
        title = f"FAQ: {name.lower()}" + "†" * (faq["use"] == "tune")
        yield Questions(title, [entry[:2] for entry in faq["entries"]], asked)


def paraphrases(title: str, rated: Dataset) -> Questions:
    """The first sentence of each close pair asks for its partner, among all second sentences."""
    places = {text: at for at, text in enumerate(dict.fromkeys(b for _, b in rated.pairs))}
    close = (pair for pair, r in zip(rated.pairs, rated.ratings, strict=True) if r >= _PARAPHRASE)
    asked = [(a, places[b]) for a, b in close if a not in places]
    return Questions(title, [("", text) for text in places], asked)


@contextmanager
def collected(esa: ESA, entries: Iterable[Sequence[str]]) -> Iterator[Collection]:
    """A collection of titles and texts, whose ids are their places."""
    with tempfile.TemporaryDirectory() as folder:
        records = ({"id": at, "title": own[0], "text": own[1]} for at, own in enumerate(entries))
        collect(records, folder, esa)
        with Collection.open(folder, esa) as collection:
            yield collection


def first_hits(collection: Collection, questions: Questions) -> list[int]:
    found = collection.search_all([query for query, _ in questions.asked], 1, reasons=False)
    return [int(hits[0].id) if hits else -1 for hits in found]


def our_duplicates(esa: ESA, texts: list[str], threshold: float | None = None) -> Pairs:
    with collected(esa, (("", text) for text in texts)) as collection:
        found = collection.duplicates(threshold)
    return {frozenset((texts[int(pair.a)], texts[int(pair.b)])): pair.score for pair in found}


def dense_duplicates(dense: Any, texts: list[str], least: float = 0.6) -> Pairs:
    vectors = dense.unit_vectors(texts)
    cosines = np.triu(vectors @ vectors.T, 1)
    return {frozenset((texts[a], texts[b])): cosines[a, b] for a, b in np.argwhere(cosines > least)}


def minhash_duplicates(texts: list[str], least: float = 0.3) -> Pairs:
    """datasketch's MinHash of 128 permutations, on the texts' words."""
    from datasketch import MinHash, MinHashLSH

    words = ([word.encode() for word in re.findall(r"\w+", text.lower())] for text in texts)
    hashes, index, found = MinHash.bulk(words), MinHashLSH(threshold=least), {}
    for at, own in enumerate(hashes):
        for other in index.query(own):
            found[frozenset((texts[at], texts[other]))] = own.jaccard(hashes[other])
        index.insert(at, own)
    return found


def precision_recall_f1(found: Pairs, threshold: float, rated: Dataset) -> tuple[float, ...]:
    """A pair that nobody rated counts as wrong."""
    pairs = zip(map(frozenset, rated.pairs), rated.ratings, strict=True)
    right = {pair for pair, rating in pairs if rating >= _DUPLICATE and len(pair) == 2}
    given = {pair for pair, score in found.items() if score >= threshold}
    both = len(given & right)
    return both / max(len(given), 1), both / len(right), 2 * both / (len(given) + len(right))


def best_threshold(found: Pairs, rated: Dataset) -> float:
    return max(np.arange(30, 100) / 100, key=lambda bar: precision_recall_f1(found, bar, rated)[2])
