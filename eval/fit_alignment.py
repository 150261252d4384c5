"""Fits the weights of `tuned`'s alignment on the tune sets, and writes them into a recipe file.

The fit is seeded, starts from random weights, and takes a few minutes. No pair that a report set
rates is used. An index with WordNet gives the weights of tuned.json. Those of tuned_corpus.json,
which serve every other language, come from an English index without WordNet and a Spanish one.

With --encoder it fits only what that adds to a match, and leaves the rest as it is. The index may
then be the Spanish one alone.
"""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from esa_lucene import ESA
from esa_lucene.evaluation import load_dataset, load_tune_set
from esa_lucene.recipes.recipe import recipe_json
from esa_lucene.recipes.tuned_settings import AlignmentSettings
from esa_lucene.text.english import everyday_sentences
from esa_lucene.tuned.aligner import Aligner
from esa_lucene.tuned.fitting import (
    RatedSet,
    fit,
    random_settings,
    unrelated_pairs,
)
from esa_lucene.tuned.space import aligner_of

_RECIPES = Path(__file__).parents[1] / "esa_lucene/recipes"
_STEPS, _ABSTRACTS, _HELD_OUT = 1000, 1500, 1400


def rated(name: str, gold: Path, top: float | None = None, weight: float = 1.0) -> RatedSet:
    """A set in random order. With `top`, a score is fitted to equal its rating's part of that."""
    dataset = load_tune_set(name, gold)
    order = np.random.default_rng(0).permutation(len(dataset.pairs))
    ratings = np.asarray(dataset.ratings)[order] / (top or 1)
    return RatedSet([dataset.pairs[at] for at in order], ratings.tolist(), weight, bool(top))


def part(whole: RatedSet, some: slice) -> RatedSet:
    return whole._replace(pairs=whole.pairs[some], ratings=whole.ratings[some])


def encyclopedic_sentences(esa: ESA) -> list[str]:
    """From the abstracts of articles drawn at random. First sentences are all alike."""
    drawn = np.random.default_rng(0).choice(esa.index.articles[esa.k], _ABSTRACTS)
    seconds = (text.split(". ")[:2][-1] for text in esa.abstracts(drawn))
    return [sentence for sentence in seconds if 4 <= len(sentence.split()) <= 60]


def spanish_pairs(gold: Path) -> RatedSet:
    """STS-B dev in Spanish, without the pairs that its test part has too."""
    dev, test = (load_dataset(gold / f"stsb-es/stsb-es-{part}.csv") for part in ("dev", "test"))
    reported = set(map(frozenset, test.pairs))
    kept = [at for at, pair in enumerate(dev.pairs) if frozenset(pair) not in reported]
    return RatedSet([dev.pairs[at] for at in kept], (dev.ratings[kept] / 5).tolist(), 0.5, True)


def from_random(esa: ESA) -> Aligner:
    """The index's aligner, with random weights for the features that its words have."""
    start = random_settings(aligner_of(esa.space))
    return aligner_of(esa.variant(alignment=start).space)


def with_encoder(esa: ESA, sets: list[RatedSet]) -> AlignmentSettings:
    """The index's settings, with the weights of the encoder's feature fitted from zero."""
    own = aligner_of(esa.space).settings
    inputs = own.match.inputs | {"encoder": [0.0] * len(own.match.inputs["bias"])}
    start = esa.variant(alignment=replace(own, match=replace(own.match, inputs=inputs)))
    return fit(aligner_of(start.space), sets, steps=200, rate=0.05, only=["encoder"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", type=Path, required=True, help="of tuned, in English")
    parser.add_argument("--spanish", type=Path, help="of tuned, if --index has no WordNet")
    parser.add_argument("--encoder", default="none")
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument(
        "--hold-out", action="store_true", help="fit on a part, score the rest, and write nothing"
    )
    options = parser.parse_args()
    esa = ESA.open(options.index, encoder=options.encoder)
    train, dev = (rated(name, options.gold, top=5) for name in ("stsb:train", "stsb:dev"))
    semrel, glosses = rated("semrel", options.gold), rated("sts2013", options.gold, 5, 0.1)
    held = {"STS-B dev": dev, "SemRel": part(semrel, slice(_HELD_OUT)), "OnWN 2013": glosses}
    both = train._replace(pairs=[*train.pairs, *dev.pairs], ratings=[*train.ratings, *dev.ratings])
    sets = (
        [train, part(semrel, slice(_HELD_OUT, None))]
        if options.hold_out
        else [both, semrel, glosses]
    )
    sets += [
        unrelated_pairs([a for own in sets[:2] for a, _ in own.pairs], 1500, 0.1),
        unrelated_pairs(everyday_sentences(), 1000, 0.1),
        unrelated_pairs(encyclopedic_sentences(esa), 1500, 0.3),
    ]
    scored = {name: (esa, own) for name, own in held.items()}
    if esa.index.language == "es":
        sets, scored, options.spanish = [], {}, options.index
    if options.spanish:
        spanish, pairs = (
            ESA.open(options.spanish, encoder=options.encoder),
            spanish_pairs(options.gold),
        )
        scored["STS-B dev in Spanish"] = spanish, pairs
        more = [unrelated_pairs(encyclopedic_sentences(spanish), 1500, 0.2)]
        if not options.hold_out:
            more += [pairs, unrelated_pairs([a for a, _ in pairs.pairs], 1000, 0.1)]
        sets += [own._replace(aligner=aligner_of(spanish.space)) for own in more]
    fitted = with_encoder(esa, sets) if esa.encoder else fit(from_random(esa), sets, steps=_STEPS)
    for name, (index, own) in scored.items():
        scores = index.variant(alignment=fitted).score_pairs(own.pairs)
        note = "" if options.hold_out else "(fitted on)"
        print(f"{name}: {spearmanr(scores, own.ratings)[0]:.3f}", note)
    if not options.hold_out:
        path = _RECIPES / ("tuned.json" if esa.index.recipe.has_wordnet else "tuned_corpus.json")
        recipe, new = json.loads(path.read_bytes()), asdict(fitted)
        weights = {name: new[name] for name in ("match", "weight", "penalties")}
        recipe["scoring"]["alignment"] = recipe["scoring"].get("alignment", {}) | weights
        path.write_text(recipe_json(recipe), encoding="utf-8")


if __name__ == "__main__":
    main()
