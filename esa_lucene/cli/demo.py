"""The command that shows the whole pipeline, offline: demo."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    """Explain two sentences, tag a third, and run the paper's method on WordNet, all offline."""
    from esa_lucene.building.default_index import made_starter, starter_folder
    from esa_lucene.classification import tag
    from esa_lucene.model import ESA

    shorten_later_starts(index := demo_index(out))
    with ESA.open(made_starter(starter_folder())) as esa:
        of_sentences, (tags,) = esa.explain(*_SENTENCES), tag(esa, [_TO_TAG])
    table = _table_2(index)
    with ESA.open(out, min(index.articles)) as esa:
        of_words = esa.explain(*_WORDS, top=3)
    if as_json:
        found = {"corpus": _NOTICE, "index": str(out), "table2": table}
        examples = [of_words.to_dict(), of_sentences.to_dict()]
        print_json(found | {"examples": examples, "tags": [each.to_dict() for each in tags]})
        return
    print('$ esa explain "{}" "{}"'.format(*_SENTENCES))
    print_explanation(of_sentences)
    print(f'\n$ esa tag "{_TO_TAG}"')
    print_tags(_TO_TAG, tags)
    print("\nThose used the recipe `tuned`. What follows is the method of Aggarwal et al. (2014).")
    print(f"\n$ esa explain {' '.join(_WORDS)} --index {out} --k {min(index.articles)} --top 3")
    print_explanation(of_words)
    if table:
        print("\nTable 2: Spearman on WordSim-353, for the N articles that have K distinct words")
        print_table(list(table[0]), [list(row.values()) for row in table])
        print("The CE columns add WordNet's synonyms, related abstracts or the word's definition.")
    print(f"\n{_NOTICE}\nFor Wikipedia, run: esa build wikipedia:simple --recipe tuned")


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
