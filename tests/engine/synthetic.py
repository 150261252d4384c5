"""A seeded corpus that is large enough for the cut at 1,000 concepts, and pairs to score on it."""

import itertools
import random

_VOCABULARY = [f"w{n}" for n in range(600)] + ["the", "of", "O'Brien", "[x]", "a|b", "End.", "3.5"]


def _words(choose, count):
    return [_VOCABULARY[int(choose.random() ** 3 * len(_VOCABULARY))] for _ in range(count)]


def articles():
    choose = random.Random(1)
    titles = [f"w{n % 600} n{n % 1000} {'abc'[n // 1000]}" for n in range(2600)]
    titles += ["List of w1", "Listeria", "w2 1999", "42", "w3 (disambiguation)"]
    return {title: " ".join(_words(choose, 5 + int(choose.random() * 90))) for title in titles}


def pairs():
    choose = random.Random(2)
    plain = [
        " ".join(f"w{int(choose.random() ** 2 * 600)}" for _ in range(n))
        for n in [1, 1, 3, 40] * 10
    ]
    return [*itertools.pairwise(plain), ("w0 the w0 unknown", "brien end 3.5")]
