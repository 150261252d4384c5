"""Articles and synsets end to end, each searched by a text's weighted terms."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import SYNSETS
from esa_lucene.jvm.objects import Bags, Mixture, Projector, Weighting
from esa_lucene.spaces.expansion import Expander, Expansion
from esa_lucene.spaces.settings import MixtureScoring
from esa_lucene.spaces.space import WORDS_SHOWN, Blend, Space, heaviest, term_weights


class MixtureSpace(Space):
    def __init__(self, files: IndexFiles, k: int, scoring: MixtureScoring) -> None:
        blocks = [files.block(k), files.block(SYNSETS)]
        self._expander, self._analyzer = Expander(files, blocks, scoring), files.analyzer
        self._expansions = scoring.article_expansion, scoring.synset_expansion
        cuts = scoring.concepts, scoring.synset_concepts
        self._projectors = [
            Projector(
                block.postings,
                files.analyzer.java,
                Weighting(scoring.tf, "lucene", 0.0, most_concepts=term_concepts, unit_length=True),
                article_factors=np.maximum(block.articles["length"], 1.0) ** -length_power,
                most_concepts=kept,
            )
            for block, kept, term_concepts, length_power in zip(
                blocks,
                cuts,
                (scoring.term_concepts, scoring.synset_term_concepts),
                (scoring.length_power, scoring.synset_length_power),
                strict=True,
            )
        ]
        shares = 1 - scoring.synset_share, scoring.synset_share
        mixture = Mixture(self._projectors, shares=shares, soft_cut=scoring.soft_cut)
        super().__init__(blocks, mixture, sum(cuts) * all(cuts))

    def leading_words(self, blend: Blend, columns: np.ndarray) -> list[list[str]]:
        expansion, leaders = self._expand([blend]), {}
        spelled = self._analyzer.spellings(query.text for query in blend)
        first_synset = len(self.blocks[0].ordinals)
        in_synsets = columns >= first_synset
        blocks = (columns[~in_synsets], 0), (columns[in_synsets], first_synset)
        for (inside, first), projector, bag in zip(
            blocks, self._projectors, self._block_bags(expansion), strict=True
        ):
            names = self._expander.names(bag.indices, expansion.other_terms)
            words = self._spell(bag.indices, expansion.other_terms, spelled)
            by_term = term_weights(projector, names, np.ones(len(names), int), inside - first)
            for column, parts in zip(inside, by_term, strict=True):
                leaders[column] = [words[term] for term in heaviest(parts * bag.data, WORDS_SHOWN)]
        return [leaders[column] for column in columns]

    def added_words(self, blend: Blend) -> str:
        _, context, other_terms = self._expand([blend])
        columns = context.indices[heaviest(context.data, context.nnz)]
        return " ".join(self._spell(columns, other_terms, {}))

    def close(self) -> None:
        for part in (self._java, *self._projectors):
            part.close()

    def _batch(self, blends: Sequence[Blend]) -> Bags:
        expansion = self._expand(blends)
        by_block = self._block_bags(expansion)
        used = np.zeros(expansion.written.shape[1], bool)
        for bag in by_block:
            used[bag.indices] = True
        places = np.cumsum(used, dtype=np.int32) - 1
        for bag in by_block:
            bag.indices = places[bag.indices]
        return Bags(self._expander.names(np.flatnonzero(used), expansion.other_terms), by_block)

    def _expand(self, blends: Sequence[Blend]) -> Expansion:
        queries = [query for blend in blends for query in blend]
        written, context, other_terms = self._expander.expand([query.text for query in queries])
        weights = np.array([query.weight for query in queries], np.float32)
        starts = np.cumsum([0, *map(len, blends)])
        mixer = csr_matrix((weights, np.arange(len(queries)), starts))
        return Expansion(mixer @ written, mixer @ context, other_terms)

    def _block_bags(self, expansion: Expansion) -> list[csr_matrix]:
        written, context, _ = expansion
        written.sort_indices()
        context.sort_indices()
        return [written + context * np.float32(weight) for weight in self._expansions]

    def _spell(self, columns: np.ndarray, others: list[str], written: dict[str, str]) -> list[str]:
        usual, names = self._expander.lexicon.spellings, self._expander.names(columns, others)
        return [
            written.get(name) or (usual[column] if column < len(usual) else name)
            for column, name in zip(columns, names, strict=True)
        ]
