"""Measures tags and the names of clusters, on texts that `fit_tags.py` does not learn from."""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from fit_tags import OPENING, Judged, labelled, linked_pages, read_texts, with_links
from measuring import Row, hardware, write_table

from esa_lucene import ESA, Collection, collect
from esa_lucene.classification import tag

TUNE_ROWS, _ALL = 3800, 1000


def precision(found: list[list[str]], items: list[Judged]) -> str:
    right = sum(len(item.right.intersection(own)) for own, item in zip(found, items, strict=True))
    count = sum(map(len, found))
    return f"{right / count:.2f} ({right} of {count})"


def tag_titles(esa: ESA, items: list[Judged]) -> list[list[str]]:
    return [[each.title for each in own] for own in tag(esa, [item.text for item in items])]


def links_found(esa: ESA, stories: list[Judged]) -> Iterator[tuple[str, str]]:
    """By distinct mention and article in each story, where the index has the article."""
    titles, wanted, linked, right = set(esa.files.catalog.titles(all_articles(esa))), 0, 0, 0
    for story, tags in zip(stories, tag(esa, [each.text for each in stories], _ALL), strict=True):
        ours = [(*span, each.title) for each in tags if each.has_article for span in each.mentions]
        answers: dict[tuple[str, str], set[str]] = {}
        for start, end, title in (link for link in story.links or () if link[2] in titles):
            met = {own for first, last, own in ours if first < end and start < last}
            answers.setdefault((story.text[start:end], title), set()).update(met)
        wanted, linked = wanted + len(answers), linked + sum(map(bool, answers.values()))
        right += sum(title in met for (_, title), met in answers.items())
    yield "MSNBC's links that are found", f"{right / wanted:.2f} ({right} of {wanted})"
    yield "Right, of those that get a tag", f"{right / linked:.2f} ({right} of {linked})"


def all_articles(esa: ESA) -> np.ndarray:
    return np.arange(esa.files.catalog.article_count())


def verdicts(esa: ESA, items: list[Judged], noun: str) -> Iterator[tuple[str, str]]:
    found = list(tag(esa, [item.text for item in items]))
    titles = [[each.title for each in tags] for tags in found]
    yield f"Tags right on {len(items)} {noun} (model-labelled)", precision(titles, items)
    sure = [[each.title for each in tags if each.score >= 0.9] for tags in found]
    yield f"The same for a score of 0.9 or more, on {noun}", precision(sure, items)
    known = (item.right | (item.wrong or set()) for item in items)
    unread = [set(own) - read for own, read in zip(titles, known, strict=True)]
    yield f"Tags of {noun} that have no label, and count as wrong", str(sum(map(len, unread)))
    yield f"The {noun} that get no tag", str(titles.count([]))


def heaviest_articles(esa: ESA, text: str) -> list[str]:
    return [concept.title for concept in esa.concepts(text, 20) if concept.kind == "article"][:5]


def name_support(esa: ESA, texts: list[str]) -> str:
    """The share of the words of 20 clusters' names that a tenth of their documents have."""
    with tempfile.TemporaryDirectory() as folder:
        collect([{"id": at, "text": text} for at, text in enumerate(texts)], folder, esa)
        with Collection.open(folder, esa) as collection:
            clusters = collection.cluster(20)[:20]
    terms, used = list(map(set, esa.analyze(texts))), []
    for cluster in clusters:
        for term in esa.analyze([cluster.name])[0]:
            used.append(10 * sum(term in terms[int(id)] for id in cluster.ids) >= cluster.size)
    return f"{np.mean(used):.2f} ({sum(used)} of {len(used)})"


def time_ratio(esa: ESA, texts: list[str]) -> str:
    def microseconds(work: Callable[[], Any]) -> float:
        start = time.perf_counter()
        work()
        return (time.perf_counter() - start) / len(texts) * 1e6

    works = (lambda: list(tag(esa, texts)), lambda: esa.transform(texts))
    tags, vectors = np.min([list(map(microseconds, works)) for _ in range(5)], axis=0)
    return f"{tags / vectors:.1f} ({tags:.0f} µs against {vectors:.0f} µs)"


def measures(
    esa: ESA, texts: dict[str, list[str]], pages: list[Judged], stories: list[Judged]
) -> Iterator[tuple[str, str]]:
    yield from links_found(esa, stories)
    yield (
        f"First five tags that editors linked, on {len(pages)} pages",
        precision(tag_titles(esa, pages), pages),
    )
    yield (
        "The same for the vector's five heaviest articles",
        precision([heaviest_articles(esa, page.text) for page in pages], pages),
    )
    yield from verdicts(esa, labelled(texts, "report"), "news items and posts")
    yield from verdicts(esa, labelled(texts, "everyday"), "everyday sentences and stories")
    news = texts["agnews"][TUNE_ROWS:]
    yield "Words of a cluster's name that a tenth of its documents use", name_support(esa, news)
    sentences = [
        s
        for post in texts["newsgroups"]
        for s in re.split(r"(?<=[.?!])\s+", post)
        if 40 < len(s) < 100
    ]
    for noun, some in {
        "sentence": sentences,
        "news item": texts["agnews"],
        "post": texts["newsgroups"],
    }.items():
        yield f"Time for a {noun}'s tags, over that for its vector", time_ratio(esa, some)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--index", type=Path, action="append", required=True, help="may be repeated"
    )
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument(
        "--dump", type=Path, required=True, help="a MediaWiki dump of some articles"
    )
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results" / "tags.md")
    options = parser.parse_args()
    texts, pages = read_texts(options.gold), list(linked_pages(options.dump, report=True))
    stories = with_links(options.gold / "msnbc/stories.jsonl")
    models = list(map(ESA.open, options.index))
    columns = [dict(measures(esa, texts, pages, stories)) for esa in models]
    rows: list[Row] = [[name, *(column[name] for column in columns)] for name in columns[0]]
    note = (
        f"Written by `eval/tag_accuracy.py` on the stand-in corpus, with {hardware()}. The pages "
        f"are the first {OPENING:,} characters of the articles with an odd id in "
        f"`{options.dump.name}`, and an article's own title counts as linked. The news is from the "
        "second half of AG News, in 20 clusters. The everyday texts are model-written. Of MSNBC's "
        "links (Cucerzan 2007), those count whose article the index has, once for each wording in "
        "a story. No weight was fitted on any of these, but the model-labelled texts were read "
        "before the tagger last changed. An index without stemming counts only a word's own "
        "spelling as its use."
    )
    header = ["Measure", *(f"`{esa.index.recipe.name}`" for esa in models)]
    write_table(options.out, "Tags and names", note, header, rows)


if __name__ == "__main__":
    main()
