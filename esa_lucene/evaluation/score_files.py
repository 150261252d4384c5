"""Another program's scores, from the files that it wrote."""

import hashlib
import itertools
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.tables import inert
from esa_lucene.evaluation.methods import Method, NotApplicable, Pairs
from esa_lucene.evaluation.trec import is_run, read_run
from esa_lucene.files.cells import column_name
from esa_lucene.files.columns import Shape
from esa_lucene.files.headings import LIKE_AN_ID
from esa_lucene.files.reading import read_records, read_text
from esa_lucene.files.streams import PathName
from esa_lucene.text.numbers import number, numbers


class Scores(Method):
    """From files: rows of two texts and a score; a score on each line, in order; or a TREC run.

    Of several columns of numbers, the scores are in the one headed `column`, or else in the only
    one that does not hold the set's ratings.
    """

    def __init__(self, *paths: PathName, column: str = "") -> None:
        self._names, self._column = ", ".join(Path(path).name for path in paths), column
        self._by_pair: dict[tuple[str, str], dict[str, float]] = {}
        self._by_count: dict[int, list[Any]] = {}
        self._run: dict[str, dict[str, float]] = {}
        self._digest = hashlib.sha256()
        for path in paths:
            self._add(path)

    def score_pairs(self, pairs: Pairs) -> np.ndarray:
        return self.score_rated_pairs(pairs, np.full(len(pairs), np.nan))

    def score_rated_pairs(self, pairs: Pairs, ratings: np.ndarray) -> np.ndarray:
        columns = self._columns(pairs)
        # Not all need be equal, as a pair that a set rates twice has only one row here.
        rated = [
            name for name, cells in columns.items() if np.isclose(cells, ratings).mean() > 0.98
        ]
        named = [name for name in columns if column_name(name) == column_name(self._column) != ""]
        chosen = [name for name in named or columns if name not in rated]
        if not chosen:
            raise InputError(
                f"The scores in {self._names} are the set's own ratings, which would be measured "
                "against themselves. Give a file that has the method's scores."
            )
        if chosen[1:]:
            raise InputError(
                f"{self._names} has several columns that could be the scores: {', '.join(chosen)}. "
                f"Name the method after its column, as in --scores {shlex.quote(chosen[-1])}=FILE."
            )
        scores = columns[chosen[0]]
        if missing := list(itertools.compress(pairs, np.isnan(scores))):
            raise InputError(self._lacking(missing, pairs))
        return scores

    def rankings(self) -> dict[str, dict[str, float]] | None:
        return self._run or None

    def provenance(self) -> dict[str, Any]:
        return {"kind": "scores", "name": self._names, "sha256": self._digest.hexdigest()}

    def _add(self, path: PathName) -> None:
        with Path(path).open("rb") as file:
            self._digest.update(hashlib.file_digest(file, "sha256").digest())
        try:
            text = read_text(path)
        except InputError:  # A spreadsheet or Parquet.
            text = ""
        cells = text.split()
        if is_run(text):
            self._run |= read_run(text, path)
        elif cells[1:] and all(number(cell) is not None for cell in cells[1:]):
            scores = [score for score in map(number, cells) if score is not None]
            self._by_count[len(scores)] = scores
        else:
            records = list(read_records(path, Shape(("a", "b"), with_fields=True), quiet=True))
            columns = _columns_of_numbers([record["fields"] for record in records], str(path))
            for at, record in enumerate(records):
                row = {name: column[at] for name, column in columns.items()}
                self._by_pair[_key(record["a"], record["b"])] = row

    def _columns(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """Each column of numbers, in the order of these pairs."""
        rows = [
            self._by_pair.get(_key(a, b)) or self._by_pair.get(_key(b, a), {}) for a, b in pairs
        ]
        missing = [pair for pair, row in zip(pairs, rows, strict=True) if not row]
        if missing and len(pairs) in self._by_count:
            return {"": np.array(self._by_count[len(pairs)])}
        if missing:  # Sets share a few pairs, so a file that has only those is for another set.
            error = NotApplicable if len(missing) > len(pairs) / 2 else InputError
            raise error(self._lacking(missing, pairs))
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}

    def _lacking(self, missing: Pairs, pairs: Pairs) -> str:
        return (
            f"{self._names} has no score for {len(missing):,} of {len(pairs):,} pairs, such as "
            f"{missing[0]!r:.80}. Give every pair one, such as 0 for an unknown word."
        )


def _columns_of_numbers(rows: list[dict[str, Any]], place: str) -> dict[str, list[float]]:
    """Those that are no ids and do not count the rows. A cell without a number is NaN."""
    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [str(row.get(name, "")) for row in rows]
        written = [cell for cell in cells if number(cell) is not None]
        values = dict(zip(written, numbers(written, place), strict=True))
        is_counter = not name[:1].isalpha() and cells[:3] in (list("012"), list("123"))
        if written and not (is_counter or LIKE_AN_ID.fullmatch(name)):
            columns[name] = [values.get(cell, np.nan) for cell in cells]
    if not columns:
        raise InputError(f"{place} has no column of numbers. Give each pair a score.")
    return columns


def _key(a: str, b: str) -> tuple[str, str]:
    """`esa score --pairs` puts a mark before a text that a spreadsheet would run."""
    return inert(" ".join(a.split())), inert(" ".join(b.split()))
