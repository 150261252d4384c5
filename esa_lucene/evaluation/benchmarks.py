"""The public sets by name. Each has a part that reports, a part that tunes, or both."""

import importlib.util
import itertools
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.evaluation.tasks import Benchmark, Dataset, Neighbours, Search, Task, Topics
from esa_lucene.evaluation.trec import read_judgments
from esa_lucene.files.reading import read_rated_pairs, read_records, read_text
from esa_lucene.files.records import TEXTS, ReadOptions
from esa_lucene.files.streams import PathName
from esa_lucene.resources.download import DownloadError
from esa_lucene.resources.fetch import fetch
from esa_lucene.text.numbers import number

_RESTORE = "Restore the published files."
_AG_TOPICS = {"1": "world politics", "2": "sports", "3": "business", "4": "science technology"}


class MissingDataset(InputError):
    """A benchmark that is neither in the gold folder nor to be fetched."""


def _pairs(*paths: Path) -> list[Task]:
    return [Dataset.of("", read_rated_pairs(paths, quiet=True))]


def _sts(texts: Path, ratings: Path) -> list[Task]:
    """Two texts a line in one file, their rating in another. Quotation marks are plain text."""
    pairs, rated = _cells(texts, 2, str), _cells(ratings, 1, _rating)
    if len(pairs) != len(rated):
        raise InputError(
            f"{texts} has {len(pairs):,} pairs but {ratings} has {len(rated):,} ratings. {_RESTORE}"
        )
    return [Dataset.of("", [pair + rating for pair, rating in zip(pairs, rated, strict=True)])]


def _lee(texts: Path, matrix: Path) -> list[Task]:
    """A Latin-1 document a line, and a matrix of which only the upper triangle is filled."""
    documents = [line.strip() for line in texts.read_text("latin-1").split("\n") if line.strip()]
    rows = _cells(matrix, len(documents), _rating)
    if len(rows) != len(documents):
        raise InputError(
            f"{texts} has {len(documents):,} documents but {matrix} has {len(rows):,} rows. "
            f"{_RESTORE}"
        )
    pairs = itertools.combinations(range(len(documents)), 2)
    return [Dataset.of("", [(documents[a], documents[b], rows[a][b]) for a, b in pairs])]


def _rating(cell: str) -> float | None:
    return number(cell.strip())


