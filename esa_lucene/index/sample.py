"""The first part of a corpus as plain text, since Lucene's files keep no order of words."""

import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from esa_lucene.base.writing import sync
from esa_lucene.index.layout import SAMPLE


def write_sample(data: Path, number: int, texts: Sequence[str]) -> None:
    """Store the texts of the segment with this number."""
    path = data / SAMPLE / f"{number:04}.json.gz"
    path.parent.mkdir(exist_ok=True)
    text = json.dumps(texts, ensure_ascii=False)
    path.write_bytes(gzip.compress(text.encode(errors="replace"), compresslevel=1, mtime=0))
    sync(path)


def read_sample(data: Path) -> Iterator[str]:
    """The stored texts, in the order of the corpus."""
    for path in sorted((data / SAMPLE).glob("*.json.gz")):
        yield from json.loads(gzip.decompress(path.read_bytes()))
