"""A collection on one page: its themes, its most named, and what sets its groups apart."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.pages import framed, page, rendered
from esa_lucene.base.texts import shortened
from esa_lucene.collection.clustering import find_clusters
from esa_lucene.collection.contrasts import Contrasts, Distinctive
from esa_lucene.collection.features import OwnWords, originals
from esa_lucene.collection.searching import Searcher
from esa_lucene.collection.snapshot import Snapshot, Summary
from esa_lucene.naming import Namer
from esa_lucene.naming.building import bare
from esa_lucene.naming.gazetteer import PERSON, Gazetteer, open_gazetteer
from esa_lucene.naming.groups import Group
from esa_lucene.naming.tags import NO_ARTICLE
from esa_lucene.text.tokens import Tokens, places_in

MAX_GROUPS, NO_VALUE = 300, "(none)"
_MOST_READ, _CHARACTERS_READ, _TAGS_A_DOCUMENT, _MOST_NAMED = 20_000, 5000, 15, 12
_LEAST_NAMED, _USES_OF_A_NAME = 0.05, 20
_KINDS = "people", "places and other names", "subjects"


@dataclass(frozen=True)
class Theme:
    name: str
    documents: int
    by: dict[str, int]
    """Its documents in each group that has any."""
    typical: list[Summary]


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


class _Groups(NamedTuple):
    field: str | None
    are_periods: bool
    members: dict[str, np.ndarray]
    """The numbers of each one's documents."""


def make_overview(
    searcher: Searcher, numbers: np.ndarray, by: str | None, clusters: int | None, where: list[str]
) -> Overview:
    """Of some numbered documents, which meet the conditions `where`."""
    snapshot, esa = searcher.snapshot, searcher.encoding.esa
    groups = _groups(snapshot, numbers, by) if by else _Groups(None, False, {})
    themes = []
    for cluster in find_clusters(searcher, numbers, clusters):
        is_in_it = np.bincount(snapshot.numbers(cluster.ids), minlength=snapshot.reader.size)
        sizes = {name: int(is_in_it[members].sum()) for name, members in groups.members.items()}
        themes.append(Theme(cluster.name, cluster.size, dict(+Counter(sizes)), cluster.typical))
    # Shuffled, so that a sample is fair, and so is the choice of the copy that counts.
    shuffled = np.random.default_rng(0).permutation(numbers)
    distinct = shuffled[originals(snapshot.texts(shuffled)) == np.arange(len(numbers))]
    read = np.sort(distinct[:_MOST_READ])
    own = OwnWords(searcher, read)
    tagged = _in_their_words(own.tagged(read, _CHARACTERS_READ, _TAGS_A_DOCUMENT))
    with esa.files.in_use():
        named, described = _most_named(tagged, open_gazetteer(esa.files)), []
        if groups.members:
            namer = Namer(tagged.texts, esa.index.language, esa.files)
            quoted = tagged._replace(texts=own.texts(read))
            contrasts = Contrasts(quoted, snapshot.reader.strings("id", read), namer, len(sizes))
        for name, members in groups.members.items():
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
    return Overview(title, len(numbers), themes, named, *groups[:2], described, said)


def _groups(snapshot: Snapshot, numbers: np.ndarray, by: str) -> _Groups:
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
    return _Groups(field.name, field.kind == "date", members)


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
