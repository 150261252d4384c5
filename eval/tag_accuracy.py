"""Measures tags and the names of clusters, or with --fit fits the weights that choose tags.

Pages with an even id, AG News's first 3,800 rows and the posts in tag_labels.jsonl are for tuning.
That file has a language model's verdicts on the candidates of 150 texts, and those on the reported
tags, which carry "report".
"""

import argparse
import csv
import json
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from measuring import Row, hardware, write_table
from sklearn.linear_model import LogisticRegression

from esa_lucene import ESA, Collection, collect
from esa_lucene.classification import tag
from esa_lucene.index.catalog import wikipedia_title
from esa_lucene.naming.candidates import KINDS, find_candidates, prose
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.naming.tags import WEIGHTS, nearest_articles
from esa_lucene.sources.corpus import Corpus

LABELS = Path(__file__).with_name("tag_labels.jsonl")
TUNE_ROWS, OPENING = 3800, 2000
# An unread candidate ranked below all that were read, and is nearly always wrong.
UNREAD_WEIGHT, PAGE_WEIGHT = 0.15, 0.1


class Judged(NamedTuple):
    text: str
    right: set[str]
    wrong: set[str] | None
    """None if all others are."""


def read_texts(gold: Path) -> dict[str, list[str]]:
    with (gold / "agnews" / "test.csv").open(encoding="utf-8", newline="") as file:
        news = [f"{title}\n{body}".replace("\\", " ") for _, title, body in csv.reader(file)]
    with (gold / "newsgroups" / "posts.jsonl").open(encoding="utf-8") as file:
        return {"agnews": news, "newsgroups": [json.loads(line)["text"] for line in file]}


def labelled(texts: dict[str, list[str]], report: bool) -> list[Judged]:
    rows = map(json.loads, LABELS.read_text("utf-8").splitlines())
    return [
        Judged(texts[row["set"]][row["row"]], set(row["right"]), set(row["wrong"]))
        for row in rows
        if row.get("report", False) == report
    ]


def linked_pages(dump: Path, report: bool) -> list[Judged]:
    """Each article's opening, with its own title and those that its editors linked."""
    return [
        Judged(
            page.text[:OPENING],
            {
                wikipedia_title(t.partition("#")[0])
                for t in (page.title, *(link.target for link in page.links))
            },
            None,
        )
        for page in Corpus([dump]).pages(links=True)
        if page.links and not (page.redirect or page.disambiguation or page.other_namespace)
        if len(page.text) >= OPENING and int(page.id) % 2 == report
    ]


def fit(esa: ESA, items: list[Judged]) -> dict[str, dict[str, float]]:
    engine, texts = esa.for_classifying(), [prose(item.text) for item in items]
    neighbours = nearest_articles(engine.vectors(texts), engine.space)
    found = find_candidates(texts, neighbours, open_gazetteer(engine.files), engine.files.analyzer)
    pairs = [
        (items[at], title)
        for at, title in zip(found.texts, engine.files.catalog.titles(found.articles), strict=True)
    ]
    is_right = np.array([title in item.right for item, title in pairs])
    weights = np.array(
        [
            PAGE_WEIGHT
            if item.wrong is None
            else 1
            if title in item.right | item.wrong
            else UNREAD_WEIGHT
            for item, title in pairs
        ]
    )
    names = [name for name in found.features if name != "constant"]
    features, fitted = np.column_stack([found.features[name] for name in names]), {}
    for kind, label in zip(KINDS, ("proper name", "named subject", "unnamed subject"), strict=True):
        own = found.kinds == kind
        spread = features[own].std(axis=0) + 0.05
        model = LogisticRegression(C=0.5, max_iter=1000).fit(
            features[own] / spread, is_right[own], weights[own]
        )
        values = {"constant": model.intercept_[0]} | dict(
            zip(names, model.coef_[0] / spread, strict=True)
        )
        fitted[label] = {name: round(float(w), 2) for name, w in values.items() if abs(w) >= 0.05}
    return fitted


def precision(found: list[list[str]], items: list[Judged]) -> str:
    right = sum(len(item.right.intersection(own)) for own, item in zip(found, items, strict=True))
    count = sum(map(len, found))
    return f"{right / count:.2f} ({right} of {count})"


def tag_titles(esa: ESA, items: list[Judged]) -> list[list[str]]:
    return [[each.title for each in own] for own in tag(esa, [item.text for item in items])]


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
    esa: ESA, texts: dict[str, list[str]], pages: list[Judged]
) -> Iterator[tuple[str, str]]:
    yield (
        f"First five tags that editors linked, on {len(pages)} pages",
        precision(tag_titles(esa, pages), pages),
    )
    yield (
        "The same for the vector's five heaviest articles",
        precision([heaviest_articles(esa, page.text) for page in pages], pages),
    )
    found = tag_titles(esa, items := labelled(texts, report=True))
    yield (
        f"Tags right on {len(items)} news items and posts (model-labelled)",
        precision(found, items),
    )
    unread = sum(
        len(set(own) - item.right - (item.wrong or set()))
        for own, item in zip(found, items, strict=True)
    )
    yield "Those tags that have no label, and count as wrong", str(unread)
    yield "Those texts that get no tag", str(found.count([]))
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
    parser.add_argument(
        "--fit", action="store_true", help=f"write {WEIGHTS.name}, from the first index"
    )
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results" / "tags.md")
    options = parser.parse_args()
    texts, pages = read_texts(options.gold), linked_pages(options.dump, report=not options.fit)
    models = list(map(ESA.open, options.index))
    if options.fit:
        weights = fit(models[0], labelled(texts, report=False) + pages)
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "ascii")
        return
    columns = [dict(measures(esa, texts, pages)) for esa in models]
    rows: list[Row] = [[name, *(column[name] for column in columns)] for name in columns[0]]
    note = (
        f"Written by `eval/tag_accuracy.py` on the stand-in corpus, with {hardware()}. The pages "
        f"are the first {OPENING:,} characters of the articles with an odd id in "
        f"`{options.dump.name}`, and an article's own title counts as linked. The news is from the "
        "second half of AG News, in 20 clusters. No weight was fitted on any of these. One rule "
        "was added after the 40 texts were read, and it took away one wrong tag: a person, where "
        "the text meant a company. An index without stemming counts only a word's own spelling as "
        "its use."
    )
    header = ["Measure", *(f"`{esa.index.recipe.name}`" for esa in models)]
    write_table(options.out, "Tags and names", note, header, rows)


if __name__ == "__main__":
    main()
