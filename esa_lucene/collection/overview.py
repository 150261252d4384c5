"""A collection on one page: its themes, its most named, and what sets its groups apart."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import bdtrc

from esa_lucene.base.errors import InputError
from esa_lucene.base.pages import framed, page, rendered
from esa_lucene.base.progress import checkpoint
from esa_lucene.base.texts import numbered, shortened
from esa_lucene.collection.clustering import find_clusters
from esa_lucene.collection.features import OwnWords, originals
from esa_lucene.collection.field_values import FieldValues
from esa_lucene.collection.searching import Searcher
from esa_lucene.collection.snapshot import Snapshot, Summary
from esa_lucene.naming import Namer, unlike
from esa_lucene.naming.building import bare
from esa_lucene.naming.gazetteer import PERSON, Gazetteer, open_gazetteer
from esa_lucene.naming.groups import Group
from esa_lucene.naming.tags import NO_ARTICLE
from esa_lucene.sparse.selection import largest
from esa_lucene.text.tokens import Tokens, places_in

MAX_GROUPS, NO_VALUE = 300, "(none)"
_MOST_READ, _CHARACTERS_READ, _TAGS_A_DOCUMENT, _MOST_NAMED = 20_000, 5000, 15, 12
_LEAST_NAMED, _USES_OF_A_NAME = 0.05, 20
_KINDS = "people", "places and other names", "subjects"
_MOST_DISTINCTIVE, _WORDS_TRIED, _TEXTS_SPELLED_FROM = 10, 60, 60
_FALSE_ALARMS, _FEWEST_TEXTS, _LEAST_RATIO = 0.01, 3, 2
_BEFORE, _LONGEST_PASSAGE = 90, 240
Members = dict[str, np.ndarray]
"""The numbers of each group's documents."""
Places = Mapping[int, tuple[int, int]]
"""For each text that has a name, where. That is (0, 0) for a subject that it does not name."""


@dataclass(frozen=True)
class Theme:
    name: str
    documents: int
    by: dict[str, int]
    """Its documents in each group that has any."""
    typical: list[Summary]


@dataclass(frozen=True)
class Distinctive:
    name: str
    share: float
    """Of the group's documents, those that have it."""
    share_elsewhere: float
    id: str
    passage: str
    """From the document with that id."""


@dataclass(frozen=True)
class FieldGroup:
    value: str
    documents: int
    distinctive: list[Distinctive]


@dataclass(frozen=True)
class Named:
    name: str
    share: float
    """Of the documents, those that have it as a tag."""


