"""What a row is called. It is always the phrase that the row counts, so its series agrees.

The tagger says where a longer name stands and which namesake is meant. An index lacks most names
in the news, so the documents' own spelling does the rest.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene import PhraseIndex, stop_list
from esa_lucene.base import checkpoint
from esa_lucene.classification import Tag, tag
from tsa.explore.uses import Use, commonest, is_cut_short, up_to_a_noun, usual_spelling, widened
from tsa.series.names import unqualified
from tsa.series.repositories import Repository
from tsa.series.stored import StoredModel

_DOCUMENTS_READ, _TAGS_A_PASSAGE = 30, 20
_MOST, _TAGGED, _GENERAL = 0.6, 0.3, 5
_CALENDAR = frozenset(
    "january february march april may june july august september october november december "  # noqa: SIM905
    "monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow".split()
)
_ENDING = re.compile(r"(?<=\w{4})(?:e?s|ies|ians?|ans?|ese|ed|ing|ions?|is?|ia|[aey])$")


class Name(NamedTuple):
    phrase: str
    """As the documents spell it."""
    article: str | None = None
    """The title of the article that it is tagged with."""

    @property
    def is_its_title(self) -> bool:
        return bool(self.article and _words(unqualified(self.article)) == _words(self.phrase))

    @property
    def title(self) -> str:
        """The article's, if that is the same words: "Mercury (planet)" for "Mercury"."""
        return str(self.article) if self.is_its_title else self.phrase

    def repeats(self, other: "Name") -> bool:
        """As "Leone" does "Sierra Leone", "Iraqi" does "Iraq", and "EU" the European Union."""
        ours, theirs = _stems(self.phrase), _stems(other.phrase)
        return ours <= theirs or theirs <= ours or self.article == (other.article or "")


def informative(stored: StoredModel, rows: np.ndarray) -> np.ndarray:
    """Those that are more than common words, numbers and the calendar's own names."""
    common = stop_list("common") | _CALENDAR if stored.language == "en" else frozenset()
    names = (stored.names[row].split(" ") for row in rows.tolist())
    return rows[[any(w not in common and not w[0].isdigit() for w in words) for words in names]]


