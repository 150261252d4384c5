"""The commands that run the whole method: demo and reproduce."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from esa_lucene.base import log
from esa_lucene.cli import DEMO_INDEX, AsJson, Gold, demo_index, demo_pairs, print_json, print_table
from tsa.cli.building import print_model
from tsa.cli.exploring import bursts
from tsa.cli.options import Concepts, ModelOptions

_NOTICE = (
    "This is neither Wikipedia nor the New York Times: the concepts are WordNet's synsets,\n"
    "and the text is the State of the Union messages (from the American Presidency Project)."
)


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the model.")] = Path("indexes/sotu"),
    index: Annotated[
        Path, typer.Option(help="The folder of the index that `esa demo` makes.")
    ] = DEMO_INDEX,
    as_json: AsJson = False,
) -> None:
    """Run TSA offline on the State of the Union messages."""
    from tsa.model import TSA
    from tsa.reproduce import WORDS, Lab
    from tsa.series.build import build_starter_model
    from tsa.series.repositories import ESAConcepts

    starter = demo_index(index, "sotu")
    model = build_starter_model(ESAConcepts(starter.folder, min(starter.articles)), out)
    tsa = TSA.open(out)
    labels, spearman = ("ESA", "TSA", "dates shuffled", "shared concepts alone"), {}
    if rated := demo_pairs():
        runs = Lab(tsa, {WORDS: rated}).compared(WORDS)
        spearman = {label: run.spearman for label, run in zip(labels, runs, strict=True)}
    why = tsa.explain("war", "peace")
    if as_json:
        print_json({"corpus": _NOTICE, "model": str(out), WORDS: spearman, "example": asdict(why)})
        return
    print(f"{_NOTICE}\n")
    print_model(model, as_json=False)
    if spearman:
        print("\nSpearman on WordSim-353")
        print_table(labels, [list(spearman.values())])
    print(f"\n$ tsa explain war peace --model {out}")
    print(why)
    print(f"\n$ tsa bursts war --top 5 --passages 0 --model {out}")
    bursts(ModelOptions(out), "war", top=5, passages=0)


def reproduce(
    model: ModelOptions,
    out: Annotated[Path, typer.Option(help="The folder for the report.")],
    gold: Gold = None,
    concepts: Concepts = None,
    as_json: AsJson = False,
) -> None:
    """Run the experiments of Radinsky et al. (2011), with two controls, and write a report.

    Example: tsa reproduce --model indexes/news --out reports/tsa
    """
    from tsa.reproduce import reproduce

    done = reproduce(model.open(concepts=concepts), out, gold)
    if as_json:
        print_json(done.results)
    else:
        print("\n".join(done.results["notes"]), end="\n\n")
        rows = done.results["tables"]["results"]
        print_table(list(rows[0])[:6], [list(map(_value, row.values()))[:6] for row in rows])
    log.info("The report is %s", done.page)


def _value(cell: Any) -> Any:
    return cell["value"] if isinstance(cell, dict) else cell
