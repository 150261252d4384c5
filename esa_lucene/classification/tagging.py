"""The tags of many texts."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from esa_lucene.base.texts import text_batches
from esa_lucene.base.threads import in_parallel, overlapped
from esa_lucene.index.catalog import Listing
from esa_lucene.model import ESA
from esa_lucene.naming.candidates import prose
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.naming.tags import NO_ARTICLE, Choice, choose_tags, listings, nearest_articles
from esa_lucene.scoring.batches import as_texts, check_top, one_for_each
from esa_lucene.scoring.explanation import Concept

_BATCH_TEXTS = 1000


@dataclass(frozen=True)
class Tag:
    """An article that a text names, a general subject that it is about, or a name it repeats."""

    title: str
    url: str | None
    score: float
    """From 0 to 1: an estimate of the chance that an editor would accept it."""
    mentions: list[tuple[int, int]]
    """Where the text names it, as `text[start:end]`. Empty for a subject that it does not name."""
    id: str
    """The article's, in the index's source."""
    abstract: str
    has_article: bool = True
    """False for a name that the text repeats and the index lacks. It has no url, id or abstract."""

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def tag(
    esa: ESA,
    texts: Iterable[str],
    top: int = 5,
    enrichment: str | None = None,
    context: str | None = None,
) -> Iterator[list[Tag]]:
    """At most `top` tags for each of any number of texts, in order, the best first.

    A text gets fewer, or none, where no more articles fit it. A person, place or organisation is
    a tag only if the text names it. An enrichment changes the vectors that subjects are drawn from.
    """
    check_top(top)
    esa, files = esa.for_classifying().variant(encoder="none"), esa.files

    def tags_of(batch: list[str]) -> list[list[Tag]]:
        batch = list(map(prose, batch))
        neighbours = nearest_articles(esa.vectors(batch, enrichment, context), esa.space)
        with files.in_use():
            open_gazetteer(files)  # Making it would hold up the pool's threads.
            parts = in_parallel(
                lambda job: choose_tags(batch[slice(*job)], neighbours.between(*job), files, top),
                esa.space.jobs(batch),
            )
            chosen = list(itertools.chain.from_iterable(parts))
            listed = listings(batch, chosen, files)
        return [list(map(as_tag, *of_text)) for of_text in zip(chosen, listed, strict=True)]

    def as_tag(choice: Choice, listing: Listing) -> Tag:
        has_article = choice.article != NO_ARTICLE
        url = esa.index.article_url(listing.title) if has_article else None
        described = listing.id, listing.abstract, has_article
        return Tag(listing.title, url, choice.score, sorted(choice.mentions), *described)

    batches = text_batches(as_texts(texts), _BATCH_TEXTS)
    return one_for_each(texts, itertools.chain.from_iterable(overlapped(tags_of, batches)))


def why_untagged(esa: ESA, text: str) -> str:
    """What keeps a text from having tags, as the rest of a sentence about it."""
    if not esa.is_known([text])[0]:
        return esa.why_empty(text)
    return "names no article that fits it, and has no clear subject"


def heaviest_concepts(
    esa: ESA,
    texts: Iterable[str],
    top: int,
    enrichment: str | None = None,
    context: str | None = None,
) -> Iterator[list[Concept]]:
    """`esa.concepts` of each text, in order, for any number of texts."""
    batches = text_batches(as_texts(texts), _BATCH_TEXTS)
    for found in overlapped(
        lambda batch: esa.heaviest(esa.vectors(batch, enrichment, context), top), batches
    ):
        yield from found
