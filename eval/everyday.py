"""The sets of everyday language: requests with their intents, and FAQs with their questions."""

import csv
from pathlib import Path

import numpy as np
from short_texts import Questions

OUT_OF_SCOPE = "oos"


def rows_of(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def requests(path: Path) -> tuple[list[str], np.ndarray, list[str]]:
    """The texts that have an intent, their labels, and the texts that have none."""
    texts, labels = zip(*(row for row in rows_of(path) if row[1] != OUT_OF_SCOPE), strict=True)
    return list(texts), np.array(labels), [t for t, label in rows_of(path) if label == OUT_OF_SCOPE]


def faq(folder: Path, title: str) -> Questions:
    entries = rows_of(folder / "entries.csv")
    places = {id: at for at, (id, _, _) in enumerate(entries)}
    asked = [(text, places[id]) for text, id in rows_of(folder / "questions.csv")]
    return Questions(title, [(question, answer) for _, question, answer in entries], asked)


def half_withheld(questions: Questions, seed: int) -> Questions:
    """With half of the entries. A question whose entry is gone has the place -1."""
    count = len(questions.entries)
    kept = np.sort(np.random.default_rng(seed).permutation(count)[: (count + 1) // 2]).tolist()
    places = {old: new for new, old in enumerate(kept)}
    asked = [(text, places.get(at, -1)) for text, at in questions.asked]
    return Questions(questions.title, [questions.entries[at] for at in kept], asked)
