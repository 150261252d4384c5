"""Measures how often chance outscores meaning in TSA, for the default score and for the mean."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from measuring import Row, write_table

from esa_lucene.evaluation import evaluate
from esa_lucene.resources.wordnet import all_lemmas
from tsa import TSA

_PAIRS, _RARE = 600, range(20, 301)
_MATCHES = "excess", "mean"
_WORDS = "earthquake election hurricane christmas oil war trial strike vaccine football"


def rare_pairs(tsa: TSA) -> list[list[str]]:
    choose, esa = random.Random(0), tsa.repository.esa
    if esa is None:
        raise SystemExit("Give models that were built with --index.")
    words = sorted({lemma.word for lemma in all_lemmas() if lemma.word.isalpha()})
    counts = esa.document_frequencies(words)
    rare = [word for word, count in zip(words, counts, strict=True) if count in _RARE]
    return [choose.sample(rare, 2) for _ in range(_PAIRS)]


def rows(name: str, tsa: TSA, gold: Path) -> Iterator[Row]:
    pairs, scorings = rare_pairs(tsa), [tsa.variant(match=match) for match in _MATCHES]
    passing = ((own.score_pairs(pairs) > own.relatedness("war", "peace")).sum() for own in scorings)
    yield [
        name,
        f"Of {_PAIRS} random pairs of rare words, those above war ~ peace",
        *map(str, passing),
    ]
    both = (own.score_pairs([("war", "peace"), ("war", "banana")]) for own in scorings)
    yield ["", "war ~ peace; war ~ banana", *(f"{a:.3f}; {b:.3f}" for a, b in both)]
    runs = (
        [evaluate(own, "wordsim353", gold, control=control) for control in (None, "shuffled")]
        for own in scorings
    )
    cells = (f"{real.spearman:.3f}; {real.gain_over(shuffled)}" for real, shuffled in runs)
    yield ["", "WordSim-353; minus that with shuffled dates", *cells]
    shuffled = tsa.variant(control="shuffled")
    words = [word for word in _WORDS.split() if sum(p.count for p in tsa.series(word)) >= 3]
    related = sum(len(shuffled.related(word)) for word in words)
    own = sum(len(shuffled.bursts(word)) for word in words)
    found = f"{len(shuffled.bursts())}; {own}; {related}"
    yield ["", f"With shuffled dates: bursts; those of {len(words)} words; their names", found, ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="NAME=DIR")
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=Path("eval/results/tsa/chance.md"))
    options = parser.parse_args()
    named = (given.partition("=") for given in options.models)
    measured = [
        row for name, _, folder in named for row in rows(name, TSA.open(folder), options.gold)
    ]
    note = (
        f"Written by `eval/tsa_chance.py`. A rare word is one of WordNet's that {_RARE.start} to "
        f"{_RARE.stop - 1} articles have. Brackets hold 95% bootstrap intervals."
    )
    header = ["Model", "Figure", "The default", "`--match mean`"]
    write_table(options.out, "Chance and meaning", note, header, measured)


if __name__ == "__main__":
    main()
