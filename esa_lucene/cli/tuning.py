"""The command that fits a recipe to rated pairs: tune."""

import json
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.cli.options import (
    AsJson,
    FileOptions,
    Gold,
    IndexFolder,
    K,
    ScoringFile,
    ScoringOptions,
)
from esa_lucene.cli.printing import print_json, print_table


def tune(
    index: IndexFolder,
    file_options: FileOptions,
    datasets: Annotated[
        list[str] | None,
        typer.Argument(help="Files of rated pairs, or tune sets. Default: men and sts2013."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A new file for the recipe.")] = None,
    gold: Gold = None,
    k: K = None,
    folds: Annotated[int, typer.Option(help="For cross-validation.")] = 3,
    measure: Annotated[
        str | None,
        typer.Option(metavar="spearman|pearson", help="Default: spearman; pearson for sts2013."),
    ] = None,
    hold: Annotated[
        list[str] | None, typer.Option(help="A setting to leave as it is; may be repeated.")
    ] = None,
    scoring: ScoringFile = None,
    as_json: AsJson = False,
) -> None:
    """Search the scoring on rated pairs, with cross-validation. The index stays as it is."""
    from esa_lucene import evaluation
    from esa_lucene.evaluation import tuning

    if out and (out.exists() or not out.parent.is_dir()):
        raise InputError(f"Give --out a file that does not exist yet, in a folder that does: {out}")
    rated = [
        evaluation.load_tune_set(name, gold, file_options.reading())
        for name in datasets or ("men", "sts2013")
    ]
    chosen: Any = measure
    result = tuning.tune(
        ScoringOptions(k, scoring=scoring).open(index), rated, folds, chosen, hold or ()
    )
    recipe = replace(result.recipe, name=out.stem) if out else result.recipe
    if out:
        with out.open("x", encoding="utf-8") as file:
            file.write(json.dumps(recipe.to_dict(), indent=2) + "\n")
        log.info("Use it with --scoring %s, or store it with `esa build --recipe %s`.", out, out)
    if as_json:
        print_json(asdict(replace(result, recipe=recipe)))
        return
    print_table(["set", "measure", "before", "cross-validated", "after"], map(astuple, result.fits))
    changes = ", ".join(f"{name}={value}" for name, value in result.changes.items())
    print(f"\nAfter {result.trials:,} trials: {changes or 'no change helped'}")
