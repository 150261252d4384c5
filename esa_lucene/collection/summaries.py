"""A document as it stands in a list."""

from dataclasses import dataclass

import numpy as np

from esa_lucene.base.texts import shortened
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.sources.reading import Document

_LONGEST_HEADING, _LONGEST_OPENING = 120, 200


@dataclass(frozen=True)
class Summary:
    id: str
    title: str
    opening: str
    heading: str
    """The title or, if there is none but a file's name, the first line."""


def summaries(reader: LuceneReader, numbers: np.ndarray) -> list[Summary]:
    """A summary of each numbered document."""
    columns = (reader.strings(name, numbers) for name in ("id", "title", "text", "origin"))
    return [
        _summary(Document(id, title, text, file=origin))
        for id, title, text, origin in zip(*columns, strict=True)
    ]


def _summary(document: Document) -> Summary:
    heading = document.heading or document.text.lstrip().partition("\n")[0]
    opening = shortened(document.text, _LONGEST_OPENING)
    return Summary(document.id, document.title, opening, shortened(heading, _LONGEST_HEADING))
