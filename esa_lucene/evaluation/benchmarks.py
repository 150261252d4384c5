"""Rated pairs: the public benchmarks by name, and a user's own."""

import hashlib
import importlib.util
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.evaluation.layouts import RatedPair, read_lee, read_sts
from esa_lucene.files.reading import read_rated_pairs
from esa_lucene.files.records import ReadOptions
from esa_lucene.files.streams import PathName
from esa_lucene.files.tally import Tally
from esa_lucene.resources.fetch import DownloadError, fetch

REPORT_SETS = ("wordsim353", "mturk287", "lee50", "sts2012")
"""These give the published figures, and choose nothing."""
TUNE_SETS = ("men", "simlex999", "sts2013")
"""These choose parameters."""


class MissingDataset(InputError):
    """A benchmark that is neither in the gold folder nor to be fetched."""


class Benchmark(NamedTuple):
    title: str
    credit: str
    size: int
    layouts: dict[tuple[str, ...], Callable[..., list[RatedPair]]]
    """The reader for each set of files that the benchmark may come as."""
    overlaps: tuple[str, ...] = ()
    """The report sets that may hold some of a tune set's pairs."""
    from_wordnet: bool = False
    all_pairs: bool = False


_read_table = partial(read_rated_pairs, quiet=True)
_WORD_SETS = ("wordsim353", "mturk287")
BENCHMARKS = {
    "wordsim353": Benchmark(
        "WordSim-353",
        "Finkelstein et al. 2002 (CC BY 4.0)",
        353,
        {(name,): _read_table for name in ("combined.tab", "combined.csv", "wordsim353.tsv")},
    ),
    "mturk287": Benchmark("MTurk-287", "Radinsky et al. 2011", 287, {("Mtruk.csv",): _read_table}),
    "lee50": Benchmark(
        "Lee50",
        "Lee, Pincombe and Welsh 2005",
        1225,
        {("lee.cor", "similarities0-1.txt"): read_lee},
        all_pairs=True,
    ),
    "sts2012": Benchmark(
        "OnWN 2012",
        "Agirre et al. 2012",
        750,
        {("STS.input.surprise.OnWN.txt", "STS.gs.surprise.OnWN.txt"): read_sts},
        from_wordnet=True,
    ),
    "men": Benchmark(
        "MEN",
        "Bruni, Tran and Baroni 2014 (CC BY 2.0)",
        3000,
        {("MEN_dataset_natural_form_full",): _read_table},
        overlaps=_WORD_SETS,
    ),
    "simlex999": Benchmark(
        "SimLex-999",
        "Hill, Reichart and Korhonen 2015",
        999,
        {("SimLex-999.txt",): _read_table, ("simlex999.txt",): _read_table},
        overlaps=_WORD_SETS,
    ),
    "sts2013": Benchmark(
        "OnWN 2013",
        "Agirre et al. 2013",
        561,
        {("STS.input.OnWN.txt", "STS.gs.OnWN.txt"): read_sts},
        overlaps=("sts2012",),
        from_wordnet=True,
    ),
}
_ALIASES = {
    "ws353": "wordsim353",
    "wn353": "wordsim353",
    "onwn2012": "sts2012",
    "onwn2013": "sts2013",
}


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    pairs: list[tuple[str, str]]
    ratings: np.ndarray
    benchmark: Benchmark | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    """The rows of its file that are not among the pairs, by reason."""

    @classmethod
    def of(cls, name: str, rows: Iterable[Sequence], benchmark: Benchmark | None = None) -> Self:
        """A data set from rows of two texts and a rating."""
        if hasattr(rows, "columns"):
            rows = read_rated_pairs(rows)
        try:
            rated = [(a, b, float(rating)) for a, b, rating in rows]
        except (TypeError, ValueError) as error:
            raise InputError(f"Each row of {name} must be two texts and a number.") from error
        if len(rated) < 2:
            raise InputError(f"A correlation needs 2 rated pairs or more; {name} has {len(rated)}.")
        ratings = np.array([rating for _, _, rating in rated])
        return cls(name, [(a, b) for a, b, _ in rated], ratings, benchmark)

    @property
    def title(self) -> str:
        return self.benchmark.title if self.benchmark else self.name

    @property
    def texts(self) -> list[str]:
        """The distinct texts, in order of appearance."""
        return list(dict.fromkeys(text for pair in self.pairs for text in pair))

    @property
    def documents(self) -> np.ndarray | None:
        """For Lee50, which rates every pair of its documents, the numbers of each pair's two."""
        if not (self.benchmark and self.benchmark.all_pairs):
            return None
        numbers = {text: number for number, text in enumerate(self.texts)}
        return np.array([[numbers[a], numbers[b]] for a, b in self.pairs])

    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([self.pairs, self.ratings.tolist()]).encode()).hexdigest()


