"""What an index's folder holds."""

from pathlib import Path

import numpy as np

from esa_lucene.base.store import Store

INDEX_STORE = Store(
    noun="ESA index", manifest="esa-index.json", version=3, checksum_since=3, command="esa build"
)
CATALOG = "catalog.sqlite"
ARTICLE_TABLE = "articles.npy"
ARTICLE_COLUMNS = ("ordinal", "words", "length", "inlinks")
"""The rows of the article table. It has an entry for each article of the index of all articles."""
ALL_ARTICLES = 0
"""The K of the index of all articles, which is always built."""
DEFAULT_K = 200
SAMPLE = "sample"
"""The folder of the corpus's first texts, where the recipe keeps them."""
TABLES = "tables"
"""The folder of what a recipe works out from the Lucene indices and the catalog."""


def lucene_folder(data: Path, k: int) -> Path:
    return data / f"k{k}"


def table_folder(data: Path, name: str) -> Path:
    return data / TABLES / name


def cosine_lengths_file(data: Path, k: int) -> Path:
    return data / f"k{k}-cosine-lengths.npy"


def articles_at(table: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """The article table's columns for one K, in the order of that index's documents."""
    kept = table[ARTICLE_COLUMNS.index("words")] >= k
    return {name: column[kept] for name, column in zip(ARTICLE_COLUMNS, table, strict=True)}
