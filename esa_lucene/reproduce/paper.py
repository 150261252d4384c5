"""The paper's own figures, and the check of ours against them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from esa_lucene.index.manifest import Index

METHODS = {"ESA": "none", "ESA_CEWN": "wordnet", "ESA_CEWiki": "wiki", "ESA_CEWikiDef": "wikidef"}
"""The paper's name for each enrichment."""
ENRICHED = list(METHODS)[1:]
READINGS = ("literal", "balanced")
_COMPRESSED = (".bz2", ".gz", ".xz", ".zst")


@dataclass(frozen=True)
class Paper:
    citation: str
    dump: dict[str, Any]
    tolerance: dict[str, float]
    articles: dict[int, int]
    table2: dict[int, dict[str, float]]
    words: int
    definitions: int

    def is_its_corpus(self, index: Index) -> bool:
        """By the source's name and format alone, as no checksum of the dump is known."""
        if len(index.sources) != 1:
            return False
        name, kind = Path(index.sources[0]["name"]), index.sources[0]["format"]
        plain = name.stem if name.suffix in _COMPRESSED else name.name
        return plain.endswith(tuple(self.dump["names"])) and self.dump["format"] in kind.lower()

    def check(
        self, articles: dict[int, int], table2: dict[int, dict[str, float | None]]
    ) -> list[list[Any]]:
        """For each published cell: K, its column, our value, the paper's, and the outcome."""
        rows = [
            [k, "N", *_compare(articles.get(k), count, count * self.tolerance["articles"])]
            for k, count in self.articles.items()
        ]
        return rows + [
            [k, name, *_compare(table2.get(k, {}).get(name), value, self.tolerance["correlation"])]
            for k, row in self.table2.items()
            for name, value in row.items()
        ]


@cache
def paper() -> Paper:
    return msgspec.json.decode(Path(__file__).with_name("paper.json").read_bytes(), type=Paper)


def _compare(ours: float | None, published: float, tolerance: float) -> list[Any]:
    if ours is None:
        return [ours, published, "not measured"]
    return [ours, published, "agrees" if abs(ours - published) <= tolerance + 1e-12 else "differs"]
