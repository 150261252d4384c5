"""Stores how the corpus uses its words, which stands in for WordNet and for English word lists."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from esa_lucene.base.progress import log
from esa_lucene.base.texts import is_word, text_batches, unaccented
from esa_lucene.index.catalog import Listing, add_concepts
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import CATALOG
from esa_lucene.index.sample import read_sample
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.recipes.tuned_settings import UsageTable
from esa_lucene.sparse.products import merged
from esa_lucene.sparse.rows import Rows
from esa_lucene.sparse.selection import largest
from esa_lucene.tuned.forms import IN_SYLLABLES, SyllablePairs, WordForms
from esa_lucene.tuned.stored import VECTOR_STEPS, is_storable, save_parts
from esa_lucene.tuned.tables.word_vectors import word_groups, word_vectors

_LETTER_OR_NUMERAL = re.compile("[a-z]|[ivx]+")
_WORDS_A_NAME, _EXAMPLES = 3, 12
# Below this share of the sample's words, the analyzer is taken to have no stop list.
_LEAST_STOPPED = 0.1


class _Sample(NamedTuple):
    """Words and families are sorted. The other arrays have a value for each word."""

    words: list[str]
    families: list[str]
    family_of: np.ndarray
    counts: np.ndarray
    tokens: Rows
    """Each text's words, in order."""


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    log.info("Learning how the corpus uses its words.")
    table, language = recipe.tuned_tables.usage, files.analyzer.language
    assert table
    if language in IN_SYLLABLES:
        variants = str.maketrans(files.analyzer.variants)
        texts = (text.translate(variants) for text in read_sample(files.data))
        SyllablePairs.save(folder, texts, table.least_pair_odds)
    forms = WordForms(files.analyzer, folder)
    words, families, family_of, counts, tokens = sample = _read(files, forms, table)
    family_counts = np.bincount(family_of, counts, len(families))
    burstiness = _burstiness(sample, family_counts)
    is_function = _function_words(sample, forms, table)
    is_content = ~is_function & np.array(list(map(is_word, words)), bool)
    is_common = is_content & _common_families(sample, is_content, burstiness, table)[family_of]

    content = tokens.where(is_content[tokens.columns])
    word_rows, family_rows, vectors = word_vectors(content, family_of, table)
    numerals = forms.language.numerals
    informative = [
        at
        for at in np.flatnonzero(word_rows >= 0)
        if words[at] not in numerals and not _LETTER_OR_NUMERAL.fullmatch(words[at])
    ]
    groups, members = word_groups(vectors[word_rows[informative]], counts[informative], table)
    listings = (
        _listing(number, [informative[at] for at in group], sample)
        for number, group in enumerate(members)
    )
    ordinals = add_concepts(files.data / CATALOG, listings)

    accented = _accented(sample, table)
    parts = {
        "words": words,
        "families": families,
        "plain": list(accented),
        "function-words": [words[at] for at in np.flatnonzero(is_function)],
        "common-words": [words[at] for at in np.flatnonzero(is_common)],
        # Each array's last value is for a word that the sample lacks.
        "word-counts": np.append(counts, 0).astype(np.int32),
        "family-counts": np.append(family_counts, 0).astype(np.int32),
        "burstiness": np.append(burstiness, 0).astype(np.float32),
        "word-rows": np.append(word_rows, -1).astype(np.int32),
        "family-rows": np.append(family_rows, -1).astype(np.int32),
        "vectors": _in_bytes(np.vstack([vectors, np.zeros(vectors.shape[1], np.float32)])),
        "groups": _in_bytes(groups),
        "accented": np.array(list(accented.values()), np.int32),
        "ordinals": np.array(ordinals, np.int32),
    }
    save_parts(folder, parts)


