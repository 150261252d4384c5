"""Short entries, such as those of an FAQ, which the scorer ranks better than words can."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress

import numpy as np

from esa_lucene.collection.ranking import Ranked, Ranker, strings_of
from esa_lucene.files.documents import Document
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.sparse.selection import least_of_largest
from esa_lucene.text.tokens import distinct_words

Pair = tuple[str, str]
Scorer = Callable[[list[Pair]], list[float]]
LEADERS = 30
"""So many hits are ranked again."""
_LONGEST_ENTRY, _LONGEST_QUERY, _MOST_TIES = 450, 300, 300
_QUESTION = re.compile(r"[^\n?？]{1,200}[?？]")
# The scorer's part in the new score, by the query's words. Few words are a name or a code, which
# the scorer may not know.
_WORDS, _SHARES = (1, 2, 4), (0.0, 0.8, 0.92)


def entry_of(document: Document) -> str:
    """The texts that stand for a document, between NULs: its title or its opening question, and
    the whole. A long document has only a question, if it starts with one."""
    whole = document.whole.replace("\0", " ").strip()
    if len(whole) > _LONGEST_ENTRY:
        return _opening_question(whole)
    return "\0".join(dict.fromkeys(filter(None, [head_of(document).replace("\0", " "), whole])))


def head_of(document: Document) -> str:
    """Its title or its opening question, if it has one."""
    return document.heading or _opening_question(document.whole.lstrip())


def _opening_question(text: str) -> str:
    return found[0] if (found := _QUESTION.match(text)) else ""


def whole_of(entry: str) -> str:
    """The whole document, or "" if the entry may be only the question of a long one."""
    return "" if _QUESTION.fullmatch(entry) and "\0" not in entry else entry.rpartition("\0")[2]


def scorer_share(query: str) -> float:
    """How far a query's hits are ranked by their relatedness to it."""
    if len(query) > _LONGEST_QUERY:
        return 0.0
    return float(np.interp(distinct_words([query], _WORDS[-1])[0], _WORDS, _SHARES))


def scored_pairs(scorer: Scorer, pairs: Iterable[Pair]) -> dict[Pair, float]:
    """The score of each distinct pair, from one batch."""
    distinct = list(dict.fromkeys(pairs))
    return dict(zip(distinct, scorer(distinct), strict=True))


def reranked(
    rankings: Sequence[Ranked], top: int, scorer: Scorer, reader: LuceneReader, ranker: Ranker
) -> list[Ranked]:
    """The entries among each query's hits in a new order, in which the best has the score that the
    best had. Longer documents keep theirs, so only an entry among the first `top` starts that."""
    asked = [ranked if scorer_share(ranked.query.text) else ranked.take([]) for ranked in rankings]
    stored = zip(asked, strings_of(asked, "entry", reader), strict=True)
    entries = [_entries(ranked, own, top, ranker) for ranked, own in stored]
    leaders = list(map(_leaders, rankings, entries))
    scores = scored_pairs(scorer, (pair for own in leaders for pair in chain(*own.values())))
    best = [{entry: max(scores[pair] for pair in own[entry]) for entry in own} for own in leaders]
    return list(map(_blended, rankings, entries, best))


def _entries(ranked: Ranked, stored: list[str], top: int, ranker: Ranker) -> list[str]:
    """Each hit's, or none if they are not to be ranked again. The scorer reads the query's words
    that only a document's fields have as a part of its entry."""
    if not any(compress(stored, ranked.scores >= least_of_largest(ranked.scores, top))):
        return []
    with_fields = zip(stored, ranker.only_in_fields(ranked.query, ranked.numbers), strict=True)
    return [entry and f"{entry} {words}".rstrip() for entry, words in with_fields]


def _leaders(ranked: Ranked, entries: list[str]) -> dict[str, list[Pair]]:
    """The entries that are to be scored, each with the pairs of the query and its texts."""
    bar = ranked.scores[:LEADERS].min(initial=np.inf)
    leaders = dict.fromkeys(compress(entries, ranked.scores >= bar))
    if len(leaders) > _MOST_TIES:
        leaders = dict.fromkeys(compress(entries, ranked.scores > bar))
    query = ranked.query.text
    return {entry: [(query, text) for text in entry.split("\0")] for entry in leaders if entry}


def _blended(ranked: Ranked, entries: list[str], scores: dict[str, float]) -> Ranked:
    if not scores:
        return ranked
    is_entry, share = np.array(list(map(bool, entries))), scorer_share(ranked.query.text)
    best = ranked.scores[is_entry].max()
    by_scorer = share * np.array([scores.get(entry, 0) for entry in entries])
    factor = best / ((1 - share) * ranked.scores / best + by_scorer)[is_entry].max()
    kept = np.where(is_entry, factor * (1 - share) / best, 1)
    new = (kept * ranked.scores + factor * by_scorer).astype(np.float32)
    parts = ranked.parts * kept[:, None]
    if parts.size:
        parts[:, -1] = factor * by_scorer
    return ranked._replace(scores=new, parts=parts).take(np.argsort(-new))
