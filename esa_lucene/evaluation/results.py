"""Sets by methods: each figure with its interval, and its difference from a baseline."""

import itertools
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.estimates import Difference
from esa_lucene.base.pages import html_table
from esa_lucene.base.progress import log, progress_bar
from esa_lucene.base.settings import check_names
from esa_lucene.base.tables import aligned, csv_bytes
from esa_lucene.base.writing import Outputs
from esa_lucene.evaluation.baselines import BASELINES
from esa_lucene.evaluation.evaluating import as_method, evaluate
from esa_lucene.evaluation.loading import SetOptions, load_tasks
from esa_lucene.evaluation.methods import NotApplicable
from esa_lucene.evaluation.statistics import BINARY_MEASURES, RESAMPLES, SEED, Draws, Measure, holm
from esa_lucene.evaluation.tasks import Dataset, Task, check_measure
from esa_lucene.files.streams import PathName
from esa_lucene.report.tables import Table, latex_table
from esa_lucene.report.write import jsonable

FILES = ("results.csv", "results.tex", "results.json", "pairs.csv")
MEASURE_NAMES = {"spearman": "Spearman", "pearson": "Pearson", "auc": "AUC", "f1": "F1"}
_TASK_NAMES = {"topics": "topic from its name", "neighbours": "ten nearest"}
_DIFFERENCE = ("difference", "difference_low", "difference_high", "p")


class RowHeading(NamedTuple):
    set: str
    title: str
    task: str
    measure: str
    size: int
    use: str | None
    """ "report" or "tune", for a public set."""
    fingerprint: str

    def __str__(self) -> str:
        measure = MEASURE_NAMES.get(self.measure, self.measure)
        return f"{self.title}{'†' * (self.use == 'tune')}, {_TASK_NAMES.get(self.task, measure)}"


