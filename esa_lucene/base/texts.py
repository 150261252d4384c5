"""Users' texts: their limits, their batches, and how they are shown."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import checkpoint

Item = TypeVar("Item")
MAX_TEXT_CHARACTERS = 10_000_000
BATCH_CHARACTERS = 4_000_000
# A tag's attributes have values, so that "x <a or b> y" stays text.
_ATTRIBUTE = r"""\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++)"""
_MARKUP = re.compile(rf"</?[a-z][\w:-]*+(?:{_ATTRIBUTE})*+\s*+/?>|&#?\w++;", re.IGNORECASE)
MARKS = (
    r"\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e"
    r"\u200c\u200d"
)
"""For a character class: the accents, vowel signs and joiners that are no letters to `re`."""
GAP = "\x1f"
"""Is put between words that are written with no space, and taken out of all that is shown."""
_LETTERS = re.compile(rf"(?:[^\W\d_]|[{MARKS}])+")
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_APOSTROPHES = re.compile("[‘’ʼ＇]")
# Control characters but the tab and the line end, and those that reverse the order of a line.
_DRIVES_A_TERMINAL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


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
    return batches(texts, size, lambda text: len(check_text(text)))


def batches(
    items: Iterable[Item],
    size: float,
    length: Callable[[Item], int],
    most_characters: int = BATCH_CHARACTERS,
) -> Iterator[list[Item]]:
    """As `text_batches`, for anything that holds so many characters."""
    batch: list[Item] = []
    characters = 0
    for item in items:
        characters += length(item)
        batch.append(item)
        if len(batch) >= size or characters >= most_characters:
            yield batch
            checkpoint()
            batch, characters = [], 0
    if batch:
        yield batch


def numbered(texts: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The distinct texts, and the number of each text among them."""
    numbers: dict[str, int] = {}
    places = [numbers.setdefault(text, len(numbers)) for text in texts]
    return list(numbers), np.array(places, int)


def code_points(text: str) -> np.ndarray:
    """Each character's number, also that of a lone surrogate."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def copy_key(text: str) -> str:
    """Equal for texts that differ only in spacing and letter case."""
    return " ".join(text.casefold().split())


def is_word(text: str) -> bool:
    """Whether it has only letters, with their accents or vowel signs."""
    return text.isalpha() or bool(_LETTERS.fullmatch(text))


def unaccented(word: str) -> str:
    """Without the accents of Latin, Greek and Cyrillic letters."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).translate(_ACCENTS))


def without_markup(text: str) -> str:
    """With spaces in place of HTML tags and entities, so that every word keeps its place."""
    is_marked = "<" in text or "&" in text
    return _MARKUP.sub(lambda found: " " * len(found[0]), text) if is_marked else text


def storable(text: str) -> str:
    """With "?" for each lone surrogate, such as half of an emoji, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def straight(text: str) -> str:
    """With plain apostrophes for typographic ones."""
    return _APOSTROPHES.sub("'", text)


def harmless(text: str) -> str:
    return _DRIVES_A_TERMINAL.sub("\ufffd", text)


def shortened(text: str, width: int) -> str:
    """On one line, and cut to a width."""
    line = harmless(" ".join(text[: 4 * width].split()))
    return line if len(line) <= width else line[: width - 1] + "…"
