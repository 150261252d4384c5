"""Short entries, such as those of an FAQ, which the scorer ranks better than words can."""

import itertools
import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from esa_lucene.collection.ranking import Ranked
from esa_lucene.files.documents import Document
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.model import ESA
from esa_lucene.text.tokens import distinct_words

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


class Relatedness:
    """Scores queries with texts, and each pair only once."""

    def __init__(self, esa: ESA) -> None:
        self._esa, self._known = esa, dict[tuple[str, str], float]()

    def best(self, asked: Sequence[tuple[str, Collection[str]]]) -> list[float]:
        """For each query and some texts, the highest of its scores with them."""
        pairs = dict.fromkeys((query, text) for query, texts in asked for text in texts)
        if new := [pair for pair in pairs if pair not in self._known]:
            self._known.update(zip(new, self._esa.score_pairs(new).tolist(), strict=True))
        return [max(self._known[query, text] for text in texts) for query, texts in asked]


def reranked(
    relatedness: Relatedness,
    reader: LuceneReader,
    queries: Sequence[str],
    rankings: Sequence[Ranked],
    top: int,
    words_in_fields: Callable[[int, np.ndarray], list[str]],
) -> list[Ranked]:
    """The entries among each query's hits in a new order, in which the best has the score that the
    best had. Longer documents keep theirs, so only an entry among the first `top` starts that.

    `words_in_fields` gives the words of a numbered query that only the fields of some documents
    have. The scorer reads them as a part of those."""
    shares, chosen, pairs = list(map(scorer_share, queries)), [], []
    numbers = [
        ranked.numbers[: None if share else 0]
        for ranked, share in zip(rankings, shares, strict=True)
    ]
    stored = iter(reader.strings("entry", np.concatenate(numbers)))
    for at, (query, ranked, hits) in enumerate(zip(queries, rankings, numbers, strict=True)):
        entries, leaders = list(itertools.islice(stored, len(hits))), []
        if any(itertools.compress(entries, ranked.scores >= ranked.scores[:top].min(initial=1))):
            with_fields = zip(entries, words_in_fields(at, hits), strict=True)
            entries = [entry and f"{entry} {words}".rstrip() for entry, words in with_fields]
            bar = ranked.scores[:LEADERS].min()
            leaders = list(dict.fromkeys(itertools.compress(entries, ranked.scores >= bar)))
            if len(leaders) > _MOST_TIES:
                leaders = list(dict.fromkeys(itertools.compress(entries, ranked.scores > bar)))
        chosen.append((entries, leaders := list(filter(None, leaders))))
        pairs += [(query, entry.split("\0")) for entry in leaders]
    scores = iter(relatedness.best(pairs))
    return [
        _blended(ranked, entries, {entry: next(scores) for entry in scored}, share)
        for ranked, (entries, scored), share in zip(rankings, chosen, shares, strict=True)
    ]


def _blended(ranked: Ranked, entries: list[str], scores: dict[str, float], share: float) -> Ranked:
    if not scores:
        return ranked
    is_entry = np.array(list(map(bool, entries)))
    best = ranked.scores[is_entry].max()
    by_scorer = share * np.array([scores.get(entry, 0) for entry in entries])
    factor = best / ((1 - share) * ranked.scores / best + by_scorer)[is_entry].max()
    kept = np.where(is_entry, factor * (1 - share) / best, 1)
    new = (kept * ranked.scores + factor * by_scorer).astype(np.float32)
    order = np.argsort(-new)
    parts = ranked.parts * kept[:, None]
    if parts.size:
        parts[:, -1] = factor * by_scorer
    return Ranked(ranked.numbers[order], new[order], parts[order])
