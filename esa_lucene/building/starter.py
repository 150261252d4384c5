"""A corpus that needs no download: one article for each WordNet synset. It is not Wikipedia."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from esa_lucene.building.build import build_index, compiling_inner_loops
from esa_lucene.index.manifest import Index
from esa_lucene.resources.wordnet import Synset, all_synsets, derived

DEMO_KS, STARTER_K = (50, 100, 200), 50
_CORPUS = "wordnet-starter-corpus.jsonl"


def synset_articles() -> Iterator[dict[str, str]]:
    """Each synset's lemmas, gloss and examples, then those of its neighbours."""
    paragraphs = list(map(_paragraph, synsets := all_synsets()))
    for number, synset in enumerate(synsets):
        text = "\n".join(paragraphs[at] for at in [number, *synset.neighbours])
        yield {"id": synset.name, "title": synset.title, "text": text}


def build_demo_index(out: Path) -> Index:
    """Build it, or reuse it. Any other index in `out` is left alone."""
    return _build(out, ks=DEMO_KS, reuse=True, replace=False)


def build_starter_index(out: Path) -> Index:
    return _build(out, ks=[STARTER_K], recipe="tuned")


def _build(out: Path, **options: Any) -> Index:
    with compiling_inner_loops():
        return build_index(derived("starter", None, _write_corpus) / _CORPUS, out, **options)


def _write_corpus(folder: Path) -> None:
    with (folder / _CORPUS).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(article) + "\n" for article in synset_articles())


def _paragraph(synset: Synset) -> str:
    sentences = [f"{', '.join(synset.lemmas)}: {synset.definition}", *synset.examples]
    return " ".join(f"{sentence[:1].upper()}{sentence[1:]}." for sentence in sentences)
