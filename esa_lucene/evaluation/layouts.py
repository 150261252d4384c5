"""Readers for the benchmarks whose published files are not plain tables of rated pairs."""

import itertools
import math
from pathlib import Path

from esa_lucene.base.errors import InputError

RatedPair = tuple[str, str, float]


def read_sts(texts: Path, ratings: Path) -> list[RatedPair]:
    """Two texts a line in one file, their rating in another. Quotation marks are plain text."""
    pairs, rated = _rows(texts, columns=2), _rows(ratings, columns=1)
    if len(pairs) != len(rated):
        raise InputError(
            f"{texts} has {len(pairs):,} pairs but {ratings} has {len(rated):,} ratings. "
            "Restore the published files."
        )
    return [
        (pair[0], pair[1], _rating(cells[0], ratings, line))
        for (_, pair), (line, cells) in zip(pairs, rated, strict=True)
    ]


def read_lee(texts: Path, matrix: Path) -> list[RatedPair]:
    """A Latin-1 document a line, and a matrix of which only the upper triangle is filled."""
    documents = [line.strip() for line in texts.read_text("latin-1").split("\n") if line.strip()]
    rows = _rows(matrix, columns=len(documents))
    if len(rows) != len(documents):
        raise InputError(
            f"{texts} has {len(documents):,} documents but {matrix} has {len(rows):,} rows. "
            "Restore the published files."
        )
    return [
        (documents[a], documents[b], _rating(rows[a][1][b], matrix, rows[a][0]))
        for a, b in itertools.combinations(range(len(documents)), 2)
    ]


def _rows(path: Path, columns: int) -> list[tuple[int, list[str]]]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Restore the published file.") from error
    rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    for number, cells in rows:
        if len(cells) < columns:
            raise InputError(
                f"{path}, line {number}: expected {columns} tab-separated columns, found "
                f"{len(cells)}. Restore the published file."
            )
    return rows


def _rating(cell: str, path: Path, line: int) -> float:
    try:
        if math.isfinite(rating := float(cell)):
            return rating
    except ValueError:
        pass
    raise InputError(f"{path}, line {line}: {cell!r:.40} is no rating. Restore the published file.")
