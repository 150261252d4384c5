"""WordNet 3.0, read from its database files, whose format wndb(5WN) describes.

Names, senses and base forms are those of NLTK's reader, which is several times as slow.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from operator import indexOf
from pathlib import Path
from typing import NamedTuple

from esa_lucene.base.texts import straight
from esa_lucene.resources.fetch import fetch

VERSION = "3.0"
_PACKED = Path(__file__).with_name("wordnet.zip")
_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# The columns of stored indices depend on this order.
_STORED_ORDER = "arnv"
# Morphy's rules: an ending, and what the base form has in its place.
_ENDINGS = {
    part: [rule.split("/") for rule in rules.split()]
    for part, rules in {
        "n": "s/ ses/s ves/f xes/x zes/z ches/ch shes/sh men/man ies/y",
        "v": "s/ ies/y es/e es/ ed/e ed/ ing/e ing/",
        "a": "er/ est/ er/e est/e",
        "r": "",
    }.items()
}
_OF_SYNSETS = {
    "@": "hypernym", "@i": "instance of", "~": "hyponym", "~i": "instance",
    "#m": "member of", "#p": "part of", "#s": "substance of",
    "%m": "member", "%p": "part", "%s": "substance", ";c": "topic", "-c": "in topic",
    "=": "attribute", "*": "entailment", ">": "cause", "^": "see also", "$": "verb group",
    "&": "similar",
}  # fmt: skip
_OF_LEMMAS = {"+": "derivation", "\\": "pertainym", "!": "antonym"}
_KIND_COLUMN = 12
_EXAMPLE = re.compile('"([^"]*)"')


class Synset(NamedTuple):
    """A set of synonyms. Its `address` is its part of speech and its offset, as in "n02084071"."""

    address: str
    name: str
    category: str
    lemmas: tuple[str, ...]
    """Each with spaces between its words."""
    definition: str
    examples: tuple[str, ...]
    links: tuple[tuple[str, str], ...]
    """A relation, and the address that it leads to."""
    keys: tuple[str, ...]
    """Each lemma's sense key, without the head word that a satellite adjective's ends with."""

    def related(self, *relations: str) -> list[str]:
        """The addresses that some relations lead to."""
        return [address for relation, address in self.links if relation in relations]


class Lemma(NamedTuple):
    part_of_speech: str
    word: str
    senses: list[tuple[str, int]]
    """The addresses of its synsets in their order, each with its count in the tagged corpus."""
    regular_forms: list[str]
    irregular_forms: list[str]


class WordNet:
    """An open WordNet. It parses a synset when that is first asked for. Threads may share it."""

    def __init__(self, path: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            names = [f"{kind}.{name}" for name in _FILES.values() for kind in ("data", "index")]
            names += [*(f"{name}.exc" for name in _FILES.values()), "lexnames", "cntlist.rev"]
            self._texts = {name: archive.read(f"wordnet/{name}").decode() for name in names}
        self._index = {
            part: {line.partition(" ")[0]: line for line in self._lines(f"index.{name}")}
            for part, name in _FILES.items()
        }
        self._bases = {
            part: {form: bases for form, *bases in map(str.split, self._lines(f"{name}.exc"))}
            for part, name in _FILES.items()
        }
        self._categories = [line.split()[1] for line in self._lines("lexnames")]
        self._parsed: dict[str, Synset] = {}

    def __getitem__(self, address: str) -> Synset:
        if address not in self._parsed:
            self._parsed[address] = self._parse(address)
        return self._parsed[address]

    def all_synsets(self) -> list[Synset]:
        """Every synset."""
        return [
            self[part + line[:8]]
            for part in _STORED_ORDER
            for line in self._lines(f"data.{_FILES[part]}")
        ]

    def words(self, parts: Iterable[str] = _FILES) -> set[str]:
        """The lemmas of some parts of speech, in lower case and with underscores."""
        return {word for part in parts for word in self._index[part]}

    def senses(self, text: str) -> list[Synset]:
        """The synsets of a word or phrase and of its base forms, in every part of speech."""
        word = "_".join(straight(text).lower().split())
        return [self[address] for part in _FILES for address in self._addresses(word, part)]

    def neighbours(self, synset: Synset) -> list[Synset]:
        """The synsets that any relation leads to, in the order of their names."""
        addresses = {address for _, address in synset.links} - {synset.address}
        return sorted(map(self.__getitem__, addresses), key=lambda other: other.name)

    def title(self, synset: Synset) -> str:
        """Its first lemma: "bank" for that word's first sense, and "bank (2)" for its second."""
        word = _as_indexed(lemma := synset.lemmas[0])
        addresses = (address for part in _FILES for address in self._addresses(word, part))
        number = indexOf(addresses, synset.address) + 1
        return lemma + (f" ({number})" if number > 1 else "")

    def lemmas_with_forms(self) -> Iterator[Lemma]:
        """Every lemma of one word, in each of its parts of speech."""
        counts = {key: int(count) for key, _, count in map(str.split, self._lines("cntlist.rev"))}
        words = dict.fromkeys(word for part in _STORED_ORDER for word in self._index[part])
        for part, name in _FILES.items():
            irregular = defaultdict(list)
            for form, *bases in map(str.split, self._lines(f"{name}.exc")):
                for base in bases:
                    irregular[base].append(form)
            for word in (word for word in words if word in self._index[part] and "_" not in word):
                senses = [
                    (synset.address, counts.get(key + self._head(synset), 0))
                    for synset in map(self.__getitem__, self._addresses(word, part))
                    for key in synset.keys
                    if key.startswith(f"{word}%")
                ]
                regular = [
                    word.removesuffix(base) + ending
                    for ending, base in _ENDINGS[part]
                    if word.endswith(base)
                ]
                yield Lemma(part, word, senses, regular, irregular[word])

    def _addresses(self, word: str, part: str) -> list[str]:
        bases = self._bases[part].get(word) or [
            word.removesuffix(ending) + base
            for ending, base in _ENDINGS[part]
            if word.endswith(ending)
        ]
        forms = filter(self._index[part].__contains__, dict.fromkeys([word, *bases]))
        return [part + offset for form in forms for offset in self._offsets(form, part)]

    def _offsets(self, lemma: str, part: str) -> list[str]:
        fields = self._index[part][lemma].split()
        return fields[-int(fields[2]) :]

    def _head(self, synset: Synset) -> str:
        """How a sense key ends."""
        if ".s." not in synset.name[-6:]:
            return "::"
        lemma, numbers = self[synset.related("similar")[0]].keys[0].split("%")
        return f":{lemma}:{numbers[-2:]}"

    def _parse(self, address: str) -> Synset:
        text, start = self._texts[f"data.{_FILES[address[0]]}"], int(address[1:])
        columns, _, gloss = text[start : text.index("\n", start)].partition("|")
        offset, category, kind, lemma_count, *fields = columns.split()
        end = 2 * int(lemma_count, 16)
        # An adjective may end in a mark of its position, such as "(p)".
        lemmas = tuple(word.partition("(")[0].replace("_", " ") for word in fields[:end:2])
        keys = tuple(
            f"{_as_indexed(lemma)}%{'nvars'.index(kind) + 1}:{category}:{int(number, 16):02}"
            for lemma, number in zip(lemmas, fields[1:end:2], strict=True)
        )
        links = []
        for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
            symbol, target, part, words = fields[at : at + 4]
            if relation := (_OF_SYNSETS if words == "0000" else _OF_LEMMAS).get(symbol):
                links.append((relation, part.replace("s", "a") + target))
        senses = self._offsets(first := _as_indexed(lemmas[0]), address[0])
        if kind == "s":  # A satellite adjective is numbered among the satellites.
            senses = [other for other in senses if text[int(other) + _KIND_COLUMN] == kind]
        return Synset(
            address,
            f"{first}.{kind}.{senses.index(offset) + 1:02}",
            self._categories[int(category)],
            lemmas,
            _EXAMPLE.sub("", gloss).strip().strip("; "),
            tuple(_EXAMPLE.findall(gloss)),
            tuple(links),
            keys,
        )

    def _lines(self, name: str) -> list[str]:
        """Without the licence, whose lines start with a space."""
        return [line for line in self._texts[name].splitlines() if line[0] != " "]


@cache
def open_wordnet() -> WordNet:
    """The process's one WordNet."""
    return WordNet(wordnet_path())


def wordnet_path() -> Path:
    """The zip file that comes in our wheel, or else a download of it."""
    return _PACKED if _PACKED.is_file() else fetch("wordnet")


def _as_indexed(lemma: str) -> str:
    return lemma.lower().replace(" ", "_")