class Namer:
    """Names the rows of a model, each by a sample of the documents that made it rank."""

    def __init__(self, stored: StoredModel, repository: Repository) -> None:
        self._stored, self._repository = stored, repository
        self._tags: dict[str, list[Tag]] = {}

    def new_name(self, row: int, documents: np.ndarray, said: Sequence[Name]) -> Name | None:
        """None if it repeats what was `said`, is a verb or an adjective, or is a title whose words
        merely meet in the documents."""
        checkpoint()
        words = self._stored.names[row]
        if any(_stems(words) <= _stems(earlier.phrase) for earlier in said):
            return None
        if not self._stored.has_texts:
            return Name(words)
        if not (uses := self._uses(self._phrases(row), documents)):
            return None
        is_general = self._stored.documents[row] > _GENERAL * len(documents)
        if not (uses := self._in_full(uses, said, is_general)) or _is_part_of(said, uses):
            return None
        name = Name(usual_spelling(uses), self._article(uses) or self._namesake(row, uses))
        if any(map(name.repeats, said)):
            return None
        if said and (longer := _after(said[0], uses)):
            return Name(usual_spelling(longer), self._article(longer))
        return name

    def of_text(self, text: str, documents: np.ndarray) -> Name:
        """A user's own word or phrase, which stays as long as it is."""
        uses = self._uses([text], documents) if self._stored.has_texts else []
        return Name(usual_spelling(uses), self._article(uses)) if uses else Name(text)

    def _phrases(self, row: int) -> Iterable[str]:
        """A name of several words is stored without their order, which its titles have."""
        if " " not in (name := self._stored.names[row]):
            return [name]
        titles = self._repository.plain_titles_of(np.flatnonzero(self._stored.rows == row))
        return dict.fromkeys(map(unqualified, titles))

    def _uses(self, phrases: Iterable[str], documents: np.ndarray) -> list[Use]:
        """Of the first phrase that most of the documents have."""
        sample = np.random.default_rng(0).permutation(documents)[:_DOCUMENTS_READ]
        for words in map(_words, phrases):
            passages = self._stored.texts.texts.passages(sample, words)
            uses = [use for passage in passages if (use := Use.first(words, *passage))]
            if uses and len(uses) >= _MOST * len(sample):
                return uses
        return []

    def _in_full(self, uses: list[Use], said: Sequence[Name], is_general: bool) -> list[Use]:
        """Those of the whole name or noun in which most of the uses stand. A word that
        `is_general`, as "North" is, says nothing unless that is found."""
        avoided = {word for name in said for word in _words(name.phrase)}
        mentions = commonest([use for use, _ in self._mentions(uses)], _MOST * len(uses))
        words = _words(mentions[0].written) if mentions else []
        if len(words) > 1 and not any(map(Name(" ".join(words)).repeats, said[:1])):
            return mentions
        uses = widened(uses, avoided)
        if Name(usual_spelling(uses), self._article(uses)).is_its_title:
            return uses
        if self._stored.language != "en":
            return uses
        if is_general and is_cut_short(uses, avoided):
            return []
        return up_to_a_noun(uses, avoided | _CALENDAR)

    def _article(self, uses: list[Use]) -> str | None:
        whole = {(use.text, use.start, use.end) for use in uses}
        titles = Counter(title for mention, title in self._mentions(uses) if mention in whole)
        return next((t for t, count in titles.most_common(1) if count >= _TAGGED * len(uses)), None)

    def _namesake(self, row: int, uses: list[Use]) -> str | None:
        """A concept of a capitalised name, if the words around that retrieve it before all else."""
        concepts = np.flatnonzero(self._stored.rows == row)
        if len(concepts) < 2 or usual_spelling(uses).islower():
            return None
        context = " ".join(f"{use.text[: use.start]} {use.text[use.end :]}" for use in uses)
        weights = self._repository.vectors([context], "none").toarray().ravel()
        best = concepts[[np.argmax(weights[concepts])]]
        is_first = weights[best[0]] == weights.max() > 0
        return self._repository.plain_titles_of(best)[0] if is_first else None

    def _mentions(self, uses: list[Use]) -> list[tuple[Use, str]]:
        """The tags' mentions that cover these uses, each with its article."""
        if not (esa := self._repository.esa):
            return []
        new = list({use.text: None for use in uses if use.text not in self._tags})
        self._tags.update(zip(new, tag(esa, new, _TAGS_A_PASSAGE), strict=True))
        return [
            (Use(use.text, start, end), found.title)
            for use in uses
            for found in self._tags[use.text]
            for start, end in found.mentions
            if start <= use.start and use.end <= end
        ]


def _is_part_of(said: Sequence[Name], uses: list[Use]) -> bool:
    """As "George" is of a "Floyd" that it stands before. The first name is the one asked
    about, and what follows that makes a new name."""
    names = [name.phrase.split() for name in said if not name.phrase.islower()]
    firsts, lasts = {words[0] for words in names}, {words[-1] for words in names[1:]}
    joined = (use.after in firsts or use.before in lasts for use in uses)
    return not usual_spelling(uses).islower() and sum(joined) > _MOST * len(uses)


def _after(name: Name, uses: list[Use]) -> list[Use]:
    """Capitalised uses, with a name that they mostly follow: "Gaza Strip", "Pope Francis"."""
    size = len(name.phrase) + 1
    longer = [
        use._replace(start=use.start - size)
        for use in uses
        if use.text[: use.start].casefold().endswith(f"{name.phrase.casefold()} ")
        and use.written[0].isupper()
        and use.text[use.start - size].isupper()
    ]
    return commonest(longer, _MOST * len(uses))


def _words(phrase: str) -> list[str]:
    return PhraseIndex.words(phrase)


def _stems(phrase: str) -> set[str]:
    words = re.findall(r"\w+", phrase.casefold().replace("iz", "is"))
    return {_ENDING.sub("", word) for word in words if word not in stop_list("lucene")} or {phrase}