@dataclass(frozen=True, repr=False)
class Overview:
    title: str
    documents: int
    themes: list[Theme]
    """The clusters, the largest first."""
    named: dict[str, list[Named]]
    """The commonest tags of each kind."""
    by: str | None
    is_over_time: bool
    groups: list[FieldGroup]
    """Periods in their order, and else the largest first."""
    notes: list[str]
    """Sentences on what was counted."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def view(self) -> str:
        """As a part of a page."""
        return rendered("overview.html", **vars(self))

    def to_html(self) -> str:
        """As a page that needs no other file."""
        return page(self.title, self.view())

    def lines(self, most: int | None = None) -> Iterator[str]:
        """As plain text, with so many themes and groups."""
        yield f"{self.title}: {self.documents:,} documents"
        yield from self.notes
        yield f"\nThemes ({len(self.themes):,})"
        yield from (f"{theme.documents:>9,}  {theme.name}" for theme in self.themes[:most])
        for kind, names in self.named.items():
            yield f"\nMost named {kind}: {'; '.join(each.name for each in names[:most])}"
        yield from [f"\nWhat sets each {self.by} apart ({len(self.groups):,})"] * bool(self.by)
        for group in self.groups[:most]:
            apart = "; ".join(each.name for each in group.distinctive[:most]) or "(nothing)"
            yield f"{group.documents:>9,}  {shortened(group.value, 60)}: {apart}"

    def __repr__(self) -> str:
        return "\n".join(self.lines(8))

    def _repr_html_(self) -> str:
        return framed(self.to_html(), 800)


def make_overview(
    searcher: Searcher, numbers: np.ndarray, by: str | None, clusters: int | None, where: list[str]
) -> Overview:
    """Of some numbered documents, which meet the conditions `where`."""
    snapshot, esa = searcher.snapshot, searcher.encoding.esa
    field, groups = _groups(snapshot, numbers, by) if by else (None, {})
    themes = []
    for cluster in find_clusters(searcher, numbers, clusters):
        is_in_it = np.bincount(snapshot.numbers(cluster.ids), minlength=snapshot.reader.size)
        sizes = {name: int(is_in_it[members].sum()) for name, members in groups.items()}
        themes.append(Theme(cluster.name, cluster.size, dict(+Counter(sizes)), cluster.typical))
    # Shuffled, so that a sample is fair, and so is the choice of the copy that counts.
    shuffled = np.random.default_rng(0).permutation(numbers)
    distinct = shuffled[originals(snapshot.texts(shuffled)) == np.arange(len(numbers))]
    read = numbers[np.isin(numbers, distinct[:_MOST_READ])]
    own = OwnWords(searcher, read)
    tagged = _in_their_words(own.tagged(read, _CHARACTERS_READ, _TAGS_A_DOCUMENT))
    with esa.files.in_use():
        named, described = _most_named(tagged, open_gazetteer(esa.files)), []
        if groups:
            namer = Namer(tagged.texts, esa.index.language, esa.files)
            quoted = tagged._replace(texts=own.texts(read))
            contrasts = Contrasts(quoted, snapshot.reader.strings("id", read), namer, len(sizes))
        for name, members in groups.items():
            places = np.flatnonzero(np.isin(read, members))
            is_a_part = 0 < len(places) < len(read)
            described.append(
                FieldGroup(name, len(members), contrasts.of(places) if is_a_part else [])
            )
    notes = {
        f"Only documents with {' and '.join(where)}.": where,
        f"In the shares of names, copies count once, which leaves {len(distinct):,} documents.": (
            len(distinct) < len(numbers)
        ),
        f"Names are counted in a random sample of {len(read):,}.": len(read) < len(distinct),
        f"Names are sought in a document's first {_CHARACTERS_READ:,} characters.": (
            max(map(len, tagged.texts)) == _CHARACTERS_READ
        ),
    }
    title, said = f"Overview of {snapshot.build.folder.name}", [n for n in notes if notes[n]]
    by, is_over_time = (field.name, field.kind == "date") if field else (None, False)
    return Overview(title, len(numbers), themes, named, by, is_over_time, described, said)


def _groups(snapshot: Snapshot, numbers: np.ndarray, by: str) -> tuple[FieldValues, Members]:
    """A document with a list of values is in the group of each."""
    is_plain = by in snapshot.fields.names or ":" not in by
    name, _, unit = (by, "", "") if is_plain else by.rpartition(":")
    field = snapshot.fields.values(name)
    names, places = np.unique(field.groups(unit.strip().lower()), return_inverse=True)
    documents, of_group = field.postings.columns, field.postings.spread(places)
    is_counted = np.isin(documents, numbers) & (names != "")[of_group]
    documents, of_group = documents[is_counted], of_group[is_counted]
    if len(filled := np.unique(of_group)) > MAX_GROUPS:
        raise InputError(
            f"{by} makes {len(filled):,} groups, and an overview takes {MAX_GROUPS}. Choose a "
            "field with fewer values or a longer unit of time, or filter the documents."
        )
    members = {str(names[at]): np.unique(documents[of_group == at]) for at in filled}
    if field.kind == "text":
        members = dict(sorted(members.items(), key=lambda item: -len(item[1])))
    if len(rest := np.setdiff1d(numbers, documents)):
        members[NO_VALUE] = np.union1d(rest, members.pop(NO_VALUE, rest))
    return field, members


def _in_their_words(tagged: Group) -> Group:
    """Without the subjects that hardly any of the texts name, and without qualifiers."""
    counts = Counter(title for tags in tagged.tags for title in tags)
    named = Counter(title for tags in tagged.tags for title, tag in tags.items() if tag.mentions)
    kept = {title: bare(title) for title in named if named[title] >= _LEAST_NAMED * counts[title]}
    tags = [{kept[title]: tags[title] for title in tags if title in kept} for tags in tagged.tags]
    return tagged._replace(tags=tags)


def _most_named(tagged: Group, gazetteer: Gazetteer) -> dict[str, list[Named]]:
    senses, named = gazetteer.senses, {kind: list[Named]() for kind in _KINDS}
    persons = {NO_ARTICLE, *senses.columns[senses.weights.astype(int) & PERSON > 0].tolist()}
    articles = {title: tag.article for tags in tagged.tags for title, tag in tags.items()}
    for title, count in Counter(title for tags in tagged.tags for title in tags).most_common(2000):
        if (article := articles[title]) != NO_ARTICLE and gazetteer.is_general[article]:
            kind = "subjects"
        elif article in persons and _is_like_a_persons(title, gazetteer, article != NO_ARTICLE):
            kind = "people"
        else:
            kind = "places and other names"
        if count > 1 and len(named[kind]) < _MOST_NAMED:
            named[kind].append(Named(title, count / len(tagged.tags)))
    return {kind: names for kind, names in named.items() if names}


def _is_like_a_persons(name: str, gazetteer: Gazetteer, may_be_one_word: bool) -> bool:
    """Whether it starts with a first name, and ends with no word that is seldom a surname."""
    known = places_in(gazetteer.keys, Tokens([name], for_names=True).hashes)
    if len(known) < 2:
        return may_be_one_word
    lower, capital, as_first_name, _, as_surname = (gazetteer.uses[known] * (known >= 0)[:, None]).T
    opens_well = _USES_OF_A_NAME * as_first_name[0] > lower[0] + capital[0]
    return bool(opens_well and _USES_OF_A_NAME * (as_surname[-1] + 1) > lower[-1])


class Contrasts:
    """For some texts with their tags and ids. `groups` is how many will be tested."""

    def __init__(self, tagged: Group, ids: list[str], namer: Namer, groups: int) -> None:
        self._texts, self._tags, self._ids, self._namer = tagged.texts, tagged.tags, ids, namer
        self._titles, titles = numbered(itertools.chain(*tagged.tags))
        self._words, texts, words = namer.words()
        of_tags = np.repeat(np.arange(len(ids)), list(map(len, tagged.tags)))
        entries = np.append(of_tags, texts), np.append(titles, len(self._titles) + words)
        shape = len(ids), len(self._titles) + len(self._words)
        self._has = csr_matrix((np.ones(len(entries[0]), bool), entries), shape)
        self._holders, self._totals = self._has.T.tocsr(), self._has.getnnz(axis=0)
        # Bonferroni's bar, so that groups drawn at random show nothing.
        self._bar = _FALSE_ALARMS / max(groups * np.sum(self._totals >= _FEWEST_TEXTS), 1)

    def of(self, members: np.ndarray) -> list[Distinctive]:
        """For the group of some numbered texts, the most telling first. It quotes the earliest."""
        found: dict[str, tuple[float, Distinctive]] = {}
        for name, places in self._candidates(members):
            inside = [at for at in members.tolist() if at in places]
            if weight := float(self._weights(np.array(len(inside)), len(places), len(members))):
                elsewhere = (len(places) - len(inside)) / (len(self._ids) - len(members))
                at = next((at for at in inside if places[at][1]), inside[0])
                quoted = self._ids[at], _passage(self._texts[at], *places[at])
                own = weight, Distinctive(name, len(inside) / len(members), elsewhere, *quoted)
                found[name] = max(found.get(name, own), own, key=lambda pair: pair[0])
        ranked = sorted(found, key=lambda name: -found[name][0])
        return [found[name][1] for name in unlike(ranked, wholly=True)[:_MOST_DISTINCTIVE]]

    def _candidates(self, members: np.ndarray) -> Iterator[tuple[str, Places]]:
        """The group's most telling tags, and the whole phrases of its most telling words."""
        weights = self._weights(self._has[members].getnnz(axis=0), self._totals, len(members))
        for column in largest(weights, _WORDS_TRIED).tolist():
            checkpoint()
            holders = self._holders[column].indices
            if column < len(self._titles):
                title = self._titles[column]
                yield title, {at: min(self._tags[at][title].mentions or [(0, 0)]) for at in holders}
                continue
            some = np.random.default_rng(0).permutation(np.intersect1d(holders, members))
            word = self._words[column - len(self._titles)]
            name = self._namer.name(word, np.sort(some[:_TEXTS_SPELLED_FROM]))
            if name and name.stands_alone and not word[0].isdigit():
                yield name.phrase, self._namer.places(name.phrase)

    def _weights(self, inside: np.ndarray, totals: np.ndarray | int, size: int) -> np.ndarray:
        """The root of a share in the group, times the logarithm of its ratio to that elsewhere. It
        is 0 where chance could give so many of the totals to the group, or the ratio is small."""
        shares, elsewhere = inside / size, (totals - inside + 1) / (len(self._ids) - size + 2)
        chances = bdtrc(np.maximum(inside - 1, 0), totals, size / len(self._ids))
        is_telling = (inside >= _FEWEST_TEXTS) & (chances < self._bar)
        ratios = np.where(is_telling & (shares >= _LEAST_RATIO * elsewhere), shares / elsewhere, 1)
        return np.sqrt(shares) * np.log(ratios)


def _passage(text: str, start: int, end: int) -> str:
    """Whole words around a place."""
    first = max(start - _BEFORE, 0)
    first = first and max(text.find(" ", first, start), first)
    last = min(max(first + _LONGEST_PASSAGE, end), len(text))
    if last < len(text) and (space := text.rfind(" ", end, last)) > 0:
        last = space
    return "… " * (first > 0) + " ".join(text[first:last].split()) + " …" * (last < len(text))
