"""The command that fits a recipe to some sets: tune."""

from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Annotated

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.cli.evaluating import Measure, SetArguments
from esa_lucene.cli.options import AsJson, IndexFolder, K, ScoringFile, ScoringOptions
from esa_lucene.cli.printing import print_json, print_table


def tune(
    reading: SetArguments,
    sets: Annotated[
        list[str] | None,
        typer.Argument(
            help="The names of tune sets, or your own files as for `esa eval`. Default: men and "
            "sts2013."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the fitted settings to this new file.")
    ] = None,
    index: IndexFolder = None,
    k: K = None,
    folds: Annotated[int, typer.Option(help="The number of folds for cross-validation.")] = 3,
    measure: Measure = None,
    hold: Annotated[
        list[str] | None, typer.Option(help="Leave this setting as it is. May be repeated.")
    ] = None,
    scoring: ScoringFile = None,
    as_json: AsJson = False,
) -> None:
    """Fit the scoring to your own ratings, with cross-validation. The index is not changed.

    Example: esa tune ratings.csv --out mine.json
    """
    from esa_lucene.evaluation import tuning
    from esa_lucene.evaluation.loading import SetOptions, load_tasks

    if out and (out.exists() or not out.parent.is_dir()):
        raise InputError(f"Give --out a file that does not exist yet, in a folder that does: {out}")
    options = SetOptions(**reading.keywords())
    tasks = [
        task for name in sets or ("men", "sts2013") for task in load_tasks(name, options, True)
    ]
    esa = ScoringOptions(k, scoring=scoring).open(index)
    result = tuning.tune(esa, tasks, folds, measure, hold or ())
    recipe = replace(result.recipe, name=out.stem) if out else result.recipe
    if out:
        with out.open("x", encoding="utf-8") as file:
            file.write(recipe.to_json())
        log.info("Use it with --scoring %s, or store it with `esa build --recipe %s`.", out, out)
    if as_json:
        print_json(asdict(result) | {"recipe": recipe.to_dict()})
        return
    print_table(
        ["set", "task", "measure", "before", "cross-validated", "after"], map(astuple, result.fits)
    )
    changes = ", ".join(f"{name}={value}" for name, value in result.changes.items())
    print(f"\nAfter {result.trials:,} trials: {changes or 'no change helped'}")