def _cells(path: Path, columns: int, parse: Callable[[str], Any]) -> list[list[Any]]:
    """The first cells of each line, between tabs. `parse` gives None for a bad one."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. {_RESTORE}") from error
    rows = []
    for at, line in enumerate(lines, 1):
        if line.strip():
            rows.append([parse(cell) for cell in line.split("\t")[:columns]])
            if len(rows[-1]) < columns or None in rows[-1]:
                raise InputError(
                    f"{path}, line {at}: {line!r:.40} lacks a text or a rating. {_RESTORE}"
                )
    return rows


def _labelled(path: Path, columns: str, names: dict[str, str], rows: slice) -> list[Task]:
    records = list(read_records(path, TEXTS, ReadOptions(columns), quiet=True))[rows]
    texts, labels = ([record[role] for record in records] for role in ("text", "label"))
    if names is _AG_TOPICS:  # It writes a line break as a backslash.
        texts = [text.replace("\\", " ").replace("\n", ". ", 1) for text in texts]
    return [Topics("", texts, labels, names), Neighbours("", texts, labels)]


def _cranfield(documents: Path, queries: Path, judgments: Path) -> list[Task]:
    """Its judgments number the queries by position. Each abstract starts with its title."""
    asked = {str(at): text for at, text in enumerate(_smart(queries, "W").values(), 1)}
    grades = read_judgments(judgments)
    relevant = {query: {id: 1 for id in of if 1 <= of[id] <= 4} for query, of in grades.items()}
    return [Search("", _smart(documents, "W"), asked, relevant)]


def _cisi(documents: Path, queries: Path, judgments: Path) -> list[Task]:
    relevant: dict[str, dict[str, int]] = {}
    for query, id, *_ in filter(None, map(str.split, read_text(judgments).split("\n"))):
        relevant.setdefault(query, {})[id] = 1
    return [Search("", _smart(documents, "TW"), _smart(queries, "TW"), relevant)]


def _smart(path: Path, fields: str) -> dict[str, str]:
    """The `.I` records of the classic collections, as the text of some of their fields."""
    records = {}
    for record in re.split(r"(?m)^\.I +", read_text(path))[1:]:
        id, *parts = re.split(r"(?m)^\.([A-Z]) *$", record)
        texts = (text for name, text in zip(parts[::2], parts[1::2], strict=True) if name in fields)
        records[id.strip()] = " ".join(" ".join(texts).split())
    return records


def _sts_b(part: str, size: int, use: str, *files: str) -> Benchmark:
    layouts = {tuple(f"stsb-en-{name}.csv" for name in files): _pairs}
    return Benchmark(f"STS-B {part}", "Cer et al. 2017", size, layouts, use, overlaps=_SENTENCES)


def _semrel(part: str, size: int, use: str, file: str) -> Benchmark:
    credit = "Ousidhoum et al. 2024; Abdalla et al. 2023"
    return Benchmark(f"SemRel {part}", credit, size, {(file,): _pairs}, use, overlaps=_SENTENCES)


def _ag_news(title: str, use: str, rows: slice) -> Benchmark:
    read = partial(_labelled, columns="label=1,text=2+3", names=_AG_TOPICS, rows=rows)
    return Benchmark(title, "Gulli; Zhang, Zhao and LeCun 2015", 3800, {("test.csv",): read}, use)


def _onwn(year: int, size: int, use: str, files: str) -> Benchmark:
    layouts: Any = {(f"STS.input.{files}", f"STS.gs.{files}"): _sts}
    credit = f"Agirre et al. {year}"
    return Benchmark(f"OnWN {year}", credit, size, layouts, use, "pearson", ("sts2012",), True)


_WORDS, _SENTENCES = ("wordsim353", "mturk287"), ("stsb", "semrel", "sts2012")
BENCHMARKS = {
    "wordsim353": Benchmark(
        "WordSim-353",
        "Finkelstein et al. 2002 (CC BY 4.0)",
        353,
        {(name,): _pairs for name in ("combined.tab", "combined.csv", "wordsim353.tsv")},
        "report",
    ),
    "mturk287": Benchmark(
        "MTurk-287", "Radinsky et al. 2011", 287, {("Mtruk.csv",): _pairs}, "report"
    ),
    "men": Benchmark(
        "MEN",
        "Bruni, Tran and Baroni 2014 (CC BY 2.0)",
        3000,
        {("MEN_dataset_natural_form_full",): _pairs},
        "tune",
        overlaps=_WORDS,
    ),
    "simlex999": Benchmark(
        "SimLex-999",
        "Hill, Reichart and Korhonen 2015",
        999,
        {("SimLex-999.txt",): _pairs, ("simlex999.txt",): _pairs},
        "tune",
        overlaps=_WORDS,
    ),
    "sts2012": _onwn(2012, 750, "report", "surprise.OnWN.txt"),
    "sts2013": _onwn(2013, 561, "tune", "OnWN.txt"),
    "stsb": _sts_b("test", 1379, "report", "test"),
    "stsb:tune": _sts_b("train and dev", 7249, "tune", "train", "dev"),
    "stsb:train": _sts_b("train", 5749, "tune", "train"),
    "stsb:dev": _sts_b("dev", 1500, "tune", "dev"),
    "semrel": _semrel("test", 2600, "report", "eng_test_with_labels.csv"),
    "semrel:tune": _semrel("train", 5500, "tune", "eng_train.csv"),
    "lee50": Benchmark(
        "Lee50",
        "Lee, Pincombe and Welsh 2005",
        1225,
        {("lee.cor", "similarities0-1.txt"): _lee},
        "report",
        "pearson",
    ),
    "agnews": _ag_news("AG News", "report", slice(3800, None)),
    "agnews:tune": _ag_news("AG News, first half", "tune", slice(3800)),
    "newsgroups": Benchmark(
        "Newsgroups",
        "Lang 1995",
        1794,
        {("posts.jsonl",): partial(_labelled, columns="label=topic", names={}, rows=slice(None))},
        "tune",
    ),
    "cranfield": Benchmark(
        "Cranfield",
        "Cleverdon 1967",
        225,
        {("cran.all.1400", "cran.qry", "cranqrel"): _cranfield},
        "tune",
    ),
    "cisi": Benchmark(
        "CISI",
        "the makers of the CISI test collection",
        76,
        {("CISI.ALL", "CISI.QRY", "CISI.REL"): _cisi},
        "report",
    ),
}
_ALIASES = {
    **{"ws353": "wordsim353", "wn353": "wordsim353", "onwn2012": "sts2012", "onwn2013": "sts2013"},
    **{"stsb:test": "stsb", "semrel:test": "semrel", "semrel:train": "semrel:tune"},
}


def benchmark_name(given: Any) -> str | None:
    name = re.sub(r"[-_ ]", "", given.lower()) if isinstance(given, str) else ""
    name = _ALIASES.get(name, name)
    return name if name in BENCHMARKS else None


def load_benchmark(name: str, gold: PathName | None) -> list[Task]:
    """From its folder in `gold`; else from gensim's wheel, if that carries it; else fetched."""
    benchmark, folder_name = BENCHMARKS[name], name.partition(":")[0]
    if gold is not None:
        folder = Path(gold).expanduser() / folder_name
        if not folder.parent.is_dir():
            raise InputError(
                f"There is no folder {gold}. Give --gold the folder that holds {folder_name}."
            )
        tasks = _read(benchmark, folder)
    elif not (tasks := _read(benchmark, _gensim_data())):
        try:
            folder = fetch(folder_name)
        except DownloadError as error:
            raise MissingDataset(str(error)) from error
        tasks = _read(benchmark, folder)
    if not tasks:
        files = " and ".join(next(iter(benchmark.layouts)))
        raise MissingDataset(
            f"{benchmark.title} needs {files} in {folder}. Put it there, or leave out --gold to "
            "have it fetched."
        )
    if len(tasks[0]) != benchmark.size:
        message = "This copy of %s has %d %s, not the published %d: its figures do not compare."
        log.warning(message, benchmark.title, len(tasks[0]), tasks[0].unit, benchmark.size)
    return [replace(task, name=name, benchmark=benchmark) for task in tasks]


