"""A finished index on disk: what it holds, and where. Opening one starts no JVM."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np

from esa_lucene.errors import InputError, StoreError
from esa_lucene.recipe import Recipe
from esa_lucene.store import Build, Store

INDEX_STORE = Store(noun="ESA index", manifest="esa-index.json", version=1, command="esa build")
CATALOG = "catalog.sqlite"
ARTICLE_TABLE = "articles.npy"
ARTICLE_COLUMNS = ("ordinal", "words", "length", "inlinks")
"""The rows of the article table. It has an entry for each article of the index of all articles."""
ALL_ARTICLES = 0
"""The K of the index of all articles, which is always built."""
DEFAULT_K = 200
SYNSETS = -1
"""Stands for K where WordNet's synsets are meant."""
SYNSET_TABLE = "synsets.npy"
LEXICON = "lexicon"


def lucene_folder(data: Path, k: int) -> Path:
    return data / ("synsets" if k == SYNSETS else f"k{k}")


def cosine_lengths_file(data: Path, k: int) -> Path:
    return data / f"k{k}-cosine-lengths.npy"


def articles_at(table: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """The article table's columns for one K, in the order of that index's documents."""
    kept = table[ARTICLE_COLUMNS.index("words")] >= k
    return {name: column[kept] for name, column in zip(ARTICLE_COLUMNS, table, strict=True)}


class Index:
    """The Lucene indices of one corpus, one for each K, and the recipe that made them."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self.folder = build.folder
        self.data = build.data
        self.key = build.key
        try:
            details = build.details
            self.recipe = Recipe.from_dict(details["recipe"])
            self.articles = {int(k): int(count) for k, count in details["articles"].items()}
            self.wikipedia: bool = details["wikipedia"]
            self.language: str = details["language"]
            self.fingerprint: str = details["fingerprint"]
            self.sources: list[dict[str, Any]] = details["sources"]
            self.pages: dict[str, Any] = details["pages"]
            self.has_links: bool = details["has_links"]
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise INDEX_STORE.damaged(build.folder, f"its manifest is wrong ({error})") from error

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        return cls(INDEX_STORE.open(folder))

    @property
    def is_faithful(self) -> bool:
        """Whether this is English Wikipedia under the unchanged `paper` recipe."""
        return self.wikipedia and self.language == "en" and self.recipe == Recipe("paper")

    def choose_k(self, k: int | None) -> int:
        if k is None:
            k = next(iter(self.articles)) if len(self.articles) == 1 else DEFAULT_K
        if k not in self.articles:
            raise InputError(
                f"The index in {self.folder} has no K={k}. Choose one with --k: "
                f"{', '.join(map(str, self.articles))}."
            )
        return int(k)

    def lucene_path(self, k: int) -> Path:
        """The folder to give Pyserini's `LuceneIndexReader`. K=0 holds all articles."""
        return lucene_folder(self.data, k if k == ALL_ARTICLES else self.choose_k(k))

    def check(self) -> None:
        """Compare every file with its checksum."""
        INDEX_STORE.verify(self._build)

    def unreadable(self, error: Exception) -> StoreError:
        if not self.data.exists():
            return StoreError(f"The index in {self.folder} was rebuilt or moved. Open it again.")
        return INDEX_STORE.damaged(self.folder, str(error))

    def info(self) -> dict[str, Any]:
        return {
            "format_version": INDEX_STORE.version,
            **self._build.details,
            "bytes": sum(size for size, _ in self._build.files.values()),
            "lucene": {str(k): str(self.lucene_path(k)) for k in (ALL_ARTICLES, *self.articles)},
        }
