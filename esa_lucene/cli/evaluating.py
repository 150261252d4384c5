"""The commands that measure methods, and fit one to ratings: eval and tune."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.cli.options import (
    AsJson,
    EncoderName,
    FileOptions,
    Gold,
    IndexFolder,
    K,
    ScoringFile,
    ScoringOptions,
    choice,
    index_folder,
    named_values,
)
from esa_lucene.cli.printing import print_json, print_table

Measure = Annotated[
    str | None,
    choice(
        "NAME",
        "spearman or pearson for pairs; auc, accuracy or f1 where they have two ratings; or a "
        "measure such as AP for search. Default: each set's usual one.",
    ),
]


@dataclass(frozen=True)
class SetArguments(FileOptions):
    gold: Gold = None
    task: Annotated[
        str | None,
        choice(
            "pairs|topics|neighbours|search",
            "The task to measure. Default: every task that a set allows.",
        ),
    ] = None
    label: Annotated[
        list[str] | None,
        choice("LABEL=NAME", "Give a label a name for the topics task, as in 2=sports."),
    ] = None
    queries: Annotated[
        Path | None,
        typer.Option(help="A file of queries, to measure search in your own documents."),
    ] = None
    judgments: Annotated[
        Path | None,
        typer.Option(help="The relevance judgments for --queries, in TREC's or BEIR's format."),
    ] = None

    def tasks(self, sets: Iterable[str], tuning: bool = False) -> list[Any]:
        from esa_lucene.evaluation.loading import SetOptions, load_tasks

        others = {name: value for name, value in vars(self).items() if name != "label"}
        options = SetOptions(labels=named_values("--label", self.label or []), **others)
        return [task for name in sets for task in load_tasks(name, options, tuning)]


def evaluate(
    sets: Annotated[
        list[str],
        typer.Argument(
            metavar="SET...",
            help="wordsim353, mturk287, men, simlex999, sts2012, sts2013, stsb, semrel, lee50, "
            "agnews, newsgroups, cranfield, cisi; or your rated pairs, labelled documents or BEIR "
            "folder.",
        ),
    ],
    reading: SetArguments,
    options: ScoringOptions,
    index: Annotated[
        list[str] | None,
        choice(
            "[NAME=]DIR[,OPTION=VALUE...]",
            "An index or a TSA model to measure, with any options of its own. May be repeated. "
            "Default: the one that ESA_INDEX names, or the starter index.",
        ),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        choice(
            "NAME",
            "Compare the methods with tfidf, bm25 or the method of this name. If it is "
            "repeated, the differences are from the first.",
        ),
    ] = None,
    scores: Annotated[
        list[str] | None,
        choice(
            "NAME=FILE", "Also measure another program, from a file of its scores or its TREC run."
        ),
    ] = None,
    results: Annotated[
        list[Path] | None,
        typer.Option(help="Add the figures that an earlier --out stored in this folder."),
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Also measure `esa search` on each index.")
    ] = False,
    measure: Measure = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Write results.csv, .tex and .json, and pairs.csv, into this folder."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure accuracy on benchmarks or on your own data, beside other methods.

    Example: esa eval wordsim353 stsb --baseline tfidf
    """
    from esa_lucene import evaluation
    from esa_lucene.evaluation.methods import IndexMethod
    from esa_lucene.evaluation.results import FILES, outputs
    from esa_lucene.evaluation.tasks import check_measure

    if out:
        outputs(out).check(FILES)
    earlier = list(map(evaluation.Results.load, results or ()))
    tasks = reading.tasks(sets)
    check_measure(measure, tasks)
    if not index and (search or not (baseline or scores or earlier)):
        index = [str(index_folder(None))]
    methods = _methods(index or [], baseline or [], scores or [], options, search)
    alone = index and len(methods) == len(tasks) == 1 and tasks[0].kind == "pairs"
    first = next(iter(methods.values()), None)
    if alone and isinstance(first, IndexMethod) and not (earlier or out or baseline):
        _print_one(first, tasks[0], as_json)
        return
    known = [*methods, *(name for table in earlier for name in table.methods)]
    if unknown := set(baseline or ()) - set(known):
        raise InputError(f"--baseline takes tfidf, bm25 or one of {known}, not {min(unknown)!r}.")
    table = evaluation.evaluate_all(methods, tasks, measure=measure) if methods else earlier[0]
    for other in earlier:
        table |= other
    table = table.only(tasks).against(baseline[0] if baseline else table.baseline)
    if out:
        table.write(out)
    if as_json:
        print_json(table.to_dict())
    else:
        print(table, *table.statements(), sep="\n\n")


