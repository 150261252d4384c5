"""The lines that many documents repeat, such as signatures and letterheads, which say nothing of
what any one of them is about."""

import zlib
from collections.abc import Collection, Sequence

import numpy as np

from esa_lucene.collection.changes import text_digest
from esa_lucene.files.documents import Document
from esa_lucene.lucene.analysis import WEIGHT_STEPS
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.sparse.rows import Rows, offsets

_FEWEST_DOCUMENTS, _CHARACTERS_FOR_ONE_MORE, _LEAST_SHARE = 3, 1000, 0.1
_LONGEST_LINE = 60_000


def line_rows(texts: Sequence[str]) -> Rows:
    """The hash and the length of each distinct line, for the texts that have several."""
    lines = [
        {_hash(line): len(line) for line in text.split("\n") if line.strip()}
        if "\n" in text
        else {}
        for text in texts
    ]
    lengths = np.minimum([length for keys in lines for length in keys.values()], _LONGEST_LINE)
    starts = offsets(np.array(list(map(len, lines)), int))
    return Rows.of(starts, [line for keys in lines for line in keys], lengths / WEIGHT_STEPS)


def find_boilerplate(reader: LuceneReader) -> dict[int, set[int]]:
    """The hashes of the repeated lines of each document that they are a fair part of, by its
    number. The more of them it has, the more documents must have them, since a few versions of one
    long text share most of their lines too."""
    numbers = reader.numbers()
    lines = reader.vectors("lines", numbers)
    if not len(lines.columns):
        return {}
    is_counted = np.zeros(len(numbers), bool)
    digests = list(map(text_digest, reader.strings("digest", numbers)))
    is_counted[list(dict(zip(digests, range(len(digests)), strict=True)).values())] = True
    _, places = np.unique(lines.columns, return_inverse=True)
    counts = np.bincount(places, lines.spread(is_counted))[places]
    characters = WEIGHT_STEPS * lines.sums(lines.weights * (counts >= _FEWEST_DOCUMENTS))
    needed = _FEWEST_DOCUMENTS + characters // _CHARACTERS_FOR_ONE_MORE
    repeated = lines.where(counts >= lines.spread(needed))
    is_fair_part = repeated.sums(repeated.weights) > _LEAST_SHARE * lines.sums(lines.weights)
    return {
        int(numbers[at]): set(repeated.row(at)[0].tolist()) for at in np.flatnonzero(is_fair_part)
    }


def without_lines(document: Document, hashes: Collection[int]) -> Document:
    """The document without the lines that have these hashes. It keeps its title."""
    if not hashes:
        return document
    lines = (line for line in document.text.split("\n") if _hash(line) not in hashes)
    return document._replace(text="\n".join(lines).strip())


def own_text(document: Document, boilerplate: Collection[int]) -> str:
    """Its heading and its text without the boilerplate, unless that is all that it says."""
    rest = without_lines(document, boilerplate)
    return (rest if rest.text else document).whole


def _hash(line: str) -> int:
    return zlib.crc32(line.strip().encode(errors="replace")) >> 1
