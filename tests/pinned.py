"""The scores that a change of code must not move. Run this file to record them anew."""

import json
import random
import sys
import tempfile
from pathlib import Path

from esa_lucene import ESA, build_index

RECORDED = Path(__file__).parent / "data" / "pinned_scores.json"
ENRICHMENTS = ("none", "wordnet", "wiki", "wikidef")
_TOPICS = {
    "Car": "car road engine wheel driver fuel traffic vehicle motor garage",
    "Train": "train rail engine station passenger freight track vehicle ticket journey",
    "Tiger": "tiger cat jungle stripe predator hunting deer animal fur claw",
    "Hospital": "doctor nurse patient hospital medicine illness ward surgery fever cure",
    "War": "war army battle soldier peace treaty weapon general victory enemy",
    "Bank": "bank money credit loan interest deposit coin market price trade",
}
PAIRS = [
    ("car", "train"),
    ("doctor", "nurse"),
    ("tigers", "bank"),
    ("war", "peace treaty"),
    ("The driver's cars wait at the station.", "A passenger buys a ticket, and a second ticket."),
    (" ".join(_TOPICS["War"].split() * 3 + _TOPICS["Bank"].split()), "The army needs money."),
    (" ".join(_TOPICS.values()), f"{_TOPICS['Tiger']} {_TOPICS['Car']} " * 4),
]


def build(recipe, folder):
    choose, everything = random.Random(3), " ".join(_TOPICS.values()).split()
    corpus = folder / "pinned.jsonl"
    with corpus.open("w") as file:
        for number in range(25):
            for title, words in _TOPICS.items():
                drawn = choose.choices(words.split(), k=12) + choose.choices(everything, k=number)
                text = f"It is about {' '.join(drawn[:6])}. Then {' '.join(drawn[6:])}."
                name = f"{title} {choose.choice(everything)} {number}" if number else title
                file.write(json.dumps({"title": name, "text": text}) + "\n")
    return build_index(corpus, folder / "index", recipe=recipe, ks=[0], wikipedia=True).folder


def scores(index):
    with ESA.open(index) as esa:
        return {name: esa.score_pairs(PAIRS, name).round(8).tolist() for name in ENRICHMENTS}


if __name__ == "__main__":
    recorded = json.loads(RECORDED.read_text()) if RECORDED.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        recorded |= {recipe: scores(build(recipe, Path(scratch))) for recipe in sys.argv[1:]}
    RECORDED.write_text(json.dumps(recorded, indent=1) + "\n")
