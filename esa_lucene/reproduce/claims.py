"""Each claim of the paper as a difference of correlations that is positive when it is true."""

from collections.abc import Callable
from typing import Any

from esa_lucene.evaluation.statistics import Draws, mean_draws
from esa_lucene.report import Section, Table
from esa_lucene.reproduce.lab import WORDS, Lab
from esa_lucene.reproduce.paper import ENRICHED, METHODS, READINGS, paper

_MOST_ARTICLES, _BEST, _KNEE, _FEWEST_ARTICLES = 100, 200, 1000, 2000
_LEADS = {
    "holds": "Of the paper's claims about the number of articles, these hold",
    "within noise": "These are too close to call",
    "does not hold": "These do not hold",
    "not measured": "These were not measured",
}

Correlation = Callable[[str, int, str], Draws]
"""Spearman for a data set, a K and a method; NaN where that cannot be measured."""
Claims = dict[str, tuple[str, Draws]]
"""For each claim, its test in words and the difference that this gives."""


def size_claims(spearman: Correlation, ks: list[int]) -> Claims:
    """What section 3 and the end of section 5.2 say of plain ESA and the number of articles."""

    def change(dataset: str, start: int, end: int) -> Draws:
        return spearman(dataset, end, "ESA") - spearman(dataset, start, "ESA")

    most, fewest = _MOST_ARTICLES, _FEWEST_ARTICLES
    return {
        "Word scores fall with N": (
            f"WordSim-353: K={most} minus K={fewest}",
            change(WORDS, fewest, most),
        ),
        "Phrase scores hold as N falls": (
            f"OnWN 2012: K={fewest} minus K={most}",
            change("sts2012", most, fewest),
        ),
        "Phrase scores fall less than word scores": (
            f"The fall from K={most} to K={fewest}: WordSim-353's minus OnWN 2012's",
            change(WORDS, fewest, most) - change("sts2012", fewest, most),
        ),
        f"Document scores hold until K={_KNEE}": (
            f"Lee50: K={_KNEE} minus K={most}",
            change("lee50", most, _KNEE),
        ),
        f"Document scores fall beyond K={_KNEE}": (
            f"Lee50: K={_KNEE} minus K={fewest}",
            change("lee50", fewest, _KNEE),
        ),
        f"K={_BEST} is best for ESA": (
            f"WordSim-353: K={_BEST} minus the best other K",
            _lead_of_best_k(spearman, ks, "ESA"),
        ),
    }


def enrichment_claims(spearman: Correlation, ks: list[int]) -> Claims:
    """What section 5.2 says of the enrichments, on WordSim-353."""
    rows = [k for k in paper().table2 if k in ks] or list(paper().table2)
    mean = {name: mean_draws([spearman(WORDS, k, name) for k in rows]) for name in METHODS}
    averaged = f"mean of K={', '.join(map(str, rows))}"
    claims = {}
    for name in ENRICHED:
        claims[f"{name} beats ESA"] = f"The gain, {averaged}", mean[name] - mean["ESA"]
    for name in ("ESA_CEWiki", "ESA_CEWikiDef"):
        claims[f"{name} beats ESA_CEWN"] = f"The gain, {averaged}", mean[name] - mean["ESA_CEWN"]
    lead = _lead(mean.pop("ESA_CEWikiDef"), list(mean.values()))
    claims["ESA_CEWikiDef is best"] = f"Its lead over the next, {averaged}", lead
    for name in ENRICHED:
        few, many = (
            spearman(WORDS, k, name) - spearman(WORDS, k, "ESA") for k in (_KNEE, _MOST_ARTICLES)
        )
        test = f"The gain at K={_KNEE} minus that at K={_MOST_ARTICLES}"
        claims[f"{name}'s gain grows as N falls"] = test, few - many
    for name in ENRICHED:
        lead = _lead_of_best_k(spearman, ks, name)
        claims[f"K={_BEST} is best for {name}"] = f"K={_BEST} minus the best other K", lead
    return claims