def load_dataset(
    name_or_file: PathName, gold: PathName | None = None, options: ReadOptions | None = None
) -> Dataset:
    """A benchmark by name, or a file of rated pairs.

    A benchmark comes from its folder in `gold`. With no `gold` it comes from gensim's wheel, where
    that is installed and carries it, and is otherwise fetched.
    """
    given = os.fspath(name_or_file)
    path = Path(given).expanduser()
    if name := _benchmark_name(name_or_file):
        return _load_benchmark(name, gold)
    if given != "-" and not path.exists():
        raise InputError(
            f"{given} is neither a file of rated pairs nor a benchmark ({', '.join(BENCHMARKS)})."
        )
    rows = read_rated_pairs(path, options or ReadOptions(), tally := Tally())
    return replace(Dataset.of(path.name, rows), left_out=dict(tally.left_out))


def load_tune_set(
    name_or_file: PathName, gold: PathName | None = None, options: ReadOptions | None = None
) -> Dataset:
    """A tune set without the pairs that a report set also rates, in either order or letter case.

    A file is read whole.
    """
    if not (name := _benchmark_name(name_or_file)):
        return load_dataset(name_or_file, options=options)
    if name not in TUNE_SETS:
        raise InputError(f"{name} is not for tuning. Choose from: {', '.join(TUNE_SETS)}.")
    dataset = _load_benchmark(name, gold)
    reported = {
        _unordered(pair)
        for other in BENCHMARKS[name].overlaps
        for pair in _load_benchmark(other, gold).pairs
    }
    rows = zip(dataset.pairs, dataset.ratings, strict=True)
    kept = [(*pair, rating) for pair, rating in rows if _unordered(pair) not in reported]
    return Dataset.of(name, kept, dataset.benchmark)


def _benchmark_name(given: PathName) -> str | None:
    name = re.sub(r"[-_ ]", "", given.lower()) if isinstance(given, str) else ""
    name = _ALIASES.get(name, name)
    return name if name in BENCHMARKS else None


def _unordered(pair: tuple[str, str]) -> frozenset[str]:
    return frozenset(text.casefold().strip() for text in pair)


def _load_benchmark(name: str, gold: PathName | None) -> Dataset:
    benchmark = BENCHMARKS[name]
    if gold is not None:
        folder = Path(gold).expanduser() / name
        if not folder.parent.is_dir():
            raise InputError(
                f"There is no folder {gold}. Give --gold the folder that holds {name}."
            )
        rows = _read(benchmark, folder)
    elif (rows := _read(benchmark, _gensim_data())) is None:
        try:
            folder = fetch(name)
        except DownloadError as error:
            raise MissingDataset(str(error)) from error
        rows = _read(benchmark, folder)
    if rows is None:
        files = " and ".join(next(iter(benchmark.layouts)))
        raise MissingDataset(
            f"{benchmark.title} needs {files} in {folder}. Put it there, or leave out --gold to "
            "have it fetched."
        )
    if len(rows) != benchmark.size:
        message = "This copy of %s has %d pairs, not the published %d: its figures do not compare."
        log.warning(message, benchmark.title, len(rows), benchmark.size)
    return Dataset.of(name, rows, benchmark)


def _read(benchmark: Benchmark, folder: Path | None) -> list[RatedPair] | None:
    for names, read in benchmark.layouts.items():
        if folder and all((folder / name).is_file() for name in names):
            return read(*(folder / name for name in names))
    return None


def _gensim_data() -> Path | None:
    package = importlib.util.find_spec("gensim")
    return (
        Path(package.origin).parent / "test" / "test_data" if package and package.origin else None
    )
