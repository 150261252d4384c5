"""The commands that need the paper's data: reproduce and fetch."""

from pathlib import Path
from typing import Annotated, Any

import typer

from esa_lucene.cli.indexing import shorten_later_starts
from esa_lucene.cli.options import AsJson, Gold, SkipBad, parse_ks
from esa_lucene.cli.printing import print_json, print_table


def reproduce(
    out: Annotated[Path, typer.Option(help="The folder for the report.")],
    corpus: Annotated[
        list[Path] | None,
        typer.Option(
            help="A Wikipedia dump or folder, or wikipedia:simple. May be repeated. By default the "
            "paper's dump is downloaded."
        ),
    ] = None,
    index: Annotated[
        Path | None,
        typer.Option(
            help="A finished `paper` index or, with --corpus, the folder in which to build it."
        ),
    ] = None,
    gold: Gold = None,
    k: Annotated[
        str | None, typer.Option("--k", help="Which K to build. Default: 100,200 ... 2000.")
    ] = None,
    stemming: Annotated[
        bool, typer.Option(help="Measure stemming, which takes a second build of the corpus.")
    ] = True,
    stemmed_index: Annotated[
        Path | None, typer.Option(help="The same as --index, for the second, stemmed index.")
    ] = None,
    search: Annotated[
        bool,
        typer.Option(
            "--search",
            help="Search the tune sets for the best literal readings of the enrichments. This is "
            "slow.",
        ),
    ] = False,
    skip_bad: SkipBad = False,
    corpus_name: Annotated[
        str | None, typer.Option(help="What the report calls the corpus.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run the experiments of Aggarwal et al. (2014), and write a report.

    Example: esa reproduce --out reports/paper
    """
    from esa_lucene.base.progress import log
    from esa_lucene.index.manifest import Index
    from esa_lucene.reproduce import reproduce

    done = reproduce(
        out,
        corpus=corpus or (),
        index=index,
        gold=gold,
        ks=parse_ks(k),
        stemming=stemming,
        stemmed_index=stemmed_index,
        search=search,
        skip_bad=skip_bad,
        corpus_name=corpus_name,
    )
    if as_json:
        print_json(done.results)
    else:
        _print_reproduction(done.results)
    log.info("The report is %s", done.page)
    if corpus:
        shorten_later_starts(Index.open(index or out / "index"))


def fetch(
    name: Annotated[
        str,
        typer.Argument(
            help="wikipedia-2005, wikipedia:simple, wordnet, or a benchmark such as stsb."
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Download a corpus or a benchmark into the cache, and print its path.

    Example: esa fetch wikipedia:simple
    """
    from esa_lucene.resources.fetch import fetch

    path = fetch(name)
    if as_json:
        print_json({"name": name, "path": str(path)})
    else:
        print(path)


def _print_reproduction(results: dict[str, Any]) -> None:
    import textwrap

    for text in (f"Corpus: {results['corpus']['name']}", *results["verdict"], *results["notes"]):
        print(textwrap.fill(text, 100))
    tables, paper = results["tables"], results["paper"]
    for name, reading in (("table2", "literal"), ("table2_balanced", "balanced")):
        print(f"\nTable 2, {reading} reading: Spearman on WordSim-353 (the paper's in brackets)")
        if not tables[name]:
            print(f"Not measured: the index has none of K={', '.join(paper['table2'])}.")
            continue
        print_table(list(tables[name][0]), [_beside(row, paper) for row in tables[name]])
    if "paper_check" in tables:
        agreeing = sum(row["outcome"] == "agrees" for row in tables["paper_check"])
        print(
            f"\n{agreeing} of the paper's {len(tables['paper_check'])} cells agree with this run."
        )


def _beside(row: dict[str, Any], paper: dict[str, Any]) -> list[Any]:
    k = str(row["K"])
    cells = [k.rjust(4), f"{row['N']:>7,} ({paper['articles'][k]:,})"]
    for method, published in paper["table2"][k].items():
        ours = "    -" if row[method] is None else f"{row[method]:.3f}"
        cells.append(f"{ours} ({published:.3f})")
    return cells