def verdict_lines(lab: Lab) -> list[str]:
    """The outcome in a few lines, for the top of the report."""
    k = lab.main_k
    ours, published = lab.evaluate(WORDS, k).interval(), paper().table2.get(k, {}).get("ESA")
    corpus = "the paper's dump" if paper().is_its_corpus(lab.index) else "another corpus"
    lines = [
        f"On {corpus}, plain ESA's Spearman correlation with WordSim-353 is {ours} at K={k}"
        + (f"; the paper's is {published:.3f}." if published else ".")
    ]
    size = _tested(lab, size_claims, "literal")
    for outcome, lead in _LEADS.items():
        if claims := [f"“{claim}”" for claim, *_, verdict in size if verdict == outcome]:
            lines.append(f"{lead}: {'; '.join(claims)}.")
    for reading, name in zip(READINGS, ("Read literally", "In our balanced reading"), strict=True):
        against_esa = _tested(lab, enrichment_claims, reading)[: len(ENRICHED)]
        verdicts = (f"“{claim}”: {verdict}" for claim, *_, verdict in against_esa)
        lines.append(f"{name}, over Table 2's rows: {'; '.join(verdicts)}.")
    return [*lines, balanced_caveat(lab)]


def balanced_caveat(lab: Lab) -> str:
    k = lab.main_k
    gain = lab.evaluate(WORDS, k, "ESA_CEWikiDef", "balanced").gain_over(lab.evaluate(WORDS, k))
    return (
        "The balanced reading's weight was chosen on WordSim-353, so that set does not test it. "
        f"At K={k} its gain with definitions is {gain}"
        f"{', which is within noise' * (gain.verdict == 'within noise')}."
    )


def claims_section(lab: Lab) -> Section:
    literal, balanced = (_tested(lab, enrichment_claims, reading) for reading in READINGS)
    enrichment = [row + other[2:] for row, other in zip(literal, balanced, strict=True)]
    published = paper().table2.values()
    losses = sum(row["ESA_CEWN"] < row["ESA"] for row in published)
    return Section(
        "The paper's claims",
        [
            "Each claim is tested as a difference in Spearman correlation that is positive when "
            'the claim is true. It "holds" or "does not hold" when the paired 95% interval '
            'excludes zero, and is otherwise "within noise". A claim that scores hold is borne '
            "out unless they fall beyond noise. No interval is corrected for the number of tests.",
            Table(
                "claims_size",
                "Claims about the number of articles.",
                ["claim", "test", "difference", "verdict"],
                _tested(lab, size_claims, "literal"),
            ),
            Table(
                "claims_enrichment",
                "Claims about enrichment, on WordSim-353, under both readings.",
                ["claim", "test", "literal", "literal verdict", "balanced", "balanced verdict"],
                enrichment,
            ),
            "A gain that grows may be a loss that shrinks: the gains at each K are listed with "
            "Table 2. The paper says that every enrichment improves on ESA, but its own ESA_CEWN "
            f"column loses to ESA in {losses} rows of {len(published)}.",
        ],
    )


def _tested(lab: Lab, claims: Callable[..., Claims], reading: str) -> list[list[Any]]:
    """Rows of a claim, its test, the difference and the verdict."""

    def spearman(dataset: str, k: int, method: str) -> Draws:
        if dataset not in lab.datasets or k not in lab.ks:
            return Draws.undefined()
        return lab.evaluate(dataset, k, method, reading).draws()

    rows = []
    for claim, (test, draws) in claims(spearman, lab.ks).items():
        difference = draws.difference()
        # No change bears out a claim that scores hold.
        is_steady = "scores hold" in claim and difference.verdict == "within noise"
        rows.append([claim, test, difference, "holds" if is_steady else difference.verdict])
    return rows


def _lead_of_best_k(spearman: Correlation, ks: list[int], method: str) -> Draws:
    rivals = [spearman(WORDS, k, method) for k in ks if k != _BEST]
    return _lead(spearman(WORDS, _BEST, method), rivals)


def _lead(favourite: Draws, rivals: list[Draws]) -> Draws:
    measured = [rival for rival in rivals if rival.estimate().value is not None]
    return favourite - max(measured, key=lambda rival: rival.value, default=Draws.undefined())