@dataclass(repr=False)
class Results:
    """The figures of some methods on some sets. Printing it gives a table.

    Every method is measured on the same resamples, so any two can be compared later.
    """

    draws: dict[RowHeading, dict[str, Draws]] = field(default_factory=dict)
    methods: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The provenance of each."""
    baseline: str = ""
    pairs: dict[str, dict[str, list]] = field(default_factory=dict)
    """For each set of pairs, by its fingerprint: the columns of pairs.csv."""

    def differences(self) -> dict[tuple[RowHeading, str], tuple[Difference, float | None]]:
        """By row and method: the difference from the baseline, and its p, which is corrected for
        the number of differences in the table."""
        gains = {
            (row, name): draws - by_method[self.baseline]
            for row, by_method in self.draws.items()
            for name, draws in by_method.items()
            if name != self.baseline and self.baseline in by_method
        }
        tested = {key: p for key, gain in gains.items() if (p := gain.p_value()) is not None}
        corrected = dict(zip(tested, holm(list(tested.values())), strict=True))
        return {key: (gain.difference(), corrected.get(key)) for key, gain in gains.items()}

    def against(self, baseline: str) -> "Results":
        """The same results, with another of their methods as the baseline."""
        check_names("method", [baseline], self.methods)
        return replace(self, baseline=baseline)

    def only(self, tasks: Iterable[Task]) -> "Results":
        """The results on these tasks alone."""
        wanted = {task.fingerprint() for task in tasks}
        draws = {row: figures for row, figures in self.draws.items() if row.fingerprint in wanted}
        if not draws:
            raise InputError("These results hold none of the sets.")
        pairs = {key: columns for key, columns in self.pairs.items() if key in wanted}
        return replace(self, draws=draws, pairs=pairs)

    def __or__(self, other: "Results") -> "Results":
        """Both tables in one. Rows meet where their sets have the same contents."""
        for name in self.methods.keys() & other.methods.keys():
            if jsonable(self.methods[name]) != jsonable(other.methods[name]):
                raise InputError(f"Two different methods are called {name!r}. Rename one.")
        draws: dict[RowHeading, dict[str, Draws]] = {}
        rows: dict[tuple[str, str], RowHeading] = {}
        for row, by_method in (*self.draws.items(), *other.draws.items()):
            first = rows.setdefault((row.fingerprint, row.measure), row)
            draws[first] = draws.get(first, {}) | by_method
        pairs = other.pairs | self.pairs
        pairs = {key: columns | other.pairs.get(key, {}) for key, columns in pairs.items()}
        return Results(draws, self.methods | other.methods, self.baseline or other.baseline, pairs)

    def table(self) -> Table:
        """The results as a table, with the differences from the baseline under each row."""
        gains = {key: _difference_text(*found) for key, found in self.differences().items()}
        lines: list[list[Any]] = []
        for row, by_method in self.draws.items():
            estimates = {name: draws.estimate() for name, draws in by_method.items()}
            lines.append([str(row), *map(estimates.get, self.methods)])
            differences = [gains.get((row, name), "") for name in self.methods]
            if any(differences):
                lines.append([f"  minus {self.baseline}", *differences])
        caption = "Brackets hold 95% bootstrap intervals, paired for differences."
        if len(self.methods) > 1:
            caption += " p is corrected for the number of differences, by Holm's method."
        if any(row.measure in ("accuracy", "f1") and row.task == "pairs" for row in self.draws):
            caption += " The threshold for accuracy and F1 is cross-validated, in five folds."
        if any(row.use == "tune" for row in self.draws):
            caption += " † A tune set."
        return Table("results", caption, ["set", *self.methods], lines)

    def records(self) -> list[dict[str, Any]]:
        """A flat row for each cell, as results.csv has them."""
        differences, records = self.differences(), []
        for row, by_method in self.draws.items():
            heading = {key: value for key, value in row._asdict().items() if key != "fingerprint"}
            for name, draws in by_method.items():
                gain, p = differences.get((row, name), (Difference(None), None))
                figure = {"method": name, **vars(draws.estimate()), "baseline": self.baseline}
                compared = dict(zip(_DIFFERENCE, (gain.value, gain.low, gain.high, p), strict=True))
                records.append(heading | figure | compared)
        return records

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return {
            "results": self.records(),
            "baseline": self.baseline,
            "methods": jsonable(self.methods),
            "sets": [row._asdict() for row in self.draws],
            "seed": SEED,
            "resamples": RESAMPLES,
        }

    def write(self, out: PathName) -> None:
        """Write results.csv, .tex and .json into a folder, which `load` can read, and pairs.csv."""
        records = self.records()
        draws = [
            {name: [each.value, *each.resampled.round(7)] for name, each in by_method.items()}
            for by_method in self.draws.values()
        ]
        stored = self.to_dict() | {"draws": jsonable(draws), "pairs": self.pairs}
        files = {
            "results.csv": csv_bytes(list(records[0]), [list(row.values()) for row in records]),
            "results.tex": latex_table(self.table()),
            "results.json": json.dumps(stored).encode(),
        }
        if self.pairs:
            header = list(dict.fromkeys(itertools.chain(*self.pairs.values())))
            sets = ([columns.get(name, ()) for name in header] for columns in self.pairs.values())
            rows = [row for columns in sets for row in itertools.zip_longest(*columns)]
            files["pairs.csv"] = csv_bytes(header, rows)
        outputs(out).write(files, FILES)

    @classmethod
    def load(cls, out: PathName) -> Self:
        """Read the results that `write` or `esa eval --out` stored."""
        path = Path(out).expanduser()
        try:
            stored = json.loads((path / "results.json" if path.is_dir() else path).read_bytes())
            draws = {
                RowHeading(**row): {name: _draws(values) for name, values in by_method.items()}
                for row, by_method in zip(stored["sets"], stored["draws"], strict=True)
            }
            return cls(draws, stored["methods"], stored["baseline"], stored.get("pairs", {}))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{out} holds no results of `esa eval --out` ({error}).") from error

    def statements(self) -> list[str]:
        """What each of our methods was, in words for a paper."""
        stated = {name: record.get("statement") for name, record in self.methods.items()}
        return [f"{name}: {statement}" for name, statement in stated.items() if statement]

    def __repr__(self) -> str:
        table = self.table()
        return f"{aligned(table.header, table.rows)}\n\n{table.caption}"

    def _repr_html_(self) -> str:
        table = self.table()
        return html_table(table.caption, table.header, table.rows)


def evaluate_all(
    methods: Mapping[str, Any],
    sets: Iterable[Any],
    baseline: str | None = None,
    *,
    measure: Measure | None = None,
    out: PathName | None = None,
    **set_options: Any,
) -> Results:
    """Measure every method on every set, and return the results.

    `methods` maps names to methods. `baseline` is one of those names, by default the first, or
    "tfidf" or "bm25", which is then added. `out` is a folder for the results. `set_options` are the
    fields of `SetOptions`, such as `gold`.
    """
    if baseline in BASELINES and baseline not in methods:
        methods = {**methods, baseline: baseline}
    check_names("method", filter(None, [baseline]), methods)
    if out is not None:
        outputs(out).check(FILES)
    sets = [sets] if isinstance(sets, str | os.PathLike) else sets
    tasks = [task for given in sets for task in load_tasks(given, SetOptions(**set_options))]
    if not tasks or not methods:
        raise InputError("Give at least one set and one method.")
    check_measure(measure, tasks)
    rows = [_rows(task, measure) for task in tasks]
    results = Results(
        {row: {} for row in itertools.chain(*rows)}, {}, baseline or next(iter(methods))
    )
    with progress_bar("Evaluating", len(tasks) * len(methods), unit=" runs") as bar:
        for name, given in methods.items():
            method, refusal = as_method(given), None
            for task, of_task in zip(tasks, rows, strict=True):
                try:
                    evaluation = evaluate(method, task)
                except NotApplicable as error:
                    refusal = error
                    log.warning("%s has no figure for %s. %s", name, of_task[0], error)
                else:
                    results.methods[name] = evaluation.provenance
                    for row in of_task:
                        results.draws[row][name] = evaluation.draws(row.measure)
                    if isinstance(task, Dataset):
                        columns = results.pairs.setdefault(row.fingerprint, _columns(task))
                        columns[name] = evaluation.scores.tolist()
                bar.update()
            if refusal and name not in results.methods:
                raise InputError(f"{name} fits none of the sets. {refusal}")
    if out is not None:
        results.write(out)
    return results


def outputs(out: PathName) -> Outputs:
    return Outputs(Path(out).expanduser(), "esa-eval")


def _rows(task: Task, measure: Measure | None) -> list[RowHeading]:
    """Unless a measure is chosen, pairs with two ratings have three more than the usual one."""
    more = [name for name in task.measures() if name in BINARY_MEASURES and not measure]
    use, fingerprint = task.benchmark.use if task.benchmark else None, task.fingerprint()
    return [
        RowHeading(task.name, task.title, task.kind, name, len(task), use, fingerprint)
        for name in (task.measure(measure), *more)
    ]


def _columns(rated: Dataset) -> dict[str, list]:
    a, b = map(list, zip(*rated.pairs, strict=True))
    ratings = rated.ratings.tolist()
    return {"set": [rated.name] * len(a), "text_a": a, "text_b": b, "rating": ratings}


def _draws(values: list[float | None]) -> Draws:
    numbers = np.array(values, float)
    return Draws(float(numbers[0]), numbers[1:])


def _difference_text(gain: Difference, p: float | None) -> str:
    if p is None:
        return str(gain)
    return f"{gain} p<0.001" if p < 0.001 else f"{gain} p={p:.3f}"
