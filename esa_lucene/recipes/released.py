"""The kinds of `tuned` that indices of formats 1 and 2 name, and what becomes of their settings."""

from collections.abc import Mapping
from typing import Any

# fmt: off
_SETTINGS = {
    "mixture": (
        "concepts", "term_concepts", "tf", "length_power", "soft_cut", "synset_share",
        "synset_concepts", "synset_term_concepts", "synset_length_power", "query_tf_power",
        "query_idf_power", "common_word_weight", "article_expansion", "synset_expansion",
        "word_terms", "text_terms", "expansion_power", "expansion_idf_power", "lemma_weight",
        "example_weight", "neighbour_lemma_weight", "neighbour_gloss_weight", "definition_weight",
        "neighbour_decay", "sense_count_power", "sense_rank_power", "inflection_weight",
    ),
    "layered": ("alignment_share", "match_gain"),
}
"""Those that are gone, or that mean something else today."""
_SHIPPED_LAYERED = {
    "document_words": 10, "concepts": 600, "expansion": 1.0, "synset_share": 0.75,
    "short_topic_share": 0.02, "topic_share": 0.45, "word_share": 0.35, "topic_floor": 1.5,
}
# fmt: on


def released_kind(recipe: Mapping[str, Any]) -> str | None:
    """ "mixture" or "layered" for a recipe of one of those kinds."""
    # Format 1 names the kind by a switch.
    kind = recipe.get("kind", "mixture" if recipe.get("indexing", {}).get("wordnet") else None)
    return kind if kind in _SETTINGS else None


def as_of_today(recipe: Mapping[str, Any]) -> Mapping[str, Any]:
    """A recipe of a released kind, as one of the kind "tuned". Any other stays as it is."""
    indexing = {name: v for name, v in recipe.get("indexing", {}).items() if name != "wordnet"}
    if not (kind := released_kind(recipe)):
        return {**recipe, "indexing": indexing}
    scoring = own_settings(kind, recipe.get("scoring", {}))
    return {"name": recipe["name"], "kind": "tuned", "indexing": indexing, "scoring": scoring}


def own_settings(kind: str, scoring: Mapping[str, Any]) -> dict[str, Any]:
    """Those that a user chose, and that still mean the same. Unknown names stay, to be refused."""
    shipped = _SHIPPED_LAYERED if kind == "layered" else {}
    return {n: v for n, v in scoring.items() if n not in _SETTINGS[kind] and v != shipped.get(n)}
