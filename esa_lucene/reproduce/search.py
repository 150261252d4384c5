"""Chooses on the tune sets the balanced weight, and the best literal reading of each enrichment."""

import json
from pathlib import Path
from typing import Any

from esa_lucene.base.settings import Choices, climb
from esa_lucene.recipes.settings import QueryScoring
from esa_lucene.report import Section, Table
from esa_lucene.reproduce.choices import WIKI_METHODS
from esa_lucene.reproduce.lab import WORDS, Lab
from esa_lucene.reproduce.paper import ENRICHED

SEARCH_SETS = ("men", "simlex999")
WEIGHTS = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0)
# Section 4 writes the word once. Repeating it is a weight by another name, so it is searched apart.
_WORD_ONCE: dict[str, list[Any]] = {
    "context_stop_words": [False, True],
    "context_sentences": [2, 1],
    "text_vector": ["query", "sum"],
    "coord": [True, False],
    "wiki_k": [None, 100],
    "concepts": [1000, 300, 3000, 10_000],
}
SPACES = {"word once": _WORD_ONCE, "word repeated": {"word_repeats": [1, 3, 10, 30], **_WORD_ONCE}}

Reading = tuple[str, str, Choices]
"""A method, the space that was searched, and the settings that did best there."""


def search_section(lab: Lab, search: bool) -> Section:
    """With `search`, choose afresh; else test the readings that a search of the stand-in chose."""
    if search:
        titles = [dataset.title for dataset in lab.sets(SEARCH_SETS).values()]
        choices = [_choose(lab, method, space) for method in WIKI_METHODS for space in SPACES]
        how = f"This run chose each reading by its mean Spearman on {' and '.join(titles)}"
        tuning = [_trials(lab, titles), _weights(lab, titles)]
    else:
        choices = json.loads(Path(__file__).with_name("literal_readings.json").read_bytes())
        how = (
            "An earlier --search, on this project's stand-in corpus, chose each reading by "
            "its mean Spearman on MEN and SimLex-999"
        )
        tuning = []
    text = (
        f"{how}, without the pairs that they share with the sets below. The search changes one "
        "setting at a time while that helps: the stop list, the length of an abstract, one query "
        "or a sum, coord, the index that the top 5 come from, and the cut. Repeating the word "
        "still makes one concatenated text, but the paper does not say that it does so."
    )
    return Section("Can a literal reading beat ESA?", [text, _outcome(lab, choices), *tuning])


def _tuned(lab: Lab, method: str, reading: str, settings: Choices) -> list[float | None]:
    """Spearman on each tune set, then their mean."""
    values = [
        lab.evaluate(name, lab.main_k, method, reading, **settings).spearman
        for name in lab.sets(SEARCH_SETS)
    ]
    measured = [value for value in values if value is not None]
    return [*values, sum(measured) / len(values) if measured == values else None]


def _choose(lab: Lab, method: str, space: str) -> Reading:
    def merit(settings: Choices) -> float:
        # A sum of word vectors has no coord, so both values would be the same run.
        idle = settings["text_vector"] == "sum" and not settings["coord"]
        settings = {**settings, "coord": True} if idle else settings
        mean = _tuned(lab, method, "literal", settings)[-1] if lab.can_use(settings) else None
        return -1 if mean is None else mean

    grid = SPACES[space]
    start = {name: values[0] for name, values in grid.items()}
    best = climb(start, grid, merit, reach=max(map(len, grid.values())))
    return method, space, {name: value for name, value in best.items() if value != start[name]}


def _outcome(lab: Lab, choices: list[Reading]) -> Table:
    k, rows = lab.main_k, []
    for name, dataset in lab.sets([WORDS, "mturk287"]).items():
        for method, space, settings in choices:
            row: list[Any] = [dataset.title, method, space, _described(settings)]
            if not lab.can_use(settings):
                rows.append([*row, None, None, "not measured", None])
                continue
            result = lab.evaluate(name, k, method, **settings)
            gain = result.gain_over(lab.evaluate(name, k))
            cut = settings.get("concepts", QueryScoring.concepts)
            same_cut = result.gain_over(lab.evaluate(name, k, concepts=cut))
            rows.append([*row, result.spearman, gain, gain.verdict, same_cut])
    header = ["set", "method", "search", "settings", "Spearman", "gain", "beats ESA"]
    return Table(
        "literal_readings",
        f"The best literal readings at K={k}, on sets that took no part in choosing them.",
        [*header, "gain over ESA with the same cut"],
        rows,
    )


def _trials(lab: Lab, titles: list[str]) -> Table:
    first_set = next(iter(lab.sets(SEARCH_SETS)))
    tried: list[tuple[str, Choices]] = [("ESA", {})]
    tried += [
        (run.method, dict(run.changes))
        for run in lab.runs
        if run.dataset == first_set and run.method != "ESA" and run.reading == "literal"
    ]
    rows = [[name, _described(new), *_tuned(lab, name, "literal", new)] for name, new in tried]
    caption = f"Every literal reading tried, in order: Spearman on the tune sets at K={lab.main_k}."
    header = ["method", "settings", *titles, "mean"]
    return Table("search_literal", caption, header, rows, folded=True)


def _weights(lab: Lab, titles: list[str]) -> Table:
    rows = [["ESA", None, *_tuned(lab, "ESA", "literal", {})]] + [
        [name, weight, *_tuned(lab, name, "balanced", {"context_weight": weight})]
        for name in ENRICHED
        for weight in WEIGHTS
    ]
    caption = f"The context's weight in the balanced reading: Spearman at K={lab.main_k}."
    return Table("search_weight", caption, ["method", "weight", *titles, "mean"], rows)


def _described(settings: Choices) -> str:
    return ", ".join(f"{name}={value}" for name, value in sorted(settings.items())) or "unchanged"
