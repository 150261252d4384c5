"""Tasks from a benchmark's name, or from a user's pairs, labelled documents or judged queries."""

import itertools
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.base.settings import check_names
from esa_lucene.evaluation.benchmarks import (
    BENCHMARKS,
    benchmark_name,
    load_benchmark,
    load_tune_part,
)
from esa_lucene.evaluation.tasks import Dataset, Neighbours, Search, Task, Topics
from esa_lucene.evaluation.trec import read_judgments, read_trec
from esa_lucene.files import ReadOptions, Shape, SourceFiles, Tally, read_records
from esa_lucene.files.reading import read_rated_pairs
from esa_lucene.files.records import RATED_PAIRS, TEXTS
from esa_lucene.files.streams import PathName

TASKS = ("pairs", "topics", "neighbours", "search")
_LABELLED = Shape(("text", "label"), title_in_text=True)
_WITH_IDS = Shape(("id", "text"), title_in_text=True)
_MEN_LEMMA = re.compile("[a-z]{2,}-[nvj]")


@dataclass(frozen=True)
class SetOptions:
    """How sets are found and read. The fields are the options of `esa eval`."""

    gold: PathName | None = None
    task: str | None = None
    columns: str | Mapping[str, str | int] | None = None
    encoding: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    """What each label is called."""
    queries: PathName | None = None
    judgments: PathName | None = None


def load_tasks(given: Any, options: SetOptions, tuning: bool = False) -> list[Task]:
    """`given` is a benchmark's name, a path, a data frame, rows of rated pairs, or a task."""
    check_names("task", filter(None, [options.task]), TASKS)
    if isinstance(given, Task):
        return [given]
    if name := benchmark_name(given):
        tasks = (load_tune_part if tuning else load_benchmark)(name, options.gold)
    elif isinstance(given, str | os.PathLike):
        path = Path(given).expanduser()
        if str(path) != "-" and not path.exists():
            raise InputError(
                f"{given} is neither a file nor a benchmark ({', '.join(BENCHMARKS)})."
            )
        tasks = _users_tasks(path, path.name or path.resolve().name, options)
    elif hasattr(given, "columns"):
        tasks = _users_tasks(given, "the data frame", options)
    else:
        tasks = [Dataset.of("the given pairs", given)]
    if not (chosen := [task for task in tasks if options.task in (None, task.kind)]):
        raise InputError(f"{tasks[0].title} is no set for the task {options.task}.")
    return [_renamed(task, options.labels) for task in chosen]


def load_dataset(name_or_file: PathName, gold: PathName | None = None) -> Dataset:
    """Rated pairs, by a benchmark's name or from a file."""
    pairs: Any = load_tasks(name_or_file, SetOptions(gold, "pairs"))[0]
    return pairs


def load_tune_set(name_or_file: PathName, gold: PathName | None = None) -> Dataset:
    """Load a benchmark's tune part, without the pairs that a report set rates, or a whole file."""
    pairs: Any = load_tasks(name_or_file, SetOptions(gold, "pairs"), tuning=True)[0]
    return pairs


def _renamed(task: Task, names: Mapping[str, str]) -> Task:
    if not isinstance(task, Topics):
        return task
    check_names("label", names, sorted(set(task.labels)))
    return replace(task, names={**task.names, **names})


def _users_tasks(source: Any, name: str, options: SetOptions) -> list[Task]:
    reading, tally = ReadOptions(options.columns, options.encoding), Tally()
    is_beir = isinstance(source, Path) and (source / "qrels").is_dir()
    if is_beir or options.queries or options.judgments or options.task == "search":
        return [_search(source, name, options, reading)]
    if options.task == "pairs" or not (options.task or _holds_labels(source, reading)):
        rated = Dataset.of(name, _without_men_tags(read_rated_pairs(source, reading, tally)))
        return [replace(rated, left_out=dict(tally.left_out))]
    records = list(read_records(source, _LABELLED, reading, tally))
    kept = [record for record in records if record["label"].strip()]
    if unlabelled := len(records) - len(kept):
        log.warning("%s: left out %d rows without a label.", name, unlabelled)
        tally.left_out["without a label"] = unlabelled
    texts = [record["text"] for record in kept]
    labels = [record["label"].strip() for record in kept]
    if not 1 < len(set(labels)) < len(labels):
        raise InputError(f"{name} needs two labels or more, and documents that share one.")
    left_out = dict(tally.left_out)
    tasks: list[Task] = [Neighbours(name, texts, labels, left_out=left_out)]
    if unnamed := [
        label for label in labels if not options.labels.get(label, label).strip("0123456789.-")
    ]:
        advice = f'The labels of {name} are numbers. Name them, as in --label "{unnamed[0]}=sports"'
        if options.task == "topics":
            raise InputError(f"{advice}.")
        log.warning("%s, to measure topics too.", advice)
        return tasks
    return [Topics(name, texts, labels, left_out=left_out), *tasks]


def _without_men_tags(pairs: list[tuple[str, str, float]]) -> list[tuple[str, str, float]]:
    """Rated pairs as they are or, if they are in MEN's lemma form (`sun-n`), as plain words."""
    if not pairs or not all(_MEN_LEMMA.fullmatch(word) for pair in pairs for word in pair[:2]):
        return pairs
    log.info("The pairs are in MEN's lemma form, so -n, -v and -j are read as parts of speech.")
    return [(a[:-2], b[:-2], rating) for a, b, rating in pairs]


def _holds_labels(source: Any, reading: ReadOptions) -> bool:
    """A title, a longer text and a class number would also pass for a rated pair."""

    def first_records(shape: Shape) -> list[dict[str, str]]:
        with suppress(InputError):
            return list(itertools.islice(read_records(source, shape, reading, quiet=True), 100))
        return []

    if isinstance(source, Path) and not (source.is_file() or source.is_dir()):
        return False  # A pipe can be read only once.
    if not any("label" in record for record in first_records(TEXTS)):
        return False
    pairs = first_records(RATED_PAIRS)
    a, b = (sum(len(record[side]) for record in pairs) for side in "ab")
    return not pairs or max(a, b) > 2 * min(a, b)


def _search(source: Path, name: str, options: SetOptions, reading: ReadOptions) -> Task:
    queries = options.queries or min(source.glob("queries.jsonl*"), default=None)
    splits = (source / "qrels" / f"{split}.tsv" for split in ("test", "dev", "train"))
    judgments = options.judgments or next(filter(Path.exists, splits), None)
    if not queries or not judgments:
        raise InputError("Search needs a BEIR folder, or documents with --queries and --judgments.")
    log.info("%s: the judgments are those of %s", name, judgments)
    asked = _by_id(queries, ReadOptions(encoding=reading.encoding))
    judged, is_beir = read_judgments(judgments), (source / "qrels").is_dir()
    return Search(name, _by_id(source, reading), asked, judged, without_own_id=is_beir)


def _by_id(source: PathName, reading: ReadOptions) -> dict[str, str]:
    files = SourceFiles(source, reading.encoding)
    first = next(files.glance(files.files[0]), None)
    if first and first.root_tag.lower() in ("doc", "top"):
        parts = files.read(lambda entry: read_trec(entry.text().read()).items(), Tally())
    else:
        shape = TEXTS if first and first.suffix == ".txt" and not files.is_one_file else _WITH_IDS
        parts = ((record["id"], record["text"]) for record in read_records(files, shape, reading))
    texts: dict[str, str] = {}
    for id, text in parts:
        if texts.setdefault(id, text) != text:
            raise InputError(f"{source} has two texts with the id {id!r}. Give each its own.")
    return texts
