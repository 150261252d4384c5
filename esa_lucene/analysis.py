"""Lucene's analyzers: the terms that a text is indexed and searched by."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from esa_lucene.errors import InputError
from esa_lucene.jvm import JavaObject
from esa_lucene.recipe import RECIPES

MAX_TEXT_CHARACTERS = 10_000_000
BATCH_CHARACTERS = 4_000_000

_LUCENE_STOP_WORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then "
    "there these they this to was will with"
)
# fmt: off
_ANALYZERS = {
    "ar": "ar.Arabic", "bg": "bg.Bulgarian", "bn": "bn.Bengali", "ca": "ca.Catalan",
    "ckb": "ckb.Sorani", "cs": "cz.Czech", "da": "da.Danish", "de": "de.German", "el": "el.Greek",
    "es": "es.Spanish", "et": "et.Estonian", "eu": "eu.Basque", "fa": "fa.Persian",
    "fi": "fi.Finnish", "fr": "fr.French", "ga": "ga.Irish", "gl": "gl.Galician", "hi": "hi.Hindi",
    "hu": "hu.Hungarian", "hy": "hy.Armenian", "id": "id.Indonesian", "it": "it.Italian",
    "ja": "ja.Japanese", "ko": "cjk.CJK", "lt": "lt.Lithuanian", "lv": "lv.Latvian",
    "nb": "no.Norwegian", "ne": "ne.Nepali", "nl": "nl.Dutch", "no": "no.Norwegian",
    "pl": "morfologik.Morfologik", "pt": "pt.Portuguese", "ro": "ro.Romanian", "ru": "ru.Russian",
    "sr": "sr.Serbian", "sv": "sv.Swedish", "ta": "ta.Tamil", "te": "te.Telugu",
    "tr": "tr.Turkish", "uk": "uk.UkrainianMorfologik", "zh": "cjk.CJK",
}
# fmt: on
WRITTEN_WITHOUT_SPACES = {"ja", "zh"}
OTHER_LANGUAGE = "other"


def language_code(language: str) -> str:
    """The code that an index stores: "pt" for "pt-BR"."""
    code = re.split("[-_]", language.strip().lower())[0]
    if code not in {"en", OTHER_LANGUAGE, *_ANALYZERS}:
        raise InputError(
            f"There is no analyzer for the language {language!r}. Choose from en, "
            f"{', '.join(_ANALYZERS)}; or pass {OTHER_LANGUAGE!r} to split words with no stop list "
            "and no stemming."
        )
    return code


def stated_language(stated: str | None) -> str:
    """The code for what a source says of itself; English where it says nothing."""
    try:
        return language_code(stated or "en")
    except InputError:
        return OTHER_LANGUAGE


@cache
def stop_list(name: str) -> frozenset[str]:
    """The English stop list "lucene", "smart" or "none"."""
    if name == "smart":
        _credit, words = (RECIPES / "smart-stop-words.txt").read_text("ascii").split("\n", 1)
        return frozenset(words.split())
    return frozenset(_LUCENE_STOP_WORDS.split() if name == "lucene" else ())


class Analyzer:
    """`stop_words` and `stemming` are for English; other languages' analyzers bring their own."""

    def __init__(self, language: str, stop_words: str, stemming: bool) -> None:
        self.language = language
        english = language == "en"
        name = _ANALYZERS.get(language)
        self.java = JavaObject(
            "analysis",
            f"org.apache.lucene.analysis.{name}Analyzer" if name else "",
            stop_list(stop_words if english else "none"),
            stemming and english,
        )

    def terms(self, texts: Iterable[str]) -> list[list[str]]:
        terms: list[list[str]] = []
        for batch in text_batches(texts):
            (lines,) = self.java.call("terms", batch)
            terms += [line.split("\t") if line else [] for line in lines.split("\n")[:-1]]
        return terms

    def spellings(self, texts: Iterable[str]) -> dict[str, str]:
        """The commonest word of the texts that gives each term, as stems are hard to read."""
        counts = Counter(word for own in tokenize(texts, self.language) for word in own)
        words = [word for word, _ in counts.most_common()]
        spelling: dict[str, str] = {}
        for word, terms in zip(words, self.terms(words), strict=True):
            for term in terms:
                spelling.setdefault(term, word)
        return spelling


@cache
def _word_splitter(language: str, stop_words: bool) -> Analyzer:
    if language not in WRITTEN_WITHOUT_SPACES and language != "en":
        language = OTHER_LANGUAGE
    return Analyzer(language, "lucene" if stop_words else "none", stemming=False)


def tokenize(
    texts: Iterable[str], language: str = "en", stop_words: bool = True
) -> list[list[str]]:
    """Each text's words, in lower case and unstemmed; `stop_words` drops English stop words."""
    return _word_splitter(language_code(language), stop_words).terms(texts)


def check_text(text: Any) -> str:
    if not isinstance(text, str):
        raise InputError(f"A text must be a string, not {text!r:.60}. Use '' for a missing one.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"A text of {len(text):,} characters is past the limit of {MAX_TEXT_CHARACTERS:,}. "
            "Split it."
        )
    return text


def text_batches(texts: Iterable[str], size: int = 100_000) -> Iterator[list[str]]:
    """Checked texts in runs that bound memory, and the wait for Ctrl-C."""
    if isinstance(texts, str):
        raise InputError("Pass a list of texts, not one string.")
    batch: list[str] = []
    characters = 0
    for text in texts:
        batch.append(check_text(text))
        characters += len(text)
        if len(batch) >= size or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