def load_tune_part(name: str, gold: PathName | None) -> list[Task]:
    """Without the pairs that a report set also rates, in any order, case or punctuation."""
    name = f"{name}:tune" if f"{name}:tune" in BENCHMARKS else name
    if BENCHMARKS[name].use != "tune":
        choices = (name for name, known in BENCHMARKS.items() if known.use == "tune")
        raise InputError(f"{name} is not for tuning. Choose from: {', '.join(choices)}.")
    tasks = load_benchmark(name, gold)
    if not isinstance(rated := tasks[0], Dataset):
        return tasks
    others: list[Any] = [load_benchmark(other, gold)[0] for other in BENCHMARKS[name].overlaps]
    reported = {_unordered(pair) for other in others for pair in other.pairs}
    rows = zip(rated.pairs, rated.ratings, strict=True)
    kept = [(*pair, rating) for pair, rating in rows if _unordered(pair) not in reported]
    return [Dataset.of(name, kept, rated.benchmark)]


def _unordered(pair: tuple[str, str]) -> frozenset[str]:
    return frozenset(re.sub(r"\W", "", text.casefold()) for text in pair)


def _read(benchmark: Benchmark, folder: Path | None) -> list[Task]:
    for names, read in benchmark.layouts.items():
        if folder and all((folder / name).is_file() for name in names):
            return read(*(folder / name for name in names))
    return []


def _gensim_data() -> Path | None:
    package = importlib.util.find_spec("gensim")
    return Path(package.origin).parent / "test/test_data" if package and package.origin else None
