"""Articles and synsets end to end, each searched by a text's weighted terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.analysis import Analyzer
from esa_lucene.jvm import JavaObject, thread_count
from esa_lucene.recipe import Scoring, TunedScoring
from esa_lucene.space import WORDS_SHOWN, Blend, Concepts, Space, heaviest, new_projector
from esa_lucene.tuned.expansion import Bags, Expander


class TunedSpace(Space):
    def __init__(
        self, blocks: list[Concepts], expander: Expander, analyzer: Analyzer, scoring: TunedScoring
    ) -> None:
        self._index, self._expander, self._analyzer = blocks[0].index, expander, analyzer
        self._expansions = scoring.article_expansion, scoring.synset_expansion
        self._first_synset = len(blocks[0].ordinals)
        self.ordinals = np.concatenate([block.ordinals for block in blocks])
        cuts = scoring.concepts, scoring.synset_concepts
        self.most_entries = sum(cuts) if all(cuts) else len(self.ordinals)
        self._projectors = [
            new_projector(
                block.postings,
                analyzer,
                Scoring(concepts=kept, tf=scoring.tf, idf_power=0),
                np.maximum(block.articles["length"], 1.0) ** -length_power,
                term_concepts,
            )
            for block, kept, term_concepts, length_power in zip(
                blocks,
                cuts,
                (scoring.term_concepts, scoring.synset_term_concepts),
                (scoring.length_power, scoring.synset_length_power),
                strict=True,
            )
        ]
        shares = np.array([1 - scoring.synset_share, scoring.synset_share])
        self._java = JavaObject(
            "mixture", len(blocks), *self._projectors, thread_count(), shares, scoring.soft_cut
        )

    def leading_words(self, blend: Blend, columns: np.ndarray) -> list[list[str]]:
        bags, leaders = self._bags([blend]), {}
        spelled = self._analyzer.spellings(query.text for query in blend)
        in_synsets = columns >= self._first_synset
        blocks = (columns[~in_synsets], 0), (columns[in_synsets], self._first_synset)
        for (own, first), projector, bag in zip(
            blocks, self._projectors, self._block_bags(bags), strict=True
        ):
            names = self._expander.names(bag.indices, bags.other_terms)
            words = self._spell(bag.indices, bags.other_terms, spelled)
            by_term = self._term_weights(projector, names, np.ones(len(names), int), own - first)
            for column, parts in zip(own, by_term, strict=True):
                leaders[column] = [words[term] for term in heaviest(parts * bag.data, WORDS_SHOWN)]
        return [leaders[column] for column in columns]

    def added_words(self, blend: Blend) -> str:
        _, context, other_terms = self._bags([blend])
        columns = context.indices[heaviest(context.data, context.nnz)]
        return " ".join(self._spell(columns, other_terms, {}))

    def close(self) -> None:
        for part in (self._java, *self._projectors):
            part.close()

    def _pack(self, blends: Sequence[Blend]) -> tuple[Any, ...]:
        bags = self._bags(blends)
        by_block = self._block_bags(bags)
        used = np.zeros(bags.own.shape[1], bool)
        for bag in by_block:
            used[bag.indices] = True
        places = np.cumsum(used, dtype=np.int32) - 1
        arrays = (part for bag in by_block for part in (bag.indptr, places[bag.indices], bag.data))
        return self._expander.names(np.flatnonzero(used), bags.other_terms), *arrays

    def _bags(self, blends: Sequence[Blend]) -> Bags:
        queries = [query for blend in blends for query in blend]
        own, context, other_terms = self._expander.bags([query.text for query in queries])
        weights = np.array([query.weight for query in queries], np.float32)
        starts = np.cumsum([0, *map(len, blends)])
        mixer = csr_matrix((weights, np.arange(len(queries)), starts))
        return Bags(mixer @ own, mixer @ context, other_terms)

    def _block_bags(self, bags: Bags) -> list[csr_matrix]:
        bags.own.sort_indices()
        bags.context.sort_indices()
        return [bags.own + bags.context * np.float32(weight) for weight in self._expansions]

    def _spell(self, columns: np.ndarray, other_terms: list[str], own: dict[str, str]) -> list[str]:
        usual, names = self._expander.lexicon.spellings, self._expander.names(columns, other_terms)
        return [
            own.get(name) or (usual[column] if column < len(usual) else name)
            for column, name in zip(columns, names, strict=True)
        ]
