"""A recipe: every choice that turns articles into scores, as data. The defaults are `paper`."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

from esa_lucene.errors import InputError

RECIPES = Path(__file__).with_name("recipes")


@dataclass(frozen=True)
class Settings:
    """Values that are checked against their annotations."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if hasattr(value, "item"):  # A numpy scalar, as from a parameter grid.
                value = value.item()
            if setting.type is float and type(value) is int:
                value = float(value)
            _check(setting.name, value, setting.type)
            object.__setattr__(self, setting.name, value)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        names = [setting.name for setting in fields(self)]
        for name in changes:
            if name not in names:
                raise InputError(f"There is no setting {name!r}. Choose from: {', '.join(names)}.")
        return replace(self, **changes)


@dataclass(frozen=True)
class Indexing(Settings):
    """Choices that are built into an index."""

    stemming: bool = False
    stop_words: Literal["lucene", "smart"] = "lucene"
    title_repeats: int = 3
    title_filter: Literal["paper", "calendar and lists", "none"] = "paper"
    k_counts: Literal["words", "terms"] = "words"
    """Strings between spaces, or analyzed terms."""
    default_k: int | None = None
    """The one K to build from Wikipedia; None builds the paper's twenty."""
    anchors: bool = False
    minimum_links: int = 0
    """The inlinks, and the outlinks, that an article needs where the source has links."""
    cosine_lengths: bool = False
    """Store what `norm="cosine"` needs."""
    wordnet: bool = False
    """Store WordNet's synsets as concepts and as contexts, and score by `TunedScoring`."""


@dataclass(frozen=True)
class Contexts(Settings):
    """How an enrichment that is asked for finds and adds its context."""

    context_weight: float = 0.5
    context_sentences: Literal[1, 2] = 2
    context_stop_words: bool = False
    word_repeats: int = 1
    wiki_articles: int = 5
    wiki_k: int | None = None
    """The index that `wiki` retrieves from; None is the index of all articles."""


@dataclass(frozen=True)
class Scoring(Contexts):
    """Choices that can change without a rebuild."""

    concepts: int = 1000
    """How many concepts a vector keeps; 0 keeps all."""
    text_vector: Literal["query", "sum"] = "query"
    """Cut the whole text's scores, or cut each word's and add them."""
    coord: bool = True
    norm: Literal["sqrt", "length", "none", "cosine"] = "sqrt"
    tf: Literal["sqrt", "log"] = "sqrt"
    query_tf: Literal["linear", "sqrt", "log"] = "linear"
    idf: Literal["lucene", "plain"] = "lucene"
    idf_power: float = 2.0
    minimum_df: int = 1
    window_threshold: float = 0.0
    """Gabrilovich's pruning of each term's list; 0 turns it off."""
    inlink_boost: bool = False


@dataclass(frozen=True)
class TunedScoring(Contexts):
    """The choices of a recipe like `tuned`. The defaults are where its search starts."""

    concepts: int = 1000
    """How many articles a vector keeps."""
    term_concepts: int = 600
    """How many articles each term's vector keeps, before it is scaled to unit length."""
    tf: Literal["sqrt", "log"] = "sqrt"
    length_power: float = 0.4
    soft_cut: float = 0.5
    """This part of the last weight kept is taken off all weights."""
    synset_share: float = 0.4
    """The part of a score that comes from WordNet's synsets; articles give the rest."""
    synset_concepts: int = 1000
    synset_term_concepts: int = 600
    synset_length_power: float = 0.5
    query_tf_power: float = 0.7
    query_idf_power: float = 0.5
    common_word_weight: float = 0.3
    """For the words of the SMART stop list."""
    article_expansion: float = 0.5
    """The weight of a word's context beside the word's own 1, when articles are searched."""
    synset_expansion: float = 1.0
    word_terms: int = 30
    """How many terms a word's context keeps."""
    text_terms: int = 150
    """How many terms the contexts of a whole text keep."""
    expansion_power: float = 0.6
    expansion_idf_power: float = 0.5
    lemma_weight: float = 1.0
    """This and the next four weigh the parts of a context, where a sense's gloss has 1."""
    example_weight: float = 0.3
    neighbour_lemma_weight: float = 2.0
    neighbour_gloss_weight: float = 0.3
    definition_weight: float = 0.3
    """The abstract of the article that has the word as its title."""
    neighbour_decay: float = 0.7
    """Each of a sense's n neighbours weighs n to the minus this power."""
    sense_count_power: float = 0.7
    sense_rank_power: float = 0.3
    inflection_weight: float = 0.5
    """For the senses of "run" as senses of "running"."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.synset_share > 1 or self.soft_cut >= 1:
            raise InputError("synset_share must be at most 1, and soft_cut below 1.")


@dataclass(frozen=True)
class Recipe:
    name: str
    indexing: Indexing = field(default_factory=Indexing)
    scoring: Scoring | TunedScoring = field(default_factory=Scoring)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        indexing = Indexing().changed(data.get("indexing", {}))
        scoring = TunedScoring() if indexing.wordnet else Scoring()
        return cls(str(data["name"]), indexing, scoring.changed(data.get("scoring", {})))


def load_recipe(recipe: str | os.PathLike[str] | Recipe) -> Recipe:
    """A shipped recipe by name, or a recipe file."""
    if isinstance(recipe, Recipe):
        return recipe
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.json"))}
    path = shipped.get(str(recipe).lower(), Path(recipe))
    if not path.is_file():
        raise InputError(
            f"There is no recipe {str(recipe)!r}. Choose from {', '.join(shipped)}, or give a file."
        )
    try:
        return Recipe.from_dict(json.loads(path.read_bytes()))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f'{path} is not a recipe, a JSON object with "name", "indexing" and "scoring": {error}'
        ) from error


def _check(name: str, value: Any, kind: Any) -> None:
    if get_origin(kind) is Literal:
        valid, wanted = value in get_args(kind), " or ".join(map(repr, get_args(kind)))
    elif kind is bool:
        valid, wanted = type(value) is bool, "true or false"
    elif kind is float:
        valid = type(value) is float and math.isfinite(value) and 0 <= value <= 10
        wanted = "a number from 0 to 10"
    else:
        largest = 100 if name.endswith("repeats") else 100_000_000
        valid = isinstance(value, kind) and type(value) is not bool and 0 <= (value or 0) <= largest
        wanted = f"a whole number from 0 to {largest:,}"
    if not valid:
        raise InputError(f"The setting {name} must be {wanted}, not {value!r}.")