def _read(files: IndexFiles, forms: WordForms, table: UsageTable) -> _Sample:
    numbers: dict[str, int] = {}
    parts, size = [], 0
    for batch in text_batches(read_sample(files.data)):
        words, tokens = forms.tokens(batch)
        renumbered = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
        parts.append(tokens.with_columns(renumbered[tokens.columns]))
        if (size := size + len(tokens.columns)) >= table.most_tokens:
            break
    tokens, seen = Rows.stacked(parts), list(numbers)
    counts = np.bincount(tokens.columns, minlength=len(seen))
    commonest = largest(counts, table.most_words).tolist()
    words = sorted(filter(is_storable, (seen[at] for at in commonest)))
    places, chosen = np.full(len(seen), -1, np.int32), [numbers[word] for word in words]
    places[chosen] = np.arange(len(words))
    tokens = tokens.with_columns(places[tokens.columns])
    stems = forms.full_stems(words)
    stems = [s if is_storable(s) else word for s, word in zip(stems, words, strict=True)]
    families = {family: number for number, family in enumerate(sorted(set(stems)))}
    family_of = np.array([families[stem] for stem in stems], int)
    return _Sample(words, [*families], family_of, counts[chosen], tokens.where(tokens.columns >= 0))


def _burstiness(sample: _Sample, family_counts: np.ndarray) -> np.ndarray:
    """The part by which a family's articles are fewer than if it were spread by chance."""
    tokens, width = sample.tokens, len(sample.families)
    found = merged(tokens.with_columns(sample.family_of[tokens.columns]), width).columns
    sizes = np.quantile(tokens.sizes, np.linspace(0.025, 0.975, 20))
    rates = family_counts / max(len(tokens.columns), 1)
    by_chance = tokens.height * -np.expm1(-np.outer(rates, sizes)).mean(axis=1)
    return np.maximum(1 - (np.bincount(found, minlength=width) + 2) / (by_chance + 2), 0)


def _function_words(sample: _Sample, forms: WordForms, table: UsageTable) -> np.ndarray:
    """Where the language has no stop list, the corpus's most frequent short words."""
    stopped, total = forms.are_stopped(sample.words).astype(bool), sample.counts.sum()
    if sample.counts[stopped].sum() >= _LEAST_STOPPED * total:
        return stopped
    longest = table.function_word_letters if forms.has_spaces else 1
    is_short = np.array([len(word) <= longest and is_word(word) for word in sample.words], bool)
    is_frequent = sample.counts >= max(table.function_word_rate * total, table.least_own_count)
    return stopped | is_short & is_frequent


def _common_families(
    sample: _Sample, is_content: np.ndarray, burstiness: np.ndarray, table: UsageTable
) -> np.ndarray:
    counts = np.bincount(sample.family_of, sample.counts * is_content, len(burstiness))
    least = max(table.common_word_rate * sample.counts.sum(), table.least_common_count)
    return (counts >= least) & (burstiness < table.common_word_burstiness)


def _accented(sample: _Sample, table: UsageTable) -> dict[str, int]:
    """Each spelling without accents that is only a slip, in order, with the word that it means."""
    counts = dict(zip(sample.words, sample.counts.tolist(), strict=True))
    meant = {}
    for at in np.argsort(sample.counts, kind="stable").tolist():
        plain = unaccented(word := sample.words[at])
        if is_storable(plain) and counts[word] > table.accent_odds * counts.get(plain, 0):
            meant[plain] = at
    return dict(sorted(meant.items()))


def _listing(number: int, members: list[int], sample: _Sample) -> Listing:
    by_family: dict[int, str] = {}
    for at in members:
        by_family.setdefault(sample.family_of[at], sample.words[at])
    words = list(by_family.values())
    abstract = f"The corpus uses these alike: {', '.join(words[:_EXAMPLES])}."
    return Listing(f"usage-{number}", f"Words like: {', '.join(words[:_WORDS_A_NAME])}", abstract)


def _in_bytes(vectors: np.ndarray) -> np.ndarray:
    return np.rint(vectors * VECTOR_STEPS).clip(-127, 127).astype(np.int8)
