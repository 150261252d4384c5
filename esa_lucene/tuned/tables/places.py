"""Stores the nearest topics of each article and synset, by which related reasons are grouped."""

from functools import partial
from pathlib import Path

import numpy as np

from esa_lucene.index.files import IndexFiles
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.sparse.products import strongest
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.layers import Layers, Texts
from esa_lucene.tuned.stored import rows_in_parts

_CONCEPTS_A_JOB = 5000


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    for k in ks:
        layers = Layers(files, k, recipe.tuned_tables, recipe.scoring, None)
        ordinals = layers.ordinals[: layers.first_topic]
        rows_in_parts(partial(_nearest, layers), ordinals, _CONCEPTS_A_JOB).save(folder, f"k{k}")


def _nearest(layers: Layers, ordinals: np.ndarray) -> Rows:
    texts = Texts(layers.files.catalog.abstracts(ordinals), layers)
    return strongest(layers.topics(texts, 1), layers.tables.places.topics)
