"""Stores an index's words and topics. A topic is a cluster of articles."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.base.progress import log
from esa_lucene.index.catalog import Listing, add_concepts
from esa_lucene.index.files import Block, IndexFiles
from esa_lucene.index.layout import ALL_ARTICLES, CATALOG
from esa_lucene.naming import Namer, unlike
from esa_lucene.projection.formula import log_tf
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.recipes.tuned_settings import TopicTable
from esa_lucene.sparse.matrices import cut, scaled, spherical_k_means, unit_rows
from esa_lucene.sparse.rows import Rows
from esa_lucene.sparse.selection import largest
from esa_lucene.tuned.lexicon import open_lexicon
from esa_lucene.tuned.stored import is_storable, open_usage, save_parts, synset_block

_WORDS_A_NAME, _EXAMPLES, _ABSTRACTS_FOR_SPELLINGS = 3, 5, 200_000
_ABSTRACTS_NAMED = 12


class _Words(NamedTuple):
    terms: list[str]
    frequencies: np.ndarray
    idf: np.ndarray
    spellings: list[str]
    are_informative: list[bool]


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    log.info("Finding the articles' topics.")
    table, lexicon = recipe.tuned_tables.topics, open_lexicon(files, recipe.tuned_tables)
    blocks = [files.block(ALL_ARTICLES), *([synset_block(files)] if recipe.has_wordnet else [])]
    senses = len((blocks[1] if blocks[1:] else open_usage(files)).ordinals)
    words, block = _words(files, blocks, lexicon, table), files.block(ks[0])
    step = -(-len(block.ordinals) // table.most_articles)
    articles, ordinals = _articles(block, words, step, table), block.ordinals[::step]
    members, places = _clusters(articles, table)
    centroids = unit_rows((members @ articles).power(table.centroid_power))
    topics = _named(members, articles, centroids, words, files, ordinals)
    by_word = unit_rows(cut(centroids.T.tocsr(), table.topics_a_word))
    usual = by_word.T @ (words.frequencies * words.idf[:-1] ** table.usual_idf_power)
    listed = [
        Listing(f"word-{t}", f"Word: {s}", "")
        for t, s in zip(words.terms, words.spellings, strict=True)
    ]
    first = files.catalog.article_count() + senses
    add_concepts(files.data / CATALOG, topics + listed, first)
    parts = {
        "by-word": Rows.from_scipy(by_word),
        "members": Rows.from_scipy(members).with_columns(ordinals[members.indices]),
        "terms": words.terms,
        "idf": words.idf,
        "usual": (usual / (usual.sum() or 1)).astype(np.float32),
        "places": places.astype(np.float16),
        "ordinals": np.array([first - senses, first, first + len(topics)]),
    }
    save_parts(folder, parts)


def _words(files: IndexFiles, blocks: list[Block], lexicon: Lexicon, table: TopicTable) -> _Words:
    """The commonest of the articles, which are the first block, and all of WordNet's."""
    articles, *synsets = blocks
    least = 1 + len(articles.ordinals) // table.articles_a_word_occurrence
    terms, frequencies = articles.reader.vocabulary(least)
    commonest = {terms[at] for at in largest(frequencies, table.most_words)}
    commonest.update(*(block.reader.vocabulary()[0] for block in synsets))
    terms = sorted(filter(is_storable, commonest))
    frequencies = np.sum([block.reader.frequencies(terms) for block in blocks], axis=0)
    concepts = sum(len(block.ordinals) for block in blocks)
    # The last is for a word that the index lacks.
    idf = np.log((concepts + 1) / np.append(frequencies, 1)).astype(np.float32)
    step = -(-len(articles.ordinals) // _ABSTRACTS_FOR_SPELLINGS)
    sample = np.concatenate([articles.ordinals[::step], *(block.ordinals for block in synsets)])
    spelling = lexicon.spellings(files.catalog.abstracts(sample))
    informative = lexicon.are_informative(terms)
    return _Words(
        terms, frequencies, idf, [spelling.get(term, term) for term in terms], informative
    )


def _articles(block: Block, words: _Words, step: int, table: TopicTable) -> csr_matrix:
    """Every `step`th article by words: tf-idf at unit length, without numbers and common words."""
    terms = [
        t * is_informative
        for t, is_informative in zip(words.terms, words.are_informative, strict=True)
    ]
    count = len(block.ordinals[::step])
    tf = Rows.stacked(rows.where(rows.columns % step == 0) for rows in block.reader.postings(terms))
    by_word = Rows(tf.starts, tf.columns // step, log_tf(tf.weights)).to_scipy(count)
    shared = tf.sizes >= 2 + count // table.articles_a_shared_word
    return unit_rows(scaled(by_word, words.idf[:-1] * shared).T.tocsr())


def _clusters(articles: csr_matrix, table: TopicTable) -> tuple[csr_matrix, np.ndarray]:
    """Topics by articles, and the topics' places: spherical k-means in the space of an SVD."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    filled = np.flatnonzero(np.diff(articles.indptr))
    count = min(table.most_topics, len(filled) // table.articles_a_topic)
    if count < 2:
        return csr_matrix((0, articles.shape[0]), dtype=np.float32), np.empty((0, 1))
    short = unit_rows(cut(articles[filled], table.terms_an_article))
    short = short[:, np.flatnonzero(short.getnnz(axis=0))]
    left, values, _ = randomized_svd(
        short, min(table.rank, *short.shape), n_iter=2, random_state=table.seed
    )
    members, places = spherical_k_means(normalize(left * values), count, table.rounds, table.seed)
    parts = members.data, filled[members.indices], members.indptr
    return csr_matrix(parts, (len(places), articles.shape[0])), places


def _named(
    members: csr_matrix,
    articles: csr_matrix,
    centroids: csr_matrix,
    words: _Words,
    files: IndexFiles,
    ordinals: np.ndarray,
) -> list[Listing]:
    """A topic is named by its heaviest words, and described by its most central articles."""
    central = [
        ordinals[
            row.indices[largest(articles[row.indices] @ centroid.toarray()[0], _ABSTRACTS_NAMED)]
        ]
        for row, centroid in zip(members, centroids, strict=True)
    ]
    abstracts = [" ".join(files.catalog.abstracts(some)) for some in central]
    namer, topics = Namer(abstracts, files.analyzer.language), []
    for number, (size, centroid) in enumerate(zip(members.getnnz(axis=1), centroids, strict=True)):
        typical = centroid.indices[largest(centroid.data, 2 * _WORDS_A_NAME)]
        names = namer.names((words.spellings[at] for at in typical), np.array([number]))
        examples = "; ".join(files.catalog.titles(central[number][:_EXAMPLES]))
        title = f"Topic: {', '.join(unlike(names)[:_WORDS_A_NAME])}"
        topics.append(Listing(f"topic-{number}", title, f"{size:,} articles, such as {examples}."))
    return topics
