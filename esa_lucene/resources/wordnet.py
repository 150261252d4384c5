"""WordNet 3.0, through NLTK. What comes from WordNet alone is made once, and kept in the cache."""

import shutil
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from esa_lucene.base.machine import cache_folder
from esa_lucene.base.progress import log
from esa_lucene.base.store import Store, digest
from esa_lucene.base.texts import straight
from esa_lucene.resources.fetch import fetch

VERSION = "3.0"
_PACKED = Path(__file__).with_name("wordnet.zip")
_STORE, _REVISION = Store("table of WordNet", "esa-wordnet.json"), 1
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# NLTK's methods.
_OF_SYNSETS = (
    "hypernyms", "instance_hypernyms", "hyponyms", "instance_hyponyms", "member_holonyms",
    "part_holonyms", "substance_holonyms", "member_meronyms", "part_meronyms", "substance_meronyms",
    "topic_domains", "in_topic_domains", "attributes", "entailments", "causes", "also_sees",
    "verb_groups", "similar_tos",
)  # fmt: skip
_OF_LEMMAS = "derivationally_related_forms", "pertainyms", "antonyms"
_reading = threading.Lock()


class Synset(NamedTuple):
    """A set of synonyms."""

    name: str
    title: str
    """Its first lemma: "bank" for that word's first sense, and "bank (2)" for its second."""
    category: str
    lemmas: list[str]
    definition: str
    examples: list[str]
    links: dict[str, list[int]]
    """The numbers of the synsets that each relation leads to."""
    neighbours: list[int]
    """Those that any relation leads to, in the order of their names."""

    def related(self, *relations: str) -> list[int]:
        return [number for relation in relations for number in self.links.get(relation, ())]


class Lemma(NamedTuple):
    """A single word in one part of speech."""

    part_of_speech: str
    word: str
    senses: list[tuple[int, int]]
    """The numbers of its synsets in their order, each with its count in the tagged corpus."""
    regular_forms: list[str]
    irregular_forms: list[str]


def synonyms(text: str) -> dict[str, list[str]]:
    """The lemmas of each synset of a word or phrase and of its base forms, by the synset's name."""
    with _reading:
        found = _reader(wordnet_path()).synsets("_".join(straight(text).split()))
    return {synset.name(): _lemma_names(synset) for synset in found}


def all_synsets() -> list[Synset]:
    """In NLTK's order, on which the columns of stored indices depend."""
    return msgspec.msgpack.decode(_records("synsets"), type=list[Synset])


def all_lemmas() -> list[Lemma]:
    return msgspec.msgpack.decode(_records("lemmas"), type=list[Lemma])


def derived(name: str, settings: Any, make: Callable[[Path], object]) -> Path:
    """A folder in the cache, which `make` has filled from WordNet and from some settings."""
    key = digest([_REVISION, wordnet_path().stat().st_size, settings])[:16]
    return _STORE.kept(cache_folder() / "from-wordnet" / f"{name}-{key}", make)


def wordnet_path() -> Path:
    """The zip file that comes in our wheel, or else a download of it."""
    return _PACKED if _PACKED.is_file() else fetch("wordnet")


def _records(name: str) -> bytes:
    return (derived("records", None, _store_records) / name).read_bytes()


def _store_records(folder: Path) -> None:
    log.info("Reading WordNet, which happens only once.")
    reader = _reader.__wrapped__(wordnet_path())  # Its own, whose memory is then freed.
    numbers = {synset: number for number, synset in enumerate(reader.all_synsets())}
    synsets = [_synset(reader, synset, numbers) for synset in numbers]
    (folder / "synsets").write_bytes(msgspec.msgpack.encode(synsets))
    (folder / "lemmas").write_bytes(msgspec.msgpack.encode(list(_lemmas(reader, numbers))))


def _synset(reader: Any, synset: Any, numbers: dict[Any, int]) -> Synset:
    linked = {name: getattr(synset, name)() for name in _OF_SYNSETS}
    for name in _OF_LEMMAS:
        linked[name] = [
            other.synset() for lemma in synset.lemmas() for other in getattr(lemma, name)()
        ]
    lemmas, rank = _lemma_names(synset), reader.synsets(synset.lemma_names()[0]).index(synset)
    neighbours = {other for others in linked.values() for other in others} - {synset}
    return Synset(
        synset.name(),
        f"{lemmas[0]} ({rank + 1})" if rank else lemmas[0],
        synset.lexname(),
        lemmas,
        synset.definition(),
        synset.examples(),
        {
            name: sorted(map(numbers.__getitem__, others))
            for name, others in linked.items()
            if others
        },
        [numbers[other] for other in sorted(neighbours)],
    )


def _lemmas(reader: Any, numbers: dict[Any, int]) -> Iterator[Lemma]:
    # NLTK would search this file for each sense, which doubles the time.
    counts = {key: int(count) for key, _, count in map(str.split, reader.open("cntlist.rev"))}
    for part, name in _PARTS_OF_SPEECH.items():
        irregular, rules = defaultdict(list), reader.MORPHOLOGICAL_SUBSTITUTIONS[part]
        for form, *bases in map(str.split, reader.open(f"{name}.exc")):
            for base in bases:
                irregular[base].append(form)
        for word in [word for word in reader.all_lemma_names(part) if "_" not in word]:
            senses = [
                (numbers[lemma.synset()], counts.get(lemma.key(), 0))
                for lemma in reader.lemmas(word, part)
            ]
            regular = [word.removesuffix(base) + end for end, base in rules if word.endswith(base)]
            yield Lemma(part, word, senses, regular, irregular[word])


def _lemma_names(synset: Any) -> list[str]:
    return [name.replace("_", " ") for name in synset.lemma_names()]


@cache
def _reader(path: Path) -> Any:
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    # NLTK reads only below its search path, and no file that has a second hard link.
    folder = derived("copy", None, lambda new: shutil.copyfile(path, new / "wordnet.zip"))
    nltk.data.path.append(str(folder))

    class EnglishReader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Only other languages need it."""

    with warnings.catch_warnings(action="ignore"):
        return EnglishReader(
            nltk.data.ZipFilePathPointer(str(folder / "wordnet.zip"), "wordnet/"), None
        )
