"""Stores WordNet's words, their senses and the synsets near each sense, for the alignment."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.base.progress import log
from esa_lucene.index.files import IndexFiles
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.resources.wordnet import Synset, all_lemmas, all_synsets, derived
from esa_lucene.tuned.matchers.wordnet import CATEGORIES, LINKS
from esa_lucene.tuned.stored import save_parts

_FORM_BYTES = 20


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    log.info("Adding WordNet's relations.")
    made = derived("relations", asdict(recipe.tuned_tables)["relations"], _make)
    shutil.copytree(made, folder, dirs_exist_ok=True)


def _make(folder: Path) -> None:
    synsets = all_synsets()
    uses: dict[str, dict[int, float]] = defaultdict(dict)
    bases: dict[str, tuple[float, str]] = {}
    for form, lemma, counts in _forms():
        uses[form] |= counts
        bases[form] = max(bases.get(form, (0, "")), (sum(counts.values()), lemma))
    words = sorted({"", *uses})
    entries = {word: entry for entry, word in enumerate(words)}
    senses = [sorted(uses[word].items(), key=lambda sense: -sense[1]) for word in words]
    starts = np.cumsum([0, *map(len, senses)], dtype=np.int32)
    columns, counts = np.array([sense for row in senses for sense in row]).T
    matrix = csr_matrix((counts, columns.astype(np.int32), starts), (len(senses), len(synsets)))
    totals, sizes = matrix @ np.ones(matrix.shape[1]), np.diff(starts)
    matrix.data /= np.repeat(totals, sizes)
    belongs = [[s.category.startswith(name) for name in CATEGORIES] for s in synsets]
    lemmas = np.array([entries.get(bases.get(word, (0, word))[1], 0) for word in words], np.int32)
    tallies = [totals, sizes]
    for texts in ([s.definition for s in synsets], [" ".join(s.examples) for s in synsets]):
        used = lemmas[
            [entries.get(word, 0) for word in re.findall(r"\w+", " ".join(texts).lower())]
        ]
        tallies.append(np.bincount(used[used > 0], minlength=len(words))[lemmas])
    logs = (np.minimum(np.log1p(tally) / 10, 1) for tally in tallies)
    profiles = np.column_stack([matrix @ np.array(belongs, float), *logs])
    links = [sorted(set(_links(synsets, number))) for number in range(len(synsets))]
    kinds, targets = np.array([link for row in links for link in row], np.int32).T
    arrays = {
        "forms": np.array([word.encode() for word in words], f"S{_FORM_BYTES}"),
        "lemmas": lemmas,
        "profiles": np.rint(profiles * 255).astype(np.uint8),
        "sense-starts": starts,
        "senses": columns.astype(np.int32),
        "shares": matrix.data.astype(np.float16),
        "link-starts": np.cumsum([0, *map(len, links)], dtype=np.int32),
        "targets": targets,
        "kinds": kinds.astype(np.int8),
    }
    save_parts(folder, arrays)


def _links(synsets: list[Synset], number: int) -> Iterator[tuple[int, int]]:
    def above(numbers: list[int]) -> list[int]:
        return [
            up for at in numbers for up in synsets[at].related("hypernyms", "instance_hypernyms")
        ]

    related, grandparents = synsets[number].related, above(parents := above([number]))
    reached = {
        "sense": [number],
        "hypernym": parents,
        "ancestor": grandparents + above(grandparents),
        "derivation": related("derivationally_related_forms", "pertainyms", "attributes"),
        "similar": related("similar_tos", "also_sees", "verb_groups"),
        "antonym": related("antonyms"),
        "holonym": related("part_holonyms", "member_holonyms", "entailments"),
    }
    return ((kind, other) for kind, name in enumerate(LINKS) for other in reached[name])


def _forms() -> Iterator[tuple[str, str, dict[int, float]]]:
    """Each written form of each single word, with the smoothed count of each of its synsets."""
    lemmas = all_lemmas()
    nouns = {lemma.word for lemma in lemmas if lemma.part_of_speech == "n"}
    for pos, lemma, senses, regular, irregular in lemmas:
        if lemma.isalnum():
            counts = {one: count + 1 / rank for rank, (one, count) in enumerate(senses, 1)}
            # "Bed" is no form of "be", nor "number" of "numb".
            is_doubtful = pos == "a", pos == "a" or bool(irregular)
            true = [f for f in regular if not (f in nouns and is_doubtful[f.endswith("ed")])]
            forms = (form for form in (lemma, *irregular, *true) if len(form) < _FORM_BYTES)
            yield from ((form, lemma, counts) for form in forms)
