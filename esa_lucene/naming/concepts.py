"""Names for the concepts behind a hit or a score, as far as the texts at hand support them. The
tagger judges an article. A topic or a sense is named by those of its words that a text has."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.index.files import IndexFiles
from esa_lucene.naming.candidates import find_candidates
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.naming.namer import Namer, unlike
from esa_lucene.naming.tags import chances, nearest_articles
from esa_lucene.projection.space import ScorePart, Space
from esa_lucene.sparse.rows import Rows, offsets

_CHARACTERS_READ, _WORDS_A_NAME, _MERE_WORDS = 10_000, 3, 6
# By the kind of a candidate. A noun that a text has needs little, as it is known to matter here.
_LEAST_CHANCES = np.array([0.5, 0.05, 0.4])


class ReasonName(NamedTuple):
    title: str
    column: int | None
    """Of the article with that title, or None if it is a list of words."""
    groups: list[int]
    """The places of the groups that it names: one, and those that nearly repeat it."""


def supported_articles(
    texts: Sequence[str], vectors: Rows, space: Space, files: IndexFiles
) -> list[dict[int, tuple[float, float]]]:
    """For each text and a vector that goes with it, the ordinals of the articles that the text
    supports. Each has its chance, and its share of the votes of the vector's articles."""
    texts = [text[:_CHARACTERS_READ] for text in texts]
    neighbours = nearest_articles(vectors, space)
    found = find_candidates(texts, neighbours, open_gazetteer(files), files.analyzer)
    scores, supported = chances(found), [dict[int, tuple[float, float]]() for _ in texts]
    votes = found.features["votes"]
    for at in np.flatnonzero(scores >= _LEAST_CHANCES[found.kinds]).tolist():
        supported[found.texts[at]][found.articles.item(at)] = scores[at], votes[at]
    return supported


def words_in_use(title: str, written: dict[str, str]) -> list[str]:
    """Those of a topic's or a sense's words that a text has, given `Namer.as_written` of it."""
    parts = title.partition(": ")[2].partition(" (")[0].split(", ")
    has = [written.get(part.lower().rpartition(" ")[2], "") for part in parts]
    # One lesser word of a topic may be chance.
    return list(filter(None, has)) if has[0] or sum(map(bool, has)) > 1 else []


def name_reasons(
    groups: Sequence[ScorePart],
    titles: Sequence[str],
    words: Sequence[Sequence[list[str]]],
    texts: Sequence[str],
    space: Space,
    files: IndexFiles,
) -> list[ReasonName]:
    """Names for the groups of concepts that explain the score of two texts.

    A name is the group's heaviest article, if the texts support it; else the supported article that
    most of the group name; else words of the texts. A group whose name would repeat an earlier one
    joins that. `titles` are those of the groups' heaviest concepts, and `words` has the words of
    each text that lead to each group.
    """
    both = "\n\n".join(text[: _CHARACTERS_READ // 2 - 100] for text in texts)
    # A single word says too little to support a name, so the words that define it count too.
    widened = [f"{both}\n\n{', '.join(itertools.chain(*sides))}" for sides in words]
    sizes = [len(group.columns) for group in groups]
    columns, shares = (np.concatenate(part * 2) for part in list(zip(*groups, strict=True))[1:3])
    # A group always votes for its own subject. Beyond mere words, all together must support it.
    members = Rows.of(offsets(np.array([*sizes, sum(sizes)])), columns, shares)
    *of_groups, of_all = supported_articles([*widened, widened[0]], members, space, files)
    articles, names = space.ordinals[: space.count("article")], list[ReasonName]()
    written = Namer([both], files.analyzer.language, files).as_written(0)
    are_mere_words = len(written) <= _MERE_WORDS
    for at, of_group in enumerate(of_groups):
        supported = {a: v for a, v in of_group.items() if are_mere_words or a in of_all}
        lead = int(groups[at].columns[0])
        worth = {a: chance * votes for a, (chance, votes) in supported.items() if votes}
        voted = articles.searchsorted(sorted(worth, key=lambda article: -worth[article]))
        tried = [column for column in (lead, *voted.tolist()) if column < len(articles)]
        if chosen := [column for column in tried if articles[column] in supported][:1]:
            name = ReasonName(files.catalog.titles(articles[chosen])[0], chosen[0], [at])
        else:
            in_turn = [*filter(None, itertools.chain(*itertools.zip_longest(*words[at])))]
            of_topic = words_in_use(titles[at], written) * (lead >= len(articles))
            in_texts = [*of_topic, *(written[word] for word in in_turn if word in written)]
            informative = [word for word in in_texts if len(word) > 2 or word.isupper()]
            listed = unlike(informative or in_texts or in_turn)[:_WORDS_A_NAME]
            name = ReasonName(", ".join(listed) or titles[at], None, [at])
        if earlier := next((old for old in names if _repeats(name, old)), None):
            earlier.groups.append(at)
        else:
            names.append(name)
    return names


def _repeats(name: ReasonName, earlier: ReasonName) -> bool:
    """Whether it is the same article, or a list whose first word, or most words, the other has."""
    if name.column is not None:
        return name.column == earlier.column
    new = unlike(words := name.title.split(", "), [earlier.title])
    return words[0] not in new or 2 * len(new) < len(words)
