"""The commands that run the whole method: demo and reproduce."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from esa_lucene.cli.demo import DEMO_INDEX, require_demo_data
from esa_lucene.cli.shell import AsJson, Gold, print_json, print_table, printable
from esa_lucene.progress import log
from tsa.cli import options
from tsa.cli.building import print_model
from tsa.cli.scoring import print_explanation

_NOTICE = (
    "This is neither Wikipedia nor the New York Times: the concepts are WordNet's synsets,\n"
    "and the text is the State of the Union messages (from the American Presidency Project)."
)


def demo(
    out: Annotated[Path, typer.Option(help="Where to leave the model.")] = Path("indexes/sotu"),
    index: Annotated[Path, typer.Option(help="Where `esa demo` has its index.")] = DEMO_INDEX,
    as_json: AsJson = False,
) -> None:
    """Run TSA offline on the State of the Union messages."""
    require_demo_data("sotu", "gensim")
    from esa_lucene.evaluation import load_dataset
    from esa_lucene.starter_corpus import STARTER_KS, build_starter_index
    from tsa.model import TSA
    from tsa.repositories import ESAConcepts
    from tsa.reproduce.lab import Lab
    from tsa.reproduce.tables import WORDS
    from tsa.starter import build_starter_model

    model = build_starter_model(ESAConcepts(build_starter_index(index).folder, STARTER_KS[0]), out)
    tsa = TSA.open(out)
    lab = Lab(tsa, {WORDS: load_dataset(WORDS)})
    labels = ("ESA", "TSA", "dates shuffled", "shared concepts alone")
    runs = (lab.static(WORDS), *lab.with_controls(WORDS))
    spearman = {label: run.spearman for label, run in zip(labels, runs, strict=True)}
    why = tsa.explain("war", "peace")
    if as_json:
        print_json({"corpus": _NOTICE, "model": str(out), WORDS: spearman, "example": asdict(why)})
        return
    print(f"{_NOTICE}\n")
    print_model(model, as_json=False)
    print("\nSpearman on WordSim-353")
    print_table(labels, [list(spearman.values())])
    print()
    print_explanation(why, top=20)
    print(f"\nTry: tsa plot war peace --model {out}")


def reproduce(
    context: typer.Context,
    model: options.Model,
    out: Annotated[Path, typer.Option(help="The folder for the report.")],
    gold: Gold = None,
    concepts: options.Concepts = None,
    index: options.MovedIndex = None,
    as_json: AsJson = False,
) -> None:
    """Run the slides' experiments, beside two controls and the published figures."""
    from tsa.reproduce import reproduce

    done = reproduce(options.open_scored(context), out, gold)
    if as_json:
        print_json(done.results)
    else:
        print("\n".join(map(printable, done.results["notes"])), end="\n\n")
        rows = done.results["tables"]["results"]
        print_table(list(rows[0])[:6], [list(map(_value, row.values()))[:6] for row in rows])
    log.info("The report is %s", done.page)


def _value(cell: Any) -> Any:
    return cell["value"] if isinstance(cell, dict) else cell
