"""Fits the models that choose tags, and writes them into recipes/decisions.json.

They learn from links that people made: GERDAQ's, and those of the pages with an even id in some
MediaWiki dumps. What is no link comes from tag_labels.jsonl, which is model-labelled: the
candidates of news items, posts and requests, and of model-written everyday sentences.
"""

import argparse
import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from esa_lucene import ESA
from esa_lucene.index.catalog import wikipedia_title
from esa_lucene.naming.building import bare
from esa_lucene.naming.candidates import KINDS, Candidates, find_candidates, prose
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.naming.repeated import name_candidates
from esa_lucene.naming.tags import nearest_articles
from esa_lucene.recipes.decisions import DECISIONS
from esa_lucene.recipes.recipe import recipe_json
from esa_lucene.sources.corpus import Corpus

LABELS = Path(__file__).with_name("tag_labels.jsonl")
OPENING, _PENALTY = 2000, 0.3
# An unread candidate ranked below all that were read, and is nearly always wrong.
_UNREAD, _A_PAGE, _A_LINK, _A_QUERY, _A_SENTENCE = 0.15, 0.05, 0.3, 0.3, 2.0
Weights = dict[str, list[float]]


class Judged(NamedTuple):
    text: str
    right: set[str]
    wrong: set[str] | None = None
    """None if all other articles are."""
    weight: float = 1.0
    links: list[tuple[int, int, str]] | None = None
    """If it has them, only the names within them are judged, each by its own link."""


def read_texts(gold: Path) -> dict[str, list[str]]:
    with (gold / "agnews" / "test.csv").open(encoding="utf-8", newline="") as file:
        news = [f"{title}\n{body}".replace("\\", " ") for _, title, body in csv.reader(file)]
    with (gold / "newsgroups" / "posts.jsonl").open(encoding="utf-8") as file:
        texts = {"agnews": news, "newsgroups": [json.loads(line)["text"] for line in file]}
    for name in ("banking77", "clinc150"):
        with (gold / name / "train.csv").open(encoding="utf-8", newline="") as file:
            texts[name] = [row["text"] for row in csv.DictReader(file)]
    return texts


def labelled(texts: dict[str, list[str]], use: str) -> list[Judged]:
    """The rows of tag_labels.jsonl that have a use: "tags", "names", "report" or "everyday"."""
    rows = map(json.loads, LABELS.read_text("utf-8").splitlines())
    return [
        Judged(
            row.get("text") or texts[row["set"]][row["row"]],
            set(row["right"]),
            set(row["wrong"]) if "wrong" in row else None,
            _A_SENTENCE if "text" in row else 1,
        )
        for row in rows
        if row.get("use", "tags") == use
    ]


def with_links(path: Path, weight: float = 1) -> list[Judged]:
    """A set in which each text has the starts, ends and titles of its links."""
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [
        Judged(r["text"], {link[2] for link in r["links"]}, None, weight, r["links"]) for r in rows
    ]


def linked_pages(dump: Path, report: bool) -> Iterator[Judged]:
    """Each article's opening, with its own title and all that its editors linked. For a fit, also
    its paragraphs and sentences with the links in them."""
    for page in Corpus([dump]).pages(links=True):
        is_article = page.links and not (
            page.redirect or page.disambiguation or page.other_namespace
        )
        if not is_article or len(page.text) < OPENING or int(page.id) % 2 != report:
            continue
        links = {
            (link.anchor or link.target, wikipedia_title(link.target.partition("#")[0]))
            for link in page.links or ()
        }
        linked = {page.title, *(target for _, target in links)}
        yield Judged(page.text[:OPENING], linked, None, _A_PAGE)
        # Only a link that is written as its title can be told from the same words without a link.
        counts = Counter(name for name, _ in links)
        targets = {
            n: t
            for n, t in links
            if n[:1].isupper() and bare(t) == bare(n) and counts[n] == 1 and n not in page.title
        }
        names = "|".join(map(re.escape, sorted(targets, key=len, reverse=True)))
        for at, paragraph in enumerate(page.text.split("\n") * (bool(names) and not report)):
            for text in re.split(r"(?<=[a-z]\.) ", paragraph) if at % 2 else [paragraph]:
                found = re.finditer(rf"(?<!\w)(?:{names})(?!\w)", text)
                if spans := [(*m.span(), targets.pop(m[0])) for m in found if m[0] in targets]:
                    yield Judged(text, set(), None, _A_LINK, spans)


def candidates(esa: ESA, items: list[Judged]) -> Candidates:
    esa, texts = esa.for_classifying(), [prose(item.text) for item in items]
    neighbours = nearest_articles(esa.vectors(texts), esa.space)
    return find_candidates(texts, neighbours, open_gazetteer(esa.files), esa.files.analyzer)