def _methods(
    indices: list[str],
    baselines: list[str],
    scores: list[str],
    options: ScoringOptions,
    search: bool,
) -> dict[str, Any]:
    from esa_lucene.evaluation import CollectionSearch, Scores, as_method
    from esa_lucene.evaluation.baselines import BASELINES

    given = [_parse_index(text) for text in indices]
    folders = [folder for _, folder, _ in given]
    methods: list[tuple[str, Any]] = []
    languages = []
    for name, folder, settings in given:
        shown = folder.resolve().name
        if any(other != folder and other.resolve().name == shown for other in folders):
            shown = str(folder)
        name = name or " ".join([shown, *(f"{key}={value}" for key, value in settings.items())])
        if model := _other_model(folder, settings):
            methods.append((name, as_method(model)))
            if model.esa:  # A model seems better or worse for the index that it sits on.
                methods.append((f"ESA of {name}", as_method(model.esa)))
            continue
        known = {
            field.name: settings.pop(field.name)
            for field in fields(options)
            if field.name in settings
        }
        chosen = replace(options, **known)
        esa = chosen.open(folder, **settings)
        languages.append(esa.index.language)
        methods.append((name, as_method(esa, **chosen.enriched)))
        methods += [(f"{name} search", CollectionSearch(esa))] if search else []
    language = next(iter(languages), "en")
    methods += [
        (name, as_method(name, language=language)) for name in baselines if name in BASELINES
    ]
    files: dict[str, list[str]] = {}
    for text in scores:
        ((name, path),) = named_values("--scores", [text]).items()
        files.setdefault(name, []).append(path)
    methods += [(name, Scores(*paths, column=name)) for name, paths in files.items()]
    if len(dict(methods)) < len(methods):
        raise InputError("Two methods have one name. Name an index as in --index NAME=DIR.")
    return dict(methods)


def _other_model(folder: Path, settings: dict[str, Any]) -> Any:
    """That of a package which has registered the name of its models' manifest, as `tsa` does."""
    from importlib.metadata import entry_points

    for kind in entry_points(group="esa_lucene.models"):
        if (folder.expanduser() / kind.name).exists():
            return kind.load().open(folder, **settings)
    return None


def _parse_index(text: str) -> tuple[str, Path, dict[str, Any]]:
    if Path(text).exists():
        return "", Path(text), {}
    place, *rest = text.split(",")
    name, _, folder = ("", "", place) if Path(place).exists() else place.rpartition("=")
    settings: dict[str, Any] = {}
    for key, value in named_values("An option of --index", rest).items():
        settings[key := key.replace("-", "_")] = value
        with suppress(ValueError):
            settings[key] = json.loads(value.lower())
    return name, Path(folder), settings


def _print_one(method: Any, rated: Any, as_json: bool) -> None:
    from esa_lucene import evaluation
    from esa_lucene.evaluation.results import MEASURE_NAMES

    esa, result = method.esa, evaluation.evaluate(method, rated)
    defined = result.provenance["options"]["enrichment"] == "wikidef"
    counts = evaluation.coverage(esa, rated, definitions=defined)
    if result.spearman is None:
        same = "rating" if rated.ratings.min() == rated.ratings.max() else "score"
        log.warning("There is no correlation, as every pair has the same %s.", same)
    if as_json:
        print_json({**result.to_dict(), **counts, "k": esa.k, "provenance": result.provenance})
        return
    print(f"{rated.title}: {len(rated.pairs):,} pairs, K={esa.k}, 95% intervals")
    for measure in rated.measures():
        print(f"{MEASURE_NAMES.get(measure, measure.title()):<10}{result.interval(measure)}")
    print(
        f"Unknown   {counts['unknown_texts']:,} of {counts['texts']:,} texts. Pairs that have one "
        f"still count: {counts['pairs_with_unknown_text']:,}."
    )
    if "definitions" in counts:
        print(f"Defined   {counts['definitions']:,} of {counts['texts']:,} texts")
    print(f"\n{result.provenance['statement']}")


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
    encoder: EncoderName = None,
    as_json: AsJson = False,
) -> None:
    """Fit the scoring to your own ratings, with cross-validation. The index is not changed.

    Example: esa tune ratings.csv --out mine.json
    """
    from esa_lucene.evaluation import tuning

    if out and (out.exists() or not out.parent.is_dir()):
        raise InputError(f"Give --out a file that does not exist yet, in a folder that does: {out}")
    tasks = reading.tasks(sets or ("men", "sts2013"), tuning=True)
    esa = ScoringOptions(k, scoring=scoring, encoder=encoder).open(index)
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
