"""The command that shows the whole pipeline, offline: demo."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from esa_lucene.base.machine import require_extra
from esa_lucene.base.progress import log
from esa_lucene.cli.classifying import print_tags
from esa_lucene.cli.indexing import shorten_later_starts
from esa_lucene.cli.options import AsJson
from esa_lucene.cli.printing import print_explanation, print_json, print_table

if TYPE_CHECKING:
    from esa_lucene.evaluation import Dataset
    from esa_lucene.index.manifest import Index

DEMO_INDEX = Path("indexes/demo")
_NOTICE = (
    "This is not Wikipedia: the starter corpus has one article for each WordNet synset.\n"
    "Its figures show that the pipeline runs. They do not compare with the paper's."
)
_SENTENCES = "The doctor said the drug is safe.", "My physician says this medicine isn't safe."
_TO_TAG = "The central bank raised interest rates to fight inflation."
_WORDS = "guitar", "violin"


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the `paper` index.")] = DEMO_INDEX,
    as_json: AsJson = False,
) -> None:
    """Run the paper's method on WordNet, explain two sentences and tag a third, all offline."""
    from esa_lucene.building.build import compiling_inner_loops

    with compiling_inner_loops():
        table, of_words = _show_the_paper(index := demo_index(out), out, as_json)
        of_sentences, tags = _show_tuned(as_json)
    if as_json:
        found = {"corpus": _NOTICE, "index": str(out), "table2": table}
        print_json(found | {"examples": [of_words, of_sentences], "tags": tags})
    else:
        print(f"\n{_NOTICE}\nFor Wikipedia, run: esa build wikipedia:simple --recipe tuned")
    shorten_later_starts(index)


def _show_the_paper(index: "Index", out: Path, as_json: bool) -> tuple[list[Any], dict[str, Any]]:
    from esa_lucene.model import ESA

    with ESA.open(out, k := min(index.articles)) as esa:
        why = esa.explain(*_WORDS, top=3)
    if not as_json:
        print("This is the method of Aggarwal et al. (2014).")
        print(f"\n$ esa explain {' '.join(_WORDS)} --index {out} --k {k} --top 3")
        print_explanation(why)
        sys.stdout.flush()
    if (table := _table_2(index)) and not as_json:
        print("\nTable 2: Spearman on WordSim-353, for the N articles that have K distinct words")
        print_table(list(table[0]), [list(row.values()) for row in table])
        print("The CE columns add WordNet's synonyms, related abstracts or the word's definition.")
        print("\nWhat follows is the recipe `tuned`, which is for your own texts.", flush=True)
    return table, why.to_dict()


def _show_tuned(as_json: bool) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    from esa_lucene.building.default_index import made_starter, starter_folder
    from esa_lucene.classification import tag
    from esa_lucene.model import ESA

    with ESA.open(made_starter(starter_folder())) as esa:
        why, (tags,) = esa.explain(*_SENTENCES), tag(esa, [_TO_TAG])
    if not as_json:
        print('\n$ esa explain "{}" "{}"'.format(*_SENTENCES))
        print_explanation(why)
        print(f'\n$ esa tag "{_TO_TAG}"')
        print_tags(_TO_TAG, tags)
    return why.to_dict(), [each.to_dict() for each in tags]


def _table_2(index: "Index") -> list[dict[str, float | None]]:
    from esa_lucene.evaluation import evaluate
    from esa_lucene.model import ESA
    from esa_lucene.reproduce.paper import METHODS

    table, rated = [], demo_pairs()
    for k, count in index.articles.items() if rated else ():
        with ESA.open(index.folder, k) as esa:
            cells = {
                name: evaluate(esa, rated, enrichment=enrichment).spearman
                for name, enrichment in METHODS.items()
            }
        table.append({"K": k, "N": count, **cells})
    return table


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
    from esa_lucene.building.starter import build_demo_index

    require_extra("demo", "The demo's data", *packages)
    return build_demo_index(out)
