"""A corpus that needs no download: one article for each WordNet synset. It is not Wikipedia."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from esa_lucene.index import Index
from esa_lucene.indexing import build_index
from esa_lucene.progress import log
from esa_lucene.wordnet import lemma_names, reader

STARTER_KS = (50, 100, 200)
_RELATIONS = (
    "hypernyms instance_hypernyms hyponyms instance_hyponyms member_holonyms part_holonyms "
    "substance_holonyms member_meronyms part_meronyms substance_meronyms topic_domains "
    "in_topic_domains attributes entailments causes also_sees verb_groups similar_tos"
)
_LEMMA_RELATIONS = "derivationally_related_forms pertainyms antonyms"


def synset_articles() -> Iterator[dict[str, str]]:
    """Each synset's lemmas, gloss and examples, then those of its neighbours."""
    paragraphs = {synset: _paragraph(synset) for synset in reader().all_synsets()}
    for synset, paragraph in paragraphs.items():
        text = "\n".join([paragraph, *(paragraphs[other] for other in neighbours(synset))])
        yield {"id": synset.name(), "title": title(synset), "text": text}


def build_starter_index(out: Path) -> Index:
    """Build the demo's index, or reuse it. Any other index in `out` is left alone."""
    log.info("Writing the starter corpus from WordNet.")
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "wordnet-starter-corpus.jsonl")
        with corpus.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(article) + "\n" for article in synset_articles())
        return build_index(corpus, out, ks=STARTER_KS, reuse=True, replace=False)


def neighbours(synset: Any) -> list[Any]:
    found = {other for name in _RELATIONS.split() for other in getattr(synset, name)()}
    for lemma in synset.lemmas():
        for name in _LEMMA_RELATIONS.split():
            found.update(other.synset() for other in getattr(lemma, name)())
    return sorted(found - {synset})


def title(synset: Any) -> str:
    """Its first lemma: "bank" for that word's first sense, and "bank (2)" for its second."""
    lemma = synset.lemma_names()[0]
    number = reader().synsets(lemma).index(synset) + 1
    return lemma_names(synset)[0] + (f" ({number})" if number > 1 else "")


def _paragraph(synset: Any) -> str:
    sentences = [f"{', '.join(lemma_names(synset))}: {synset.definition()}", *synset.examples()]
    return " ".join(f"{sentence[:1].upper()}{sentence[1:]}." for sentence in sentences)