def verdicts(esa: ESA, items: list[Judged], found: Candidates) -> Iterator[tuple[bool, float]]:
    """Whether each candidate is right, and how much that counts."""
    phrases, words = found.mentions.phrases, found.capitals.words
    titles = esa.files.catalog.titles(found.articles)
    for at, (text, title) in enumerate(zip(found.texts, titles, strict=True)):
        item, times = items[text], np.exp(found.features["mentions"][at])
        if item.links is None:
            is_read = item.wrong is None or title in item.right | item.wrong
            is_part = found.features["name goes on"][at] or found.features["after a name"][at]
            # An article that is right for a text need not be meant by each of its words.
            counts = not (is_part and times > 1 and title in item.right)
            yield title in item.right, counts * item.weight * (1 if is_read else _UNREAD) / times
        elif found.kinds[at] != KINDS.index("proper name"):
            yield False, 0
        else:
            start, end = words.starts[phrases.firsts[at]], words.ends[phrases.lasts[at]]
            linked = [target for first, last, target in item.links if first < end and start < last]
            # A title that the index lacks may be a redirect to this article.
            is_open = title not in linked and not found.features["qualified"][at]
            is_open &= any(first >= start and last <= end + 1 for first, last, _ in item.links)
            is_open = (
                is_open
                and not esa.files.catalog.definitions(linked)
                and not any(re.search("[(,]", t) for t in linked)
            )
            yield title in linked, item.weight * (bool(linked) and not is_open) / times


def fit(esa: ESA, items: list[Judged]) -> dict[str, Weights]:
    """A multinomial regression over each phrase's namesakes and "none of these"."""
    found = candidates(esa, items)
    is_right, weights = np.array(list(verdicts(esa, items, found)), float).T
    table = np.column_stack(list(found.features.values())).astype(float)
    spreads = table.std(axis=0) + 0.1
    kept = weights > 0
    table, kinds, is_right, weights = (
        v[kept] for v in (table / spreads, found.kinds, is_right, weights)
    )
    rivals = np.unique(found.rivals[kept], return_inverse=True)[1]
    of_rivals = np.bincount(rivals, weights) / np.bincount(rivals)
    targets = is_right / np.bincount(rivals, is_right).clip(1)[rivals]
    penalties = _PENALTY * np.array([name != "bias" for name in found.features])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        values = flat.reshape(len(KINDS), -1)
        odds = np.einsum("ij,ij->i", table, values[kinds]).clip(-30, 30)
        totals = 1 + np.bincount(rivals, np.exp(odds))
        errors = of_rivals[rivals] * (np.exp(odds) / totals[rivals] - targets)
        slopes = np.array([errors * (kinds == kind) @ table for kind in range(len(KINDS))])
        value = of_rivals @ np.log(totals) - of_rivals[rivals] * targets @ odds
        return value + (penalties * values**2).sum(), (slopes + 2 * penalties * values).ravel()

    best = minimize(loss, np.zeros(len(KINDS) * len(spreads)), jac=True, method="L-BFGS-B").x
    rows = (best.reshape(len(KINDS), -1) / spreads).round(2).tolist()
    return {
        kind: {name: [w] for name, w in zip(found.features, row, strict=True) if abs(w) >= 0.02}
        for kind, row in zip(KINDS, rows, strict=True)
    }


def fit_names(esa: ESA, items: list[Judged]) -> Weights:
    """Whether a repeated name is a whole proper name."""
    capitals = candidates(esa, items).capitals
    (firsts, lasts), names, features = name_candidates(capitals, (np.empty(0, int),) * 2)
    leaders = np.unique(names, return_index=True)[1]
    written = [
        " ".join(name.split()) for name in capitals.words.written(firsts[leaders], lasts[leaders])
    ]
    pairs = list(
        zip(written, (items[at] for at in capitals.words.texts[firsts[leaders]]), strict=True)
    )
    is_read = [name in item.right | (item.wrong or set()) for name, item in pairs]
    table = np.column_stack(list(features.values()))[is_read]
    model = LogisticRegression(C=2, fit_intercept=False)
    model.fit(table, np.array([name in item.right for name, item in pairs])[is_read])
    return dict(zip(features, model.coef_.T.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", type=Path, required=True, help="of tuned, in English")
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--dump", type=Path, action="append", required=True, help="may be repeated")
    options = parser.parse_args()
    esa, texts = ESA.open(options.index), read_texts(options.gold)
    items = labelled(texts, "tags") + with_links(options.gold / "gerdaq/queries.jsonl", _A_QUERY)
    items += [item for dump in options.dump for item in linked_pages(dump, report=False)]
    stored = json.loads(DECISIONS.read_bytes())
    stored["tags"] |= fit(esa, items)
    if names := labelled(texts, "names"):
        stored["tags"]["name without an article"] = fit_names(esa, names)
    DECISIONS.write_text(recipe_json(stored), encoding="utf-8")


if __name__ == "__main__":
    main()
