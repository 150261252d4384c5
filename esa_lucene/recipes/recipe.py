"""A recipe: every choice that turns articles into scores, as data."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from esa_lucene.base.errors import InputError
from esa_lucene.base.settings import Settings, check_names
from esa_lucene.recipes.released import as_of_today
from esa_lucene.recipes.settings import Indexing, QueryScoring, Scoring
from esa_lucene.recipes.tuned_settings import Tables, TunedScoring

_FOLDER = Path(__file__).parent
_SHIPPED = ("gabrilovich", "paper", "tuned")
_PARTS = ("name", "kind", "wordnet", "indexing", "tables", "scoring")


@dataclass(frozen=True)
class Recipe:
    """The defaults are `paper`. Only a recipe of the kind "tuned" has `tables`."""

    name: str
    indexing: Indexing = field(default_factory=Indexing)
    scoring: Scoring = field(default_factory=QueryScoring)
    tables: Tables | None = None

    @property
    def kind(self) -> str:
        return "tuned" if self.tables else "query"

    @property
    def tuned_tables(self) -> Tables:
        """`tables`, for code that serves only that kind."""
        if not self.tables:
            raise InputError(f"The recipe {self.name} is not of the kind tuned.")
        return self.tables

    @property
    def has_wordnet(self) -> bool:
        return bool(self.tables and self.tables.synsets)

    def without_wordnet(self) -> "Recipe":
        """For any language: it follows tuned_corpus.json, but for the values that are its own."""
        if not self.has_wordnet:
            return self
        parts = self.to_dict()
        tables = {n: v for n, v in parts["tables"].items() if n not in ("synsets", "relations")}
        indexing = parts["indexing"] | _shipped_file(False)["indexing"]
        if self.indexing.title_filter != "calendar and lists":
            indexing["title_filter"] = self.indexing.title_filter
        return self.from_dict(parts | {"wordnet": False, "indexing": indexing, "tables": tables})

    def indexes_like(self, other: "Recipe") -> bool:
        """Whether an index that was built with one can score with the other."""
        indexing = replace(other.indexing, default_k=self.indexing.default_k)
        return (self.indexing, self.tables) == (indexing, other.tables)

    def to_dict(self, whole: bool = False) -> dict[str, Any]:
        """As a recipe file has it. Unless `whole`, one of the kind "tuned" lists only where it
        departs from tuned.json, and follows that file in all else, in later releases too."""
        parts: dict[str, Any] = {"name": self.name, "kind": self.kind} | asdict(self)
        if not self.tables:
            return {name: part for name, part in parts.items() if name != "tables"}
        if not self.has_wordnet:
            parts = {"name": self.name, "kind": self.kind, "wordnet": False} | parts
        if whole:
            return parts
        tables, scoring = _shipped_tuned(self.has_wordnet)
        changed = {"tables": _departures(self.tables, tables)}
        return parts | changed | {"scoring": _departures(self.scoring, scoring)}

    def to_json(self, whole: bool = False) -> str:
        """The text of a recipe file."""
        return recipe_json(self.to_dict(whole))

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """From a recipe file, or from an index's manifest of any release."""
        check_names("part of a recipe called", data.keys(), _PARTS)
        data = as_of_today(data)
        name, kind = str(data["name"]), data.get("kind", "query")
        check_names("kind", [kind], ("query", "tuned"))
        indexing = Indexing().changed(data.get("indexing", {}))
        if kind == "query":
            check_names("table", data.get("tables", {}), ())
            return cls(name, indexing, QueryScoring().changed(data.get("scoring", {})))
        has_wordnet = bool(data.get("wordnet", True))
        if not has_wordnet:
            indexing = Indexing(
                **_shipped_file(True)["indexing"] | _shipped_file(False)["indexing"]
            )
            indexing = indexing.changed(data.get("indexing", {}))
        tables, scoring = _shipped_tuned(has_wordnet)
        scoring = scoring.changed(data.get("scoring", {}))
        return cls(name, indexing, scoring, tables.changed(data.get("tables", {})))


def load_recipe(recipe: str | os.PathLike[str] | Recipe) -> Recipe:
    """A shipped recipe by name, or a recipe file."""
    if isinstance(recipe, Recipe):
        return recipe
    name = str(recipe).lower()
    path = _FOLDER / f"{name}.json" if name in _SHIPPED else Path(recipe)
    if not path.is_file():
        raise InputError(
            f"There is no recipe {str(recipe)!r}. Choose from {', '.join(_SHIPPED)}, "
            "or give a file."
        )
    try:
        return Recipe.from_dict(json.loads(path.read_bytes()))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f'{path} is not a recipe, a JSON object with "name", "indexing" and "scoring": {error}'
        ) from error


def recipe_json(parts: Mapping[str, Any]) -> str:
    """As JSON, with each list of numbers on one line."""
    text = json.dumps(parts, indent=2)
    return re.sub(r"\[\n[-+.,\de\s]*]", lambda row: json.dumps(json.loads(row[0])), text) + "\n"


@cache
def _shipped_file(has_wordnet: bool) -> Any:
    return json.loads((_FOLDER / f"tuned{'' if has_wordnet else '_corpus'}.json").read_bytes())


@cache
def _shipped_tuned(has_wordnet: bool) -> tuple[Tables, TunedScoring]:
    """tuned_corpus.json has only the values in which it departs from tuned.json."""
    shipped = _shipped_file(has_wordnet)
    if has_wordnet:
        return Tables(**shipped["tables"]), TunedScoring(**shipped["scoring"])
    tables, scoring = _shipped_tuned(True)
    return tables.changed(shipped["tables"]), scoring.changed(shipped["scoring"])


def _departures(given: Settings, usual: Settings) -> dict[str, Any]:
    departures = {}
    for name, value in asdict(given).items():
        if (mine := getattr(given, name)) != (theirs := getattr(usual, name)):
            departures[name] = _departures(mine, theirs) if isinstance(mine, Settings) else value
    return departures
