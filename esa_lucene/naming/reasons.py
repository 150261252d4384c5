"""Names for the groups of concepts that explain the score of two texts."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.index.analysis import Analyzer
from esa_lucene.index.files import IndexFiles
from esa_lucene.naming.concepts import ConceptNames
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.naming.groups import unlike
from esa_lucene.naming.mentions import named_subjects
from esa_lucene.naming.profiles import cosines, term_rows, tf_idf
from esa_lucene.naming.tags import common_subjects
from esa_lucene.projection.space import ScorePart, Space
from esa_lucene.sparse.rows import Rows, offsets
from esa_lucene.text.tokens import Tokens

_CHARACTERS_READ, _WORDS_A_NAME = 10_000, 3
_SUBJECTS_TRIED, _FEWEST_MEMBERS, _LEAST_WEIGHT = 4, 3, 0.025
_LEAST_COSINE, _FEWEST_SHARED_TERMS = 0.05, 3
# A subject that is so close to the texts needs fewer votes.
_CLOSE_COSINE, _LEAST_WEIGHT_IF_CLOSE = 0.25, 0.008
_LEAST_PART_OF_A_LEAD, _MEMBERS_ASKED = 0.08, 100


class ReasonName(NamedTuple):
    title: str
    column: int | None
    """Of the article with that title, or None if it is a list of words."""
    groups: list[int]
    """The places of the groups that it names: one, and those that nearly repeat it."""


def name_reasons(
    groups: Sequence[ScorePart],
    titles: Sequence[str],
    words: Sequence[Sequence[list[str]]],
    texts: Sequence[str],
    space: Space,
    files: IndexFiles,
) -> list[ReasonName]:
    """Names that the texts support, which share out the groups.

    A name is the group's heaviest article, if the texts support it; else the general article that
    sums the group up; else words of the texts. A group whose name would repeat an earlier one joins
    that. `titles` are those of the groups' heaviest concepts, and `words` has the words of each
    text that lead to each group.
    """
    both = "\n\n".join(text[:_CHARACTERS_READ] for text in texts)
    # A single word says too little to support a name, so the words that define it count too.
    widened = "\n\n".join([both, " ".join(itertools.chain(*itertools.chain(*words)))])
    leads = np.array([group.columns[0] for group in groups])
    supported = ConceptNames([both, widened], "", leads, titles, space, files, files.analyzer)
    spellings, names = _spellings(both), list[ReasonName]()
    for at, subjects in enumerate(_subjects(groups, widened, space, files)):
        own = [name.title for name in supported.best(0, [at], 1)]
        is_article = leads[at] < space.count("article")
        is_typical = groups[at].parts[0] >= _LEAST_PART_OF_A_LEAD * groups[at].share
        if is_article and (own or (is_typical and not subjects and supported.best(1, [at], 1))):
            name = ReasonName(titles[at], int(leads[at]), [at])
        elif subjects:
            name = ReasonName(*subjects[0], [at])
        else:
            in_turn = [*filter(None, itertools.chain(*itertools.zip_longest(*words[at])))]
            of_topic = [word for title in own if ", " in title for word in title.split(", ")]
            written = [spellings[word] for word in (*of_topic, *in_turn) if word in spellings]
            informative = [word for word in written if len(word) > 2 or word.isupper()]
            chosen = unlike(informative or written or in_turn, files.analyzer)[:_WORDS_A_NAME]
            name = ReasonName(", ".join(chosen) or titles[at], None, [at])
        if earlier := next((old for old in names if _repeats(name, old, files.analyzer)), None):
            earlier.groups.append(at)
        else:
            names.append(name)
    return names


def _spellings(text: str) -> dict[str, str]:
    """Each word in lower case, to how the text writes it: with capitals only if it always does."""
    return {word.lower(): word for word in sorted(set(Tokens([text]).written()))}


def _repeats(name: ReasonName, earlier: ReasonName, analyzer: Analyzer) -> bool:
    """Whether it is the same article, or a list whose first word, or most words, the other has."""
    if name.column is not None:
        return name.column == earlier.column
    said, words = earlier.title.split(", "), name.title.split(", ")
    new = unlike([*said, *words], analyzer)[len(said) :]
    return words[0] not in new or 2 * len(new) < len(words)


def _subjects(
    groups: Sequence[ScorePart], text: str, space: Space, files: IndexFiles
) -> list[list[tuple[str, int]]]:
    """For each group, the general articles that many of its own name and that fit the text."""
    gazetteer, articles = open_gazetteer(files), space.ordinals[: space.count("article")]
    columns = np.concatenate([group.columns[:_MEMBERS_ASKED] for group in groups])
    parts = [group.parts[:_MEMBERS_ASKED] for group in groups]
    starts, kinds = offsets(np.array(list(map(len, parts)))), space.kinds(columns)
    members = Rows.of(starts, np.arange(len(columns)), np.concatenate(parts))
    members = members.where(kinds != "topic")
    totals = np.maximum(members.sums(members.weights), 1e-30)
    members = members.scaled((members.sizes >= _FEWEST_MEMBERS) / totals)
    ordinals = space.ordinals[columns]
    glosses = iter(files.catalog.abstracts(ordinals[kinds == "synset"]))
    of_senses = named_subjects([next(glosses) if k == "synset" else "" for k in kinds], gazetteer)
    of_articles = gazetteer.subjects.take(np.where(kinds == "article", ordinals, -1))
    subjects = Rows.side_by_side([of_articles, of_senses], (0, 0))
    best = common_subjects(members, subjects, gazetteer, _SUBJECTS_TRIED)
    vector = tf_idf(term_rows([text], files.analyzer, gazetteer.terms), gazetteer.idf)
    tables = gazetteer.profiles, gazetteer.title_terms, gazetteer.idf
    fit = cosines(vector, Rows.empty(1), best.starts[[0, -1]], best.columns, *tables)
    places = np.minimum(np.searchsorted(articles, best.columns), len(articles) - 1)
    is_good = (best.weights >= _LEAST_WEIGHT) & (fit[:, 2] >= _FEWEST_SHARED_TERMS)
    is_good &= fit[:, 0] >= _LEAST_COSINE
    is_good |= (fit[:, 0] >= _CLOSE_COSINE) & (best.weights >= _LEAST_WEIGHT_IF_CLOSE)
    best = best.with_weights(best.weights * np.sqrt(fit[:, 0]))
    best = best.with_columns(places).where(is_good & (articles[places] == best.columns))
    ranked = [own[np.argsort(-weights)] for own, weights in map(best.row, range(best.height))]
    titles = [files.catalog.titles(articles[own]) for own in ranked]
    return [
        list(zip(own, at.tolist(), strict=True)) for own, at in zip(titles, ranked, strict=True)
    ]
