"""The command that shows the whole pipeline, offline: demo."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene.base.progress import log
from esa_lucene.cli.explanations import print_explanation
from esa_lucene.cli.options import AsJson, require_extra
from esa_lucene.cli.printing import print_json, print_table
from esa_lucene.cli.warming import shorten_later_starts

if TYPE_CHECKING:
    from esa_lucene.evaluation import Dataset
    from esa_lucene.index.manifest import Index

DEMO_INDEX = Path("indexes/demo")
_NOTICE = (
    "This is not Wikipedia: the starter corpus has one article for each WordNet synset.\n"
    "Its figures show that the pipeline runs. They do not compare with the paper's."
)
_PAIRS = (("guitar", "violin"), ("car", "train"))


def demo(
    out: Annotated[Path, typer.Option(help="Where to leave the index.")] = DEMO_INDEX,
    as_json: AsJson = False,
) -> None:
    """Build a `paper` index from WordNet, print a small Table 2, and explain a few pairs."""
    from esa_lucene.evaluation import evaluate
    from esa_lucene.model import ESA
    from esa_lucene.reproduce.paper import METHODS

    index, rated = demo_index(out), demo_pairs()
    shorten_later_starts(index)
    table = []
    for k, count in index.articles.items() if rated else ():
        with ESA.open(out, k) as esa:
            cells = {
                name: evaluate(esa, rated, enrichment=enrichment).spearman
                for name, enrichment in METHODS.items()
            }
        table.append({"K": k, "N": count, **cells})
    with ESA.open(out, min(index.articles)) as esa:
        explanations = [esa.explain(a, b, top=3) for a, b in _PAIRS]
    if as_json:
        examples = [why.to_dict() for why in explanations]
        print_json({"corpus": _NOTICE, "index": str(out), "table2": table, "examples": examples})
        return
    print(_NOTICE)
    if table:
        print("\nTable 2: Spearman on WordSim-353 (the Wiki contexts are balanced)")
        print_table(list(table[0]), [list(row.values()) for row in table])
    for why in explanations:
        print()
        print_explanation(why, abstracts=False)
    print(f"\nThe index is in {out}. Try: esa explain coffee tea --index {out} --k 50")
    print(
        "That is the paper's method. Without --index, the commands use the more accurate `tuned`."
    )


def demo_pairs() -> "Dataset | None":
    """WordSim-353, if it is installed or can be fetched."""
    from esa_lucene.evaluation import MissingDataset, load_dataset

    try:
        return load_dataset("wordsim353")
    except MissingDataset as error:
        log.warning("Going on without the table. %s", error)
        return None


def demo_index(out: Path, *packages: str) -> "Index":
    """Built or reused. `packages` are those of the `demo` extra that the caller needs."""
    from esa_lucene.starter.corpus import build_demo_index

    require_extra("demo", "The demo's data", *packages)
    return build_demo_index(out)
