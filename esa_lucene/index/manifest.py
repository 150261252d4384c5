"""A finished index on disk: what it holds, and where. Opening one starts no JVM."""

import os
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from esa_lucene.base.errors import InputError
from esa_lucene.base.settings import UnknownSetting
from esa_lucene.base.store import Build, digest
from esa_lucene.index.analysis import ANALYSIS_VERSION, OTHER_LANGUAGE, Analyzer
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import ALL_ARTICLES, DEFAULT_K, INDEX_STORE, TABLES, lucene_folder
from esa_lucene.recipes.recipe import Recipe


class Index:
    """The Lucene indices of one corpus, one for each K, and the recipe that made them."""

    def __init__(self, build: Build) -> None:
        self.build = build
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
            self.encoder: str = details.get("encoder", "none")
            """The one that it is opened with, unless another is chosen."""
            self.table_keys: dict[str, str] = details.get("tables", {})
            self.first_built: dict[str, Any] = details.get("first_built", {})
            """What an index whose tables have been made again still knows of its first ones."""
            self.analysis: int = details.get("analysis", 1)
            if self.analysis > ANALYSIS_VERSION:
                raise UnknownSetting(f"There is no analysis {self.analysis}.")
        except UnknownSetting as error:
            raise INDEX_STORE.too_new(build, error) from error
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise INDEX_STORE.damaged(build.folder, f"its manifest is wrong ({error})") from error

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        """Open the finished index in a folder, and check that it is whole."""
        return cls(INDEX_STORE.open(folder))

    @property
    def is_current(self) -> bool:
        """False once its folder has been rebuilt."""
        return self.build.is_current

    @property
    def corpus(self) -> str:
        """The names of the files or folders that it was built from."""
        names = self.build.details.get("corpus") or [source["name"] for source in self.sources]
        return ", ".join(names) if len(names) <= 3 else f"{names[0]} to {names[-1]}"

    @property
    def is_faithful(self) -> bool:
        """Whether this is English Wikipedia under the unchanged `paper` recipe."""
        return self.wikipedia and self.language == "en" and self.recipe == Recipe("paper")

    def vectors_key(self, k: int, width: int, settings: dict[str, Any]) -> str:
        """The fingerprint of the vectors that some settings give."""
        # Rounding may settle the topics otherwise on another machine.
        files = self.build.files.items()
        learned = [sums for name, sums in files if name.startswith(f"{TABLES}/topics/by-")]
        details = self.build.details
        made_from = self.fingerprint, details["recipe"].get("indexing"), details.get("read_with")
        read_as = self.wikipedia, self.language, self.analysis, self.recipe.kind
        return digest([made_from, read_as, k, width, settings, learned])

    def concepts_key(self, k: int, lasting: int) -> str:
        """A digest of the corpus, the recipe as it was given, and the number of articles and
        synsets. It stays the same when the tables are made again."""
        details = self.build.details
        made_from = [self.fingerprint, details["recipe"], self.wikipedia, self.language]
        read_with = [details["read_with"]] if "read_with" in details else []
        width = lasting + self.first_built.get("topics_and_words", 0)
        return digest([*made_from, k, width, *read_with])

    def choose_k(self, k: int | None, option: str = "--k") -> int:
        """`k` if it was built, or the default K for None. `option` names it in the error."""
        if k is None:
            k = next(iter(self.articles)) if len(self.articles) == 1 else DEFAULT_K
        if k not in self.articles:
            raise InputError(
                f"The index in {self.folder} has no K={k}. Choose one with {option}: "
                f"{', '.join(map(str, self.articles))}."
            )
        return int(k)

    def lucene_path(self, k: int) -> Path:
        """The folder to give Pyserini's `LuceneIndexReader`. K=0 holds all articles."""
        return lucene_folder(self.data, k if k == ALL_ARTICLES else self.choose_k(k))

    def article_url(self, title: str) -> str | None:
        """The address of a Wikipedia article, or None if the index is of other documents."""
        known = self.wikipedia and self.language != OTHER_LANGUAGE
        usual = f"https://{self.language}.wikipedia.org/wiki/" if known else None
        start = self.build.details.get("article_url") or usual
        return start and start + quote(title.replace(" ", "_"), safe="/:(),!*;@$")

    def analyzer(self) -> Analyzer:
        """The analyzer that the index was built with."""
        return Analyzer(self.language, self.recipe.indexing, self.analysis)

    def open_files(self) -> IndexFiles:
        """Open the Lucene indices and the catalog. The caller closes them."""
        return IndexFiles(self.data, self.analyzer(), self.has_links)

    def check(self) -> None:
        """Compare every file with its checksum."""
        INDEX_STORE.verify(self.build)

    def info(self) -> dict[str, Any]:
        """What `esa info --json` prints."""
        return {
            "format_version": self.build.format_version,
            "written_by": self.build.written_by,
            **self.build.details,
            "recipe": self.recipe.to_dict(whole=True),
            "bytes": sum(size for size, _ in self.build.files.values()),
            "lucene": {str(k): str(self.lucene_path(k)) for k in (ALL_ARTICLES, *self.articles)},
        }
