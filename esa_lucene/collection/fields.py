"""A document's fields: as they are stored, searched, and written to a table."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from esa_lucene.base.texts import storable
from esa_lucene.files.cells import column_name
from esa_lucene.files.documents import Document
from esa_lucene.files.fields import items_of
from esa_lucene.files.markup import cell_without_markup
from esa_lucene.lucene.reader import LuceneReader

LONGEST_TERM = 200
_PLACE = re.compile(r".*:\d+")
_SHORTEST_SEARCHED_NUMBER = 5


def stored_fields(reader: LuceneReader, documents: np.ndarray) -> list[dict[str, Any]]:
    """The fields of each of some numbered documents."""
    return list(map(parsed_fields, reader.strings("fields", documents)))


def parsed_fields(stored: str) -> dict[str, Any]:
    """A document's fields, from their JSON. Format 2 may hold half of an emoji."""
    if "\\ud" in stored:
        stored = storable(json.dumps(json.loads(stored), ensure_ascii=False))
    return json.loads(stored or "{}")


def field_texts(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each item of each field, with the field's name, as a reader sees it."""
    for name, value in fields.items():
        for item in items_of(value):
            if not isinstance(item, bool):
                yield name, cell_without_markup(str(item))


def searched_fields(document: Document) -> str:
    """The words that find a document beside those of its text: its name's, and its fields'."""
    name = re.sub(r"\.\w{1,8}$", "", document.id) if document.file else document.id
    # A place or a small number only counts the documents, where a long one may be an order's.
    is_code = not document.file and len(name) >= _SHORTEST_SEARCHED_NUMBER
    is_name = (is_code or any(map(str.isalpha, name))) and not _PLACE.fullmatch(name)
    return "\n".join([name * is_name, *(text for _, text in field_texts(document.fields))])


def value_terms(fields: Mapping[str, Any]) -> str:
    """The terms by which filters find a document, one on each line."""
    lines = []
    for name, value in fields.items():
        lines.append(f"\t{json.dumps(name[:LONGEST_TERM])}")
        key = field_key(name)
        lines += [f"{key}\t{as_term(item)}" for item in items_of(value)]
    return "\n".join(lines)


def field_key(name: str) -> str:
    """What the spellings of one heading share. "Discount %" and "Discount $" are two."""
    name = name[:LONGEST_TERM]
    return column_name(name) + re.sub(r"""[\w\s.,:'"()\[\]/-]""", "", name) or as_term(name) or "_"


def as_term(value: Any) -> str:
    """On one line, and short enough for a term."""
    return " ".join(_text(value)[: 2 * LONGEST_TERM].split())[:LONGEST_TERM]


def as_columns(fields: Mapping[str, Any], names: Iterable[str]) -> dict[str, str]:
    """A text for each name, so that all rows of an export have the same columns and types."""
    values = {name[:LONGEST_TERM]: value for name, value in fields.items()}
    return {name: "; ".join(map(_text, items_of(values.get(name, "")))) for name in names}


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
