from types import SimpleNamespace

import numpy as np
import pytest

from esa_lucene.base.settings import climb
from esa_lucene.evaluation.statistics import RESAMPLES, Draws
from esa_lucene.reproduce.claims import enrichment_claims, size_claims
from esa_lucene.reproduce.paper import paper


def correlations(value_of):
    def spearman(dataset, k, method):
        try:
            value = value_of(dataset, k, method)
        except KeyError:
            return Draws.undefined()
        noise = np.random.default_rng(list(f"{dataset}{k}{method}".encode())).normal(size=RESAMPLES)
        return Draws(value, value + 0.002 * noise)

    return spearman


def by_claim(claims):
    return {claim: draws.difference() for claim, (_, draws) in claims.items()}


def test_the_papers_own_table_gets_the_verdicts_that_it_implies():
    table = paper().table2
    spearman = correlations(lambda dataset, k, method: table[k][method])
    claims = by_claim(enrichment_claims(spearman, list(table)))
    assert claims["ESA_CEWN beats ESA"].value == pytest.approx((-0.019 - 0.014 - 0.003 + 0.03) / 4)
    assert claims["ESA_CEWN beats ESA"].verdict == "within noise"
    assert claims["ESA_CEWikiDef is best"].value == pytest.approx((0.017 * 2 + 0.019 + 0.016) / 4)
    assert claims["ESA_CEWiki beats ESA_CEWN"].verdict == "holds"
    assert claims["ESA_CEWN's gain grows as N falls"].value == pytest.approx(0.030 + 0.019)
    assert claims["K=200 is best for ESA_CEWN"].value == pytest.approx(0.707 - 0.692)


def test_size_claims_point_the_right_way():
    curves = {
        "wordsim353": {100: 0.7, 200: 0.65, 1000: 0.5, 2000: 0.2},
        "sts2012": {100: 0.6, 2000: 0.6},
        "lee50": {100: 0.6, 1000: 0.5},
    }
    spearman = correlations(lambda dataset, k, method: curves[dataset][k])
    claims = by_claim(size_claims(spearman, [100, 200, 1000, 2000]))
    assert {claim: difference.verdict for claim, difference in claims.items()} == {
        "Word scores fall with N": "holds",
        "Phrase scores hold as N falls": "within noise",
        "Phrase scores fall less than word scores": "holds",
        "Document scores hold until K=1000": "does not hold",
        "Document scores fall beyond K=1000": "not measured",
        "K=200 is best for ESA": "does not hold",
    }


def test_the_cell_check_keeps_to_its_tolerances():
    articles = {100: int(438_379 * 1.019), 200: int(221_572 * 1.021)}
    cells = {200: {"ESA": 0.731, "ESA_CEWN": 0.696}}
    outcomes = {(k, name): outcome for k, name, *_, outcome in paper().check(articles, cells)}
    assert [outcomes[k, "N"] for k in (100, 200, 300)] == ["agrees", "differs", "not measured"]
    assert [outcomes[200, "ESA"], outcomes[200, "ESA_CEWN"]] == ["agrees", "differs"]


@pytest.mark.parametrize(
    ("names", "kind", "expected"),
    [
        (["20051105_pages_articles.hgw.xml.gz"], "wikiprep", True),
        (["20060303_pages_articles.hgw.xml"], "wikiprep", False),
        (["20051105_pages_articles.hgw.xml"], "jsonl", False),
        (["20051105_pages_articles.hgw.xml", "more.hgw.xml"], "wikiprep", False),
    ],
)
def test_the_papers_corpus_is_told_by_name_and_format(names, kind, expected):
    index = SimpleNamespace(sources=[{"name": name, "format": kind} for name in names])
    assert paper().is_its_corpus(index) is expected


def test_the_search_returns_to_a_setting_and_keeps_no_idle_change():
    def merit(own):
        return own["b"] + (own["a"] if own["b"] else -own["a"])

    grid = {"a": [0, 1], "b": [0, 1, 2], "idle": [0, 1]}
    assert climb(dict.fromkeys(grid, 0), grid, merit) == {"a": 1, "b": 2, "idle": 0}
